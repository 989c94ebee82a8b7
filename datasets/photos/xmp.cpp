#include "datasets/photos/xmp.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace resurface {

std::string_view xmpText(std::string_view packet, std::string_view name) {
  constexpr std::string_view kSpace = " \t\r\n";
  for (size_t at = packet.find(name); at != std::string_view::npos; at = packet.find(name, at + 1)) {
    const size_t next = packet.find_first_not_of(kSpace, at + name.size());
    if (next == std::string_view::npos || (packet[next] != '=' && packet[next] != '>')) continue;
    const size_t begin = packet.find_first_not_of(packet[next] == '=' ? " \t\r\n\"'" : kSpace, next + 1);
    const std::string_view rest = packet.substr(std::min(begin, packet.size()));
    return rest.substr(0, rest.find_first_of(" \t\r\n\"'<"));
  }
  return {};
}

std::optional<double> xmpNumber(std::string_view packet, std::string_view name) {
  std::string_view text = xmpText(packet, name);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = NAN;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  return end == text.data() + text.size() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace resurface
