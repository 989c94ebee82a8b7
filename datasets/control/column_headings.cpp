#include "datasets/control/column_headings.h"

#include <algorithm>
#include <array>

#include "datasets/io/files.h"

namespace resurface {
namespace {

using Spellings = std::pair<Quantity, std::string_view>;

// In lower case, and without what is no letter or digit. Where a table has two, the earlier one counts.
constexpr std::array kQuantities{
    Spellings{Quantity::Name,
              " name pointname gcpname label gcplabel pointid gcpid ptid point pointno pointnumber pt p id gcp target "
              "marker station no nr number punkt punktnummer "},
    Spellings{Quantity::Photo, " photo photoname image imagename imageid file filename picture camera "},
    Spellings{Quantity::Column, " column col imx imagex pixelx px u "},
    Spellings{Quantity::Row, " row imy imagey pixely py v "},
    Spellings{Quantity::East, " easting eastings east xeasting eastingx e x geox utmx utme rechtswert "},
    Spellings{Quantity::North, " northing northings north ynorthing northingy n y geoy utmy utmn hochwert "},
    Spellings{Quantity::Height,
              " elevation elev orthometricheight orthoheight z geoz height h altitude alt zaltitude altitudez "
              "zelevation elevationz gpsaltitude level rl hhe hoehe "},
    Spellings{Quantity::Longitude, " longitude lon long lng xlongitude longitudex gpslongitude "},
    Spellings{Quantity::Latitude, " latitude lat ylatitude latitudey gpslatitude "},
    Spellings{Quantity::EllipsoidalHeight, " ellipsoidalheight ellipsoidheight ellheight ellh hae "},
    Spellings{Quantity::System, " csname crs coordinatesystem "},
};

// What is left of a heading beside one of kErrorWords.
constexpr std::array kAccuracies{
    Spellings{Quantity::Accuracy, "  xyz "},
    Spellings{Quantity::AccuracyAcross, " horizontal horz hor hz h xy lateral across plan "},
    Spellings{Quantity::AccuracyEast, " easting east e x longitude lon "},
    Spellings{Quantity::AccuracyNorth, " northing north n y latitude lat "},
    Spellings{Quantity::AccuracyUp, " vertical vert v z up u height hgt elevation altitude alt "},
};
constexpr std::array<std::string_view, 9> kErrorWords{"accuracy", "precision", "sigma", "stddev", "stdev",
                                                      "std",      "rms",       "acc",   "sd"};

constexpr double kSurveyFoot = 1200.0 / 3937;
constexpr std::array<std::pair<std::string_view, double>, 11> kHeadingUnits{{{"ftus", kSurveyFoot},
                                                                             {"usft", kSurveyFoot},
                                                                             {"sft", kSurveyFoot},
                                                                             {"ft", 0.3048},
                                                                             {"feet", 0.3048},
                                                                             {"mm", 0.001},
                                                                             {"cm", 0.01},
                                                                             {"metres", 1},
                                                                             {"meters", 1},
                                                                             {"m", 1},
                                                                             {"deg", 0}}};

std::string lettersOf(std::string_view text) {
  std::string letters = lowerCase(text);
  std::erase_if(letters, [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; });
  return letters;
}

// The name and the unit of "Z [m NAVD88]", "Height (ft)" or "x_m".
std::pair<std::string, double> nameAndUnitOf(std::string_view heading) {
  const size_t bracket = heading.find_first_of("([");
  const size_t split = bracket != std::string_view::npos ? bracket : heading.find_last_of(" _/");
  const std::string_view rest = heading.substr(std::min(split, heading.size()));
  std::optional<double> unit = unitNamed(rest);
  if (!unit) unit = unitNamed(rest.substr(0, rest.find(' ', 1)));
  return {lettersOf(unit || bracket != std::string_view::npos ? heading.substr(0, split) : heading), unit.value_or(0)};
}

// With the place of its spelling in the list.
std::optional<std::pair<Quantity, size_t>> quantityNamed(const std::string& name) {
  const auto among = [](const auto& lists, const std::string& word) -> std::optional<std::pair<Quantity, size_t>> {
    for (const auto& [quantity, spellings] : lists) {
      if (const size_t at = spellings.find(' ' + word + ' '); at != std::string_view::npos) return {{quantity, at}};
    }
    return std::nullopt;
  };
  if (const auto found = among(kQuantities, name)) return found;
  for (const std::string_view word : kErrorWords) {
    if (const size_t at = name.find(word); at != std::string::npos)
      return among(kAccuracies, std::string(name).erase(at, word.size()));
  }
  return std::nullopt;
}

Headings headingsAmong(Cells cells, Separator separator) {
  // Between spaces, a unit in brackets is no column of its own.
  for (size_t i = cells.size(); separator == Separator::Space && i-- > 1;) {
    if (cells[i].find_first_of("([") != 0) continue;
    cells[i - 1] += cells[i];
    cells.erase(cells.begin() + static_cast<int64_t>(i));
  }
  Headings headings{{}, cells.size(), separator};
  std::map<Quantity, size_t> ranks;
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto [name, unit] = nameAndUnitOf(cells[i]);
    const auto found = quantityNamed(name);
    if (!found || (ranks.contains(found->first) && ranks[found->first] <= found->second)) continue;
    ranks[found->first] = found->second;
    headings.columns[found->first] = {i, cells[i], unit};
  }
  return headings;
}

}  // namespace

std::optional<double> unitNamed(std::string_view text) {
  const auto* unit = std::ranges::find(kHeadingUnits, lettersOf(text), &std::pair<std::string_view, double>::first);
  return unit == kHeadingUnits.end() ? std::nullopt : std::optional(unit->second);
}

std::optional<Headings> headingsIn(std::string_view line) {
  constexpr size_t kLongestLine = 10000;
  if (line.size() > kLongestLine) return std::nullopt;
  // Headings hold no decimal commas, but may hold spaces.
  for (const Separator wanted : {Separator::Semicolon, Separator::Tab, Separator::Comma, Separator::Space}) {
    const auto cells = splitRow(line, [&](const Cells& /*cells*/, Separator separator) { return separator == wanted; });
    Headings headings = headingsAmong(cells.value(), wanted);
    if (headings.hasGrid() || headings.hasDegrees()) return headings;
  }
  return std::nullopt;
}

}  // namespace resurface
