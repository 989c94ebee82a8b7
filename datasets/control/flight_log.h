// The positions that a DJI drone writes as a video's subtitles.
#pragma once

#include <string_view>

#include "geometry/frame/geodesy.h"

namespace resurface {

class FlightLog {
 public:
  // The text of an .SRT file. Cues without a position are skipped.
  explicit FlightLog(std::string_view subtitles);

  [[nodiscard]] bool isEmpty() const { return fixes_.empty(); }
  // So many seconds into the video. Its altitude is NaN if the log has none. Nothing where the log has a gap.
  [[nodiscard]] std::optional<GeoPosition> at(double seconds) const;

 private:
  // The receiver is slower than the frames, so one fix lasts for several cues.
  struct Fix {
    double begin, end;
    GeoPosition position;
  };

  std::vector<Fix> fixes_;
};

}  // namespace resurface
