#pragma once

#include <array>
#include <string_view>

namespace resurface {

struct LengthUnit {
  std::string_view symbol;
  std::string_view name;  // as 3MF spells it
  double perMetre;
};

inline constexpr LengthUnit kMetre{"m", "meter", 1};
inline constexpr LengthUnit kMillimetre{"mm", "millimeter", 1000};
inline constexpr std::array kLengthUnits{kMetre, LengthUnit{"cm", "centimeter", 100}, kMillimetre,
                                         LengthUnit{"in", "inch", 1 / 0.0254}};

}  // namespace resurface
