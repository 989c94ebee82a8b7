#include "datasets/control/video_positions.h"

#include <fmt/core.h>

#include "datasets/control/flight_log.h"
#include "datasets/io/limits.h"
#include "datasets/photos/video.h"

namespace resurface {

void addFlightLog(const Path& video, std::span<DatasetPhoto> frames, std::vector<std::string>& warnings) {
  Path file = Path(video).replace_extension(".SRT");
  if (!std::filesystem::is_regular_file(file)) file.replace_extension(".srt");
  if (!std::filesystem::is_regular_file(file)) return;
  const FlightLog log(decodedText(readFile(file, limits::kReportBytes)));
  const double rate = log.isEmpty() ? NAN : frameRateOf(video);
  size_t missing = 0;
  for (DatasetPhoto& frame : frames) {
    const double seconds = parseNumber(frame.path.stem().string()).value_or(NAN) / rate;
    const std::optional<GeoPosition> position = std::isfinite(seconds) ? log.at(seconds) : std::nullopt;
    if (position) frame.fix = GivenFix{*position};
    missing += position ? 0 : 1;
  }
  if (missing == 0) return;
  warnings.push_back(fmt::format("{} holds no position for {} of the {} frames of {}.", file.filename().string(),
                                 missing, frames.size(), video.filename().string()));
}

}  // namespace resurface
