#include "datasets/io/text_table.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <boost/tokenizer.hpp>
#include <charconv>
#include <string>

namespace resurface {
namespace {

std::string_view withoutPadding(std::string_view cell) {
  constexpr std::string_view kPadding = " \t\"";
  cell.remove_prefix(std::min(cell.find_first_not_of(kPadding), cell.size()));
  return cell.substr(0, cell.find_last_not_of(kPadding) + 1);
}

}  // namespace

std::string decodedText(std::string bytes) {
  UErrorCode status = U_ZERO_ERROR;
  int32_t markBytes = 0;
  const auto size = static_cast<int32_t>(std::min<size_t>(bytes.size(), INT32_MAX));
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &markBytes, &status);
  if (encoding == nullptr) return bytes;
  std::string text;
  return icu::UnicodeString(bytes.data() + markBytes, size - markBytes, encoding).toUTF8String(text);
}

bool startsComment(std::string_view text) {
  constexpr std::array kSpreadsheetErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return text.starts_with('#') &&
         std::ranges::none_of(kSpreadsheetErrors, [&](const char* error) { return text.starts_with(error); });
}

Cells splitRow(std::string_view line, Separator separator) {
  constexpr std::array kLetters{";", "\t", " \t", ","};
  using Rules = boost::escaped_list_separator<char>;
  Cells cells;
  for (const std::string& cell : boost::tokenizer<Rules, std::string_view::const_iterator>(
           line, Rules("", kLetters.at(static_cast<size_t>(separator)), "\"")))
    cells.emplace_back(withoutPadding(cell));
  if (separator == Separator::Space) std::erase(cells, "");
  return cells;
}

std::optional<Cells> splitRow(std::string_view line, const std::function<bool(const Cells&, Separator)>& fits) {
  const std::string_view inner = withoutPadding(line.substr(0, line.find_last_not_of(",;") + 1));
  if (line.starts_with('"') && inner.find('"') == std::string_view::npos) line = inner;
  for (const Separator separator : {Separator::Semicolon, Separator::Tab, Separator::Space, Separator::Comma}) {
    if (Cells cells = splitRow(line, separator); fits(cells, separator)) return cells;
  }
  return std::nullopt;
}

std::optional<double> parseNumber(std::string_view word) {
  double value = 0;
  const auto [end, problem] = std::from_chars(word.begin() + (word.starts_with('+') ? 1 : 0), word.end(), value);
  return problem == std::errc() && end == word.end() ? std::optional(value) : std::nullopt;
}

std::optional<double> parseLocalNumber(std::string_view word) {
  if (word.find(',') == std::string_view::npos || word.ends_with(',')) return parseNumber(word);
  std::string withPoint(word);
  std::ranges::replace(withPoint, ',', '.');
  return parseNumber(withPoint);
}

std::optional<double> parseFraction(std::string_view word) {
  const size_t stroke = word.find('/');
  const std::optional<double> above = parseNumber(word.substr(0, stroke));
  const std::optional<double> below = stroke == std::string_view::npos ? 1 : parseNumber(word.substr(stroke + 1));
  return above && below ? std::optional(*above / *below) : std::nullopt;
}

std::optional<double> parseGroupedNumber(std::string_view cell) {
  if (const std::optional<double> plain = parseLocalNumber(cell)) return plain;
  // The last of these is the decimal mark, and the other may part the groups.
  const size_t decimal = std::min(cell.find_last_of(".,"), cell.size());
  const std::string_view other = cell.substr(decimal).starts_with('.') ? "," : ".";
  for (const std::string_view mark :
       std::initializer_list<std::string_view>{other, " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    std::string_view head = cell.substr(0, decimal);
    std::string tail(cell.substr(decimal));
    while (head.size() > 3 + mark.size() && head.substr(0, head.size() - 3).ends_with(mark)) {
      tail.insert(0, head.substr(head.size() - 3));
      head.remove_suffix(3 + mark.size());
    }
    if (head.size() > 4 || head.size() == decimal) continue;
    if (const std::optional<double> value = parseLocalNumber(std::string(head) + tail)) return value;
  }
  return std::nullopt;
}

}  // namespace resurface
