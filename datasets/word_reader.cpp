#include "datasets/word_reader.h"

#include <fmt/core.h>

#include <charconv>

#include "gpu/error.h"

namespace resurface {

WordReader::WordReader(Path path, std::string layout, std::string_view separators)
    : path_(std::move(path)),
      layout_(std::move(layout)),
      separators_(" \t\r\n" + std::string(separators)),
      text_(readFile(path_)),
      at_(text_.starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

bool WordReader::atEnd() {
  bool inComment = false;
  int line = line_;
  for (; at_ < text_.size(); ++at_) {
    const char letter = text_[at_];
    if (letter == '\n' || (letter == '\r' && text_[at_ + 1] != '\n')) {
      ++line;
      inComment = false;
    }
    inComment |= letter == '#';
    if (inComment || separators_.find(letter) != std::string::npos) continue;
    line_ = line;
    return false;
  }
  return true;
}

std::string_view WordReader::word() {
  if (atEnd()) fail("the file ends too early");
  const size_t begin = std::exchange(at_, std::min(text_.find_first_of(separators_, at_), text_.size()));
  return std::string_view(text_).substr(begin, at_ - begin);
}

double WordReader::number() {
  const std::string_view text = word();
  double value = 0;
  const auto [end, problem] = std::from_chars(text.begin() + (text.starts_with('+') ? 1 : 0), text.end(), value);
  if (problem != std::errc() || end != text.end() || !std::isfinite(value)) {
    fail(fmt::format("\"{}\" is not a finite number with a decimal point", printable(text.substr(0, 40))));
  }
  return value;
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

void WordReader::skipNextLine() {
  at_ = std::min(at_ + (text_.compare(at_, 2, "\r\n") == 0 ? 2 : 1), text_.size());
  ++line_;
  restOfLine();
}

void WordReader::expectEnd() {
  if (!atEnd()) fail(fmt::format("\"{}\" is one word too many", printable(word().substr(0, 40))));
}

void WordReader::fail(std::string_view cause) const {
  throw Error(Error::Kind::BadInput, fmt::format("{}, line {}: {}. The file should be UTF-8 text with {}.",
                                                 path_.string(), line_, cause, layout_));
}

}  // namespace resurface
