// The simple properties of an XMP packet.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace resurface {

// Properties go by the prefixes that cameras write, as in "GPano:ProjectionType", whichever the packet has bound to
// those namespaces. Each may be an attribute or an element.
class Xmp {
 public:
  // Of a damaged packet, what precedes the damage is read.
  explicit Xmp(std::string_view packet = {});

  // Empty if absent.
  [[nodiscard]] std::string_view text(std::string_view name) const;
  [[nodiscard]] std::optional<double> number(std::string_view name) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace resurface
