// Rows of text as people and spreadsheets write them: parted by semicolons, tabs, spaces or commas, and perhaps quoted.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace resurface {

using Cells = std::vector<std::string>;

// In the order that they are tried. Commas come last, so that decimal commas stay within their cells.
enum class Separator { Semicolon, Tab, Space, Comma };

// The text as UTF-8, without the byte-order mark that names its encoding. Without a mark, the bytes stay as they are.
std::string decodedText(std::string bytes);

// Whether `text` starts a # comment. A spreadsheet's error value, such as #N/A, does not, or its row would vanish
// unnoticed.
bool startsComment(std::string_view text);

// Without the spaces and quotes round each cell. A separator within quotes does not split, and a run of spaces is one.
Cells splitRow(std::string_view line, Separator separator);

// The first way to split the line that `fits`; nothing if none does. A spreadsheet may have put it all into one cell.
std::optional<Cells> splitRow(std::string_view line, const std::function<bool(const Cells&, Separator)>& fits);

// These accept NaN and infinity too. The second also takes a decimal comma.
std::optional<double> parseNumber(std::string_view word);
std::optional<double> parseLocalNumber(std::string_view word);
// The same with its thousands in groups, as in 1,234.5 or 1 234,5.
std::optional<double> parseGroupedNumber(std::string_view cell);

// A number, or a ratio such as 30000/1001.
std::optional<double> parseFraction(std::string_view word);

}  // namespace resurface
