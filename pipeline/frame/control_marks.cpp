#include "pipeline/frame/control_marks.h"

#include <fmt/core.h>

#include <set>
#include <sstream>

#include "features/markers/markers.h"
#include "gpu/base/error.h"
#include "pipeline/frame/scale_bar.h"
#include "pipeline/project/photos_by_name.h"

namespace resurface {
namespace {

constexpr float kMarkUncertainty = 0.5F;  // pixels

// Where the diagonals meet.
Vec2d centreOf(const Marker& marker) {
  const auto diagonal = [&](int k) {
    return cross(homogeneous(marker.corners[k]), homogeneous(marker.corners[k + 2]));
  };
  const Vec3d meeting = cross(diagonal(0), diagonal(1));
  return Vec2d{meeting.x, meeting.y} * (1 / meeting.z);
}

// A point without marks is the centre of the coded marker whose id its name ends in.
void addMarksOfMarkers(const ControlFile& file, const Photos& photos, std::vector<SurveyedPoint>& points) {
  if (std::ranges::none_of(points, &Track::empty, &SurveyedPoint::marks)) return;
  const MarkerSet markers = findMarkers(photos);
  for (size_t i = 0; i < points.size(); ++i) {
    const std::string& name = file.points[i].name;
    const std::string digits = name.substr(name.find_last_not_of("0123456789") + 1);
    if (!points[i].marks.empty() || digits.empty() || digits.size() > 6) continue;
    for (uint32_t photo = 0; photo < photos.size(); ++photo) {
      const auto found = std::ranges::find(markers.photos[photo], std::stoi(digits), &Marker::id);
      if (found != markers.photos[photo].end())
        points[i].marks.push_back({photo, centreOf(*found).as<float>(), 2, kMarkUncertainty});
    }
  }
}

// A later mark in the same photo replaces the earlier.
void addMark(const Observation& mark, Track& marks) {
  std::erase_if(marks, [&](const Observation& earlier) { return earlier.photo == mark.photo; });
  marks.insert(std::ranges::lower_bound(marks, mark.photo, {}, &Observation::photo),
               {mark.photo, mark.pixel, 2, kMarkUncertainty});
}

std::vector<SurveyedPoint> listedPointsOf(const ControlFile& file, const PhotoSet& set, StageNotes& notes) {
  std::vector<SurveyedPoint> points;
  std::set<std::string> absent;
  const PhotosByName photos(set.names);
  for (const ControlPoint& point : file.points) {
    points.push_back({point.position, point.accuracy, {}});
    for (const ControlMark& mark : point.marks) {
      const std::optional<uint32_t> photo = photos.find(mark.photo);
      if (photo) addMark({*photo, mark.pixel.as<float>(), 0, 0}, points.back().marks);
      if (!photo) absent.insert(mark.photo);
    }
  }
  if (!absent.empty()) {
    notes.warnings.push_back(fmt::format("{} marks {} photos that the run lacks, such as {}.",
                                         file.path.filename().string(), absent.size(), *absent.begin()));
  }
  return points;
}

// Marks that were made before the photos were resized still triangulate, but to a model of the wrong size. They are
// resized too if EXIF still holds the size that they fit.
void fitMarksToPhotos(const ControlFile& file, const FrameInputs& inputs, const SparseModel& model,
                      std::vector<SurveyedPoint>& points, StageNotes& notes) {
  constexpr double kUsualMisfit = 2;  // pixels
  const double asListed = misfitOfMarks(model, points, 1);
  if (asListed < kUsualMisfit) return;
  const uint32_t photo = std::ranges::find_if_not(points, &Track::empty, &SurveyedPoint::marks)->marks[0].photo;
  const double side = model.intrinsicsOf(photo).longerSide();
  const double asShot =
      loadPhoto(inputs.project.dataset.photos[inputs.set.datasetIndices[photo]]).exif.longerSideAsShot;
  const auto fits = [&](double factor) { return misfitOfMarks(model, points, factor) < asListed / 3; };
  if (asShot > 0 && fits(side / asShot)) {
    for (SurveyedPoint& point : points) {
      for (Observation& mark : point.marks) mark.pixel = resizedPixel(mark.pixel, side / asShot);
    }
    notes.add("marks_resized_by", side / asShot);
    notes.warnings.push_back(fmt::format(
        "the marks of {} fit the photos as they were shot, {:.0f} pixels long, and are resized with them to {:.0f}.",
        file.path.filename().string(), asShot, side));
    return;
  }
  const std::array factors{1 / 4.0, 1 / 3.0, 1 / 2.0, 2 / 3.0, 3 / 4.0, 4 / 3.0, 3 / 2.0, 2.0, 3.0, 4.0};
  const double best =
      std::ranges::min(factors, {}, [&](double factor) { return misfitOfMarks(model, points, factor); });
  if (!fits(best)) return;
  refuseControl(file,
                fmt::format("its marks seem made on photos of about {:.0f} pixels, and these are resized to {:.0f}. "
                            "Use the photos that were marked, or resize the marks too",
                            side / best, side));
}

}  // namespace

void refuseControl(const ControlFile& file, std::string_view cause) {
  throw Error(Error::Kind::BadInput, fmt::format("{} cannot place the model: {}.", file.path.string(), cause));
}

std::vector<SurveyedPoint> markedPointsOf(const ControlFile& file, const FrameInputs& inputs, const SparseModel& model,
                                          StageNotes& notes) {
  std::vector<SurveyedPoint> points = listedPointsOf(file, inputs.set, notes);
  fitMarksToPhotos(file, inputs, model, points, notes);
  std::set<std::string> unseenChecks;
  std::istringstream names(inputs.project.flags.checks);
  for (std::string name; std::getline(names, name, ',');) unseenChecks.insert(name);
  for (size_t i = 0; i < points.size(); ++i) {
    for (const Observation& mark : marksOf(inputs.project.edits, file.points[i].name, inputs.set.names))
      addMark(mark, points[i].marks);
    points[i].isCheck = unseenChecks.erase(file.points[i].name) > 0;
  }
  if (!unseenChecks.empty())
    refuseControl(file, fmt::format("it has no point \"{}\" for --check to name. Name others, or give --check none",
                                    *unseenChecks.begin()));
  addMarksOfMarkers(file, inputs.photos, points);
  return points;
}

}  // namespace resurface
