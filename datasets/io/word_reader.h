// A tokeniser for the text formats: cameras, options and point tables.
#pragma once

#include <optional>

#include "datasets/io/files.h"
#include "datasets/io/text_table.h"
#include "gpu/base/linear.h"

namespace resurface {

// Reads a text file of words and numbers. Any line ending, a byte-order mark, # comments and decimal commas are
// accepted. Errors name the file and the line.
class WordReader {
 public:
  // `layout` tells the user what the file should hold, as in "the 9 numbers of a 3x3 matrix".
  WordReader(Path path, std::string layout, std::string_view separators = "", size_t maxBytes = SIZE_MAX);

  [[nodiscard]] bool atEnd();
  [[nodiscard]] bool atLineEnd() const;
  // Whether the next word starts with `text`.
  [[nodiscard]] bool startsWith(std::string_view text);
  std::string_view word();
  double number();
  int64_t whole();
  Vec3d vector() { return {number(), number(), number()}; }
  Mat3d matrix() { return {vector(), vector(), vector()}; }
  // The spaces around the text are trimmed.
  std::string_view restOfLine();
  // At the end of a line: goes to the start of the next, or skips that one, even if it is empty.
  void enterNextLine();
  void skipNextLine();
  void expectEnd();
  // Consumes the next line that has words, and returns a reader of that line alone.
  WordReader takeLine();
  // The last comment passed, after its #.
  [[nodiscard]] std::string_view comment() const { return comment_; }
  // At the end of a line: all bytes after it.
  [[nodiscard]] std::string_view bytesAfterLine() const;
  // It also accepts NaN and infinity, which number() refuses.
  [[nodiscard]] double anyNumber(std::string_view word) const;

  [[noreturn]] void fail(std::string_view cause) const;
  // For data after a header, where no line is at fault.
  [[noreturn]] void failAsCutOff(std::string_view sign) const;

 private:
  WordReader() = default;

  Path path_;
  std::string layout_;
  std::string separators_;
  std::string text_;
  std::string_view comment_;
  size_t at_ = 0;
  int line_ = 1;
  std::string_view unitName_ = "file";  // what messages call the text: "file" or "line"
};

}  // namespace resurface
