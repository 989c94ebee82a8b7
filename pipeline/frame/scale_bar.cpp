#include "pipeline/frame/scale_bar.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "gpu/base/error.h"

namespace resurface {
namespace {

constexpr float kHandUncertainty = 1.5F;  // pixels

[[noreturn]] void refuseMark(const std::string& mark, std::string_view cause) {
  throw Error(Error::Kind::BadInput,
              fmt::format("--scale-bar cannot use \"{}\": {}. Give both ends in each of two or more photos, in pixels "
                          "from the top left of the stored image, such as IMG_1.JPG:412,880,700.5,882.",
                          mark, cause));
}

std::array<Vec2f, 2> endsIn(const std::string& mark, const Intrinsics& lens) {
  std::istringstream text(mark.substr(mark.rfind(':') + 1));
  std::array<Vec2f, 2> ends{};
  std::string commas(3, ' ');
  text >> ends[0].x >> commas[0] >> ends[0].y >> commas[1] >> ends[1].x >> commas[2] >> ends[1].y;
  if (char rest = 0; !text || commas != ",,," || text >> rest) refuseMark(mark, "it does not end in four numbers");
  for (const Vec2f& end : ends) {
    if (lesser(end.x, end.y) < 0 || static_cast<double>(end.x) > lens.width || static_cast<double>(end.y) > lens.height)
      refuseMark(mark, fmt::format("the photo has {}x{} pixels", lens.width, lens.height));
  }
  return ends;
}

ScaleBars barOfFlag(const Project& project, std::span<const std::string> names, const SparseModel& lenses) {
  const ProjectFlags& flags = project.flags;
  if (flags.barLength == 0 && flags.barMarks.empty()) return {};
  if (flags.barLength == 0) refuseMark(flags.barMarks, "sparse.bar_length gives it no length");
  std::map<uint32_t, std::array<Vec2f, 2>> marks;
  size_t inAbsentPhotos = 0;
  std::istringstream text(flags.barMarks);
  for (std::string mark; std::getline(text, mark, ';');) {
    const std::string name = mark.substr(0, mark.rfind(':'));
    const auto photo = static_cast<uint32_t>(std::ranges::find(names, name) - names.begin());
    if (photo < names.size()) {
      marks[photo] = endsIn(mark, lenses.intrinsicsOf(photo));
    } else if (project.absentPhotos.contains(name)) {
      ++inAbsentPhotos;
    } else {
      refuseMark(mark, "no usable photo has that name");
    }
  }
  if (marks.size() + inAbsentPhotos < 2) refuseMark(flags.barMarks, "one photo gives no depth");
  ScaleBars bars{std::vector<Track>(2), {{{0, 1}, flags.barLength}}};
  for (const auto& [photo, ends] : marks) {
    for (int k = 0; k < 2; ++k) bars.tracks[k].push_back({photo, ends[k], 2, kHandUncertainty});
  }
  return bars;
}

}  // namespace

Track marksOf(const Edits& edits, const std::string& point, std::span<const std::string> names) {
  Track track;
  const auto marks = edits.marks.find(point);
  for (uint32_t photo = 0; photo < names.size() && marks != edits.marks.end(); ++photo) {
    if (const auto found = marks->second.find(names[photo]); found != marks->second.end())
      track.push_back({photo, found->second.as<float>(), 2, kHandUncertainty});
  }
  return track;
}

ScaleBars scaleBarsOf(const Project& project, std::span<const std::string> names, const SparseModel& lenses) {
  ScaleBars bars = barOfFlag(project, names, lenses);
  for (const auto& [ends, metres] : project.edits.bars) {
    bars.bars.push_back({{bars.tracks.size(), bars.tracks.size() + 1}, metres});
    for (const std::string& end : ends) bars.tracks.push_back(marksOf(project.edits, end, names));
  }
  return bars;
}

void addMarkerSides(const MarkerSet& markers, std::span<const uint32_t> photos, double side, ScaleBars& bars) {
  constexpr float kUncertainty = 0.3F;  // pixels
  std::map<int, std::array<Track, 4>> corners;
  for (const uint32_t photo : photos) {
    for (const Marker& marker : markers.photos[photo]) {
      for (int k = 0; k < 4; ++k)
        corners[marker.id][k].push_back({photo, marker.corners[k].as<float>(), 2, kUncertainty});
    }
  }
  for (const auto& [id, tracks] : corners) {
    const size_t first = bars.tracks.size();
    std::ranges::copy(tracks, std::back_inserter(bars.tracks));
    for (size_t k = 0; k < 4; ++k) bars.bars.push_back({{first + k, first + (k + 1) % 4}, side});
  }
}

}  // namespace resurface
