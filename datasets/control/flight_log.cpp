#include "datasets/control/flight_log.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <string>

namespace resurface {
namespace {

// Takes the number at the start of `text`, after any of the signs that lead to one. NaN if there is none.
double takeNumber(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" :(,"), text.size()));
  double value = NAN;
  text.remove_prefix(std::from_chars(text.begin(), text.end(), value).ptr - text.begin());
  return value;
}

std::string_view after(std::string_view cue, std::initializer_list<std::string_view> labels) {
  for (const std::string_view label : labels) {
    if (const size_t at = cue.find(label); at != std::string_view::npos) return cue.substr(at + label.size());
  }
  return {};
}

double numberAfter(std::string_view cue, std::initializer_list<std::string_view> labels) {
  std::string_view rest = after(cue, labels);
  return takeNumber(rest);
}

std::optional<GeoPosition> positionIn(std::string_view cue) {
  // Some firmware misspells the longitude. The last three heights are above the take-off.
  GeoPosition found{numberAfter(cue, {"latitude"}), numberAfter(cue, {"longitude", "longtitude"}),
                    numberAfter(cue, {"abs_alt", "altitude", "BAROMETER", "Hb:", ", H "})};
  if (std::string_view list = after(cue, {"GPS(", "GPS ("}); !list.empty()) {
    found.longitude = takeNumber(list);
    found.latitude = takeNumber(list);
    // The third is the count of satellites, except on a Matrice, which gives metres and the latitude first.
    takeNumber(list);
    if (list.starts_with('M')) std::swap(found.latitude, found.longitude);
  }
  if (!(magnitude(found.altitude) < 1e5)) found.altitude = NAN;
  const bool isPlace = magnitude(found.latitude) <= 90 && magnitude(found.longitude) <= 180;
  return isPlace && (found.latitude != 0 || found.longitude != 0) ? std::optional(found) : std::nullopt;
}

// Of 00:01:02,345. NaN for other text.
double secondsOf(std::string_view time) {
  std::array<unsigned, 4> parts{};
  auto& [hours, minutes, seconds, thousandths] = parts;
  const int count =
      std::sscanf(std::string(time).c_str(), "%2u:%2u:%2u%*1[,.]%3u", &hours, &minutes, &seconds, &thousandths);
  return count == 4 ? 3600.0 * hours + 60.0 * minutes + seconds + thousandths / 1000.0 : NAN;
}

}  // namespace

FlightLog::FlightLog(std::string_view subtitles) {
  constexpr std::string_view kArrow = " --> ";
  constexpr size_t kTimeLength = 12;
  for (size_t arrow = subtitles.find(kArrow, kTimeLength), next = 0; arrow != std::string_view::npos; arrow = next) {
    next = subtitles.find(kArrow, arrow + 1);
    const std::string_view cue = subtitles.substr(arrow + kArrow.size(), next - arrow - kArrow.size());
    const double begin = secondsOf(subtitles.substr(arrow - kTimeLength, kTimeLength));
    const double end = secondsOf(cue.substr(0, kTimeLength));
    const std::optional<GeoPosition> position = positionIn(cue);
    if (!position || !(begin <= end) || (!fixes_.empty() && begin <= fixes_.back().begin)) continue;
    const auto repeats = [&](const Fix& last) {
      return last.position.latitude == position->latitude && last.position.longitude == position->longitude &&
             !(magnitude(last.position.altitude - position->altitude) > 0);
    };
    if (fixes_.empty() || !repeats(fixes_.back())) fixes_.push_back({begin, end, *position});
    fixes_.back().end = end;
  }
}

std::optional<GeoPosition> FlightLog::at(double seconds) const {
  constexpr double kSlack = 0.1;  // seconds; times are rounded, and cues may leave a moment between them
  const auto next = std::ranges::upper_bound(fixes_, seconds + 1e-3, {}, &Fix::begin);
  if (fixes_.empty()) return std::nullopt;
  const Fix& own = next == fixes_.begin() ? *next : *std::prev(next);
  if (!(seconds > own.begin - 1 - kSlack && seconds < own.end + kSlack)) return std::nullopt;
  if (next == fixes_.begin() || next == fixes_.end() || next->begin > own.end + kSlack) return own.position;
  // A drone that has hovered moves only in the last second of that.
  const double from = greater(own.begin, next->begin - 1);
  const double share = clampTo((seconds - from) / (next->begin - from), 0.0, 1.0);
  const auto between = [&](double GeoPosition::*value) {
    return own.position.*value + share * std::remainder(next->position.*value - own.position.*value, 360);
  };
  return GeoPosition{between(&GeoPosition::latitude), between(&GeoPosition::longitude),
                     between(&GeoPosition::altitude)};
}

}  // namespace resurface
