#include "tools/cli/lengths.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "datasets/io/files.h"
#include "datasets/meshes/length_unit.h"

namespace resurface {

double lengthFrom(const std::string& option, const std::string& text) {
  double number = 0;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const std::string symbol = lowerCase(rest + std::strspn(rest, " "));
  if (symbol == "ft" && std::isfinite(number) && number > 0) return number * 0.3048;
  const auto* unit = std::ranges::find(kLengthUnits, symbol.empty() ? kMetre.symbol : symbol, &LengthUnit::symbol);
  if (unit != kLengthUnits.end() && std::isfinite(number) && number > 0) return number / unit->perMetre;
  throw CLI::ValidationError(
      option, printable(text) + " is not a length above 0. Write it like 28.5mm, in m, cm, mm, in or ft");
}

void addLength(CLI::App& command, const std::string& flag, double& metres, const std::string& help) {
  command
      .add_option_function<std::string>(
          flag, [flag, &metres](const std::string& text) { metres = lengthFrom(flag, text); }, help)
      ->type_name("LENGTH");
}

}  // namespace resurface
