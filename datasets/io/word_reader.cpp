#include "datasets/io/word_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "gpu/base/error.h"

namespace resurface {

WordReader::WordReader(Path path, std::string layout, std::string_view separators, size_t maxBytes)
    : path_(std::move(path)),
      layout_(std::move(layout)),
      separators_(" \t\r\n" + std::string(separators)),
      text_(decodedText(readFile(path_, maxBytes))) {}

bool WordReader::atEnd() {
  bool inComment = false;
  int line = line_;
  for (; at_ < text_.size(); ++at_) {
    const char letter = text_[at_];
    if (letter == '\n' || (letter == '\r' && text_[at_ + 1] != '\n')) {
      ++line;
      inComment = false;
    }
    if (!inComment && startsComment(std::string_view(text_).substr(at_))) {
      inComment = true;
      comment_ = std::string_view(text_).substr(at_ + 1, text_.find_first_of("\r\n", at_) - at_ - 1);
    }
    if (inComment || separators_.find(letter) != std::string::npos) continue;
    line_ = line;
    return false;
  }
  return true;
}

bool WordReader::atLineEnd() const {
  const size_t next = text_.find_first_not_of(" \t", at_);
  return next == std::string::npos || text_[next] == '\r' || text_[next] == '\n';
}

bool WordReader::startsWith(std::string_view text) { return !atEnd() && text_.compare(at_, text.size(), text) == 0; }

std::string_view WordReader::word() {
  if (atEnd()) fail(fmt::format("the {} ends too early", unitName_));
  const size_t begin = std::exchange(at_, std::min(text_.find_first_of(separators_, at_), text_.size()));
  return std::string_view(text_).substr(begin, at_ - begin);
}

double WordReader::anyNumber(std::string_view word) const {
  const std::optional<double> value = parseNumber(word);
  if (!value) fail(fmt::format("\"{}\" is not a number with a decimal point", printable(word.substr(0, 40))));
  return *value;
}

double WordReader::number() {
  const std::string_view text = word();
  const std::optional<double> value = parseLocalNumber(text);
  if (!value || !std::isfinite(*value)) {
    fail(fmt::format("\"{}\" is not a finite number", printable(text.substr(0, 40))));
  }
  return *value;
}

int64_t WordReader::whole() {
  const double value = number();
  if (value != std::floor(value) || magnitude(value) > 1e15) fail(fmt::format("{} is not a whole number", value));
  return static_cast<int64_t>(value);
}

std::string_view WordReader::restOfLine() {
  const size_t begin = std::exchange(at_, std::min(text_.find_first_of("\r\n", at_), text_.size()));
  std::string_view line = std::string_view(text_).substr(begin, at_ - begin);
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

std::string_view WordReader::bytesAfterLine() const {
  return std::string_view(text_).substr(std::min(at_ + (text_.compare(at_, 2, "\r\n") == 0 ? 2 : 1), text_.size()));
}

void WordReader::enterNextLine() {
  at_ = text_.size() - bytesAfterLine().size();
  ++line_;
}

void WordReader::skipNextLine() {
  enterNextLine();
  restOfLine();
}

WordReader WordReader::takeLine() {
  static_cast<void>(atEnd());
  WordReader line;
  line.path_ = path_;
  line.layout_ = layout_;
  line.separators_ = separators_;
  line.line_ = line_;
  line.unitName_ = "line";
  line.text_ = restOfLine();
  return line;
}

void WordReader::expectEnd() {
  if (!atEnd()) fail(fmt::format("\"{}\" is one word too many", printable(word().substr(0, 40))));
}

void WordReader::fail(std::string_view cause) const {
  throw Error(Error::Kind::BadInput, fmt::format("{}, line {}: {}. The file should be UTF-8 text with {}.",
                                                 path_.string(), line_, cause, layout_));
}

void WordReader::failAsCutOff(std::string_view sign) const {
  throw Error(Error::Kind::BadInput,
              fmt::format("{} is cut off or damaged: {}. Copy or export it again.", path_.string(), sign));
}

}  // namespace resurface
