#include "geometry/camera/pinhole_views.h"

#include <algorithm>
#include <array>

#include "geometry/camera/rotation.h"

namespace resurface {
namespace {

// Half a frame's side on the plane z = 1. A cube's face has 1; the rest is overlap, so that a patch or a triangle on an
// edge is whole in one view. That is 50 degrees.
constexpr double kFaceReach = 1.2;
// A field within 60 degrees fits one view. Further out, a pinhole image magnifies over four times.
constexpr double kSingleReach = 1.73;
constexpr int kSamples = 48;        // along a frame's side
constexpr double kMinShare = 0.02;  // of a face; a view that adds less is not worth its cost

// Forward, right, back, left, up and down.
constexpr std::array<Mat3d, 6> kFaces{{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                       {{0, 0, -1}, {0, 1, 0}, {1, 0, 0}},
                                       {{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}},
                                       {{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}},
                                       {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
                                       {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}}};

bool isInFrame(const Intrinsics& lens, const std::optional<Vec2d>& pixel) {
  return pixel && pixel->x >= -0.5 && pixel->y >= -0.5 && pixel->x <= lens.width - 0.5 && pixel->y <= lens.height - 0.5;
}

// The part of a face that a lens fills, on the face's plane z = 1.
class FaceCover {
 public:
  FaceCover(const Intrinsics& lens, const Mat3d& turn, double reach) : lens_(lens), turn_(turn), reach_(reach) {
    const double field = fieldAngleOf(lens);
    for (int i = 0; i < kSamples * kSamples; ++i) {
      const Vec2d point = Vec2<int>{2 * (i % kSamples) + 1 - kSamples, 2 * (i / kSamples) + 1 - kSamples}.as<double>() *
                          (reach / kSamples);
      const Vec3d direction = turn.transposed() * homogeneous(point);
      if (angleBetween(direction, Vec3d{0, 0, 1}) > field || !isInFrame(lens, lens.project(direction))) continue;
      low_ = {lesser(low_.x, point.x), lesser(low_.y, point.y)};
      high_ = {greater(high_.x, point.x), greater(high_.y, point.y)};
      directions_.push_back(direction);
    }
  }

  // Whether it has enough that a forward view of this reach lacks.
  [[nodiscard]] bool addsTo(double forwardReach) const {
    const auto isBeyond = [&](const Vec3d& ray) {
      return greater(magnitude(ray.x), magnitude(ray.y)) > forwardReach * ray.z;
    };
    return static_cast<double>(std::ranges::count_if(directions_, isBeyond)) > kMinShare * kSamples * kSamples;
  }

  // Many readers take the principal point for the middle, so a view that the lens fills in part is aimed at that part.
  [[nodiscard]] PinholeView view(bool isAimed) const {
    const auto ray = [](double x, double y) { return normalized(Vec3d{x, y, 1}); };
    const Vec3d across = ray(low_.x, 0) + ray(high_.x, 0);
    const Vec3d down = ray(0, low_.y) + ray(0, high_.y);
    const Mat3d turn = isAimed ? frameAlong({across.x / across.z, down.y / down.z, 1}, {1, 0, 0}) * turn_ : turn_;
    Vec2d extent{};
    for (const Vec3d& direction : directions_) {
      const Vec3d local = turn * direction;
      extent = {greater(extent.x, magnitude(local.x / local.z)), greater(extent.y, magnitude(local.y / local.z))};
    }
    const auto side = [&](double half) { return 2 * static_cast<int>((half + reach_ / kSamples) * lens_.focal() + 1); };
    return {Intrinsics::centred(side(extent.x), side(extent.y), lens_.focal()), turn};
  }

  [[nodiscard]] bool isEmpty() const { return directions_.empty(); }

 private:
  Intrinsics lens_;
  Mat3d turn_;
  double reach_;
  Vec2d low_{reach_, reach_};
  Vec2d high_{-reach_, -reach_};
  std::vector<Vec3d> directions_;
};

}  // namespace

double fieldAngleOf(const Intrinsics& lens) {
  if (lens.distortion.spherical) return kPi;
  constexpr double kStep = radians(0.25);
  constexpr double kWidest = radians(125);  // of any fisheye that is sold
  // Where the image is compressed fivefold, the model is about to fold, and the photo has no detail left.
  constexpr double kMinResolution = 0.2;
  const FisheyeLens model{lens.distortion};
  const double corner =
      norm(Vec2d{greater(lens.cx, lens.width - lens.cx) / lens.fx, greater(lens.cy, lens.height - lens.cy) / lens.fy});
  double angle = kStep;
  while (angle < kWidest && model.radiusAt(angle) < corner &&
         model.radiusAt(angle + kStep) - model.radiusAt(angle) > kMinResolution * kStep)
    angle += kStep;
  return angle;
}

std::vector<PinholeView> pinholeViewsOf(const Intrinsics& lens) {
  std::vector<FaceCover> sides;
  for (const Mat3d& turn : std::span(kFaces).subspan(1)) sides.emplace_back(lens, turn, kFaceReach);
  const bool fitsOne = std::ranges::none_of(sides, [](const FaceCover& side) { return side.addsTo(kSingleReach); });
  const FaceCover forward(lens, kFaces[0], fitsOne ? kSingleReach : kFaceReach);
  // A long lens may fall between the samples; its own frame holds it.
  const bool isLong = forward.isEmpty() || fieldAngleOf(lens) < radians(20);
  std::vector<PinholeView> views{isLong ? PinholeView{{lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy}}
                                        : forward.view(false)};
  for (const FaceCover& side : sides) {
    if (!fitsOne && side.addsTo(kFaceReach)) views.push_back(side.view(true));
  }
  return views;
}

ViewModel splitIntoViews(const SparseModel& model, const std::function<bool(const Intrinsics&)>& splits) {
  ViewModel split{{model.lenses, {}, {}}, {}, {}};
  std::vector<std::vector<PinholeView>> viewsOfLenses(model.lenses.size());
  std::vector<uint32_t> firstLenses(model.lenses.size());
  for (size_t i = 0; i < model.lenses.size(); ++i) {
    const Intrinsics& lens = model.lenses[i].intrinsics;
    if (lens.isWide() && (!splits || splits(lens))) viewsOfLenses[i] = pinholeViewsOf(lens);
    firstLenses[i] = split.model.lenses.size();
    for (const PinholeView& view : viewsOfLenses[i])
      split.model.lenses.push_back({view.intrinsics, Lens::Source::Given});
  }

  std::vector<uint32_t> firstViews;
  for (uint32_t photo = 0; photo < model.shots.size(); ++photo) {
    const auto& [lens, pose] = model.shots[photo];
    const auto add = [&](const Shot& shot, const Mat3d& turn) {
      split.model.shots.push_back(shot);
      split.photos.push_back(photo);
      split.turns.push_back(turn);
    };
    firstViews.push_back(split.photos.size());
    const std::vector<PinholeView>& views = viewsOfLenses[lens];
    if (!pose || views.empty()) add(model.shots[photo], Mat3d::identity());
    for (uint32_t k = 0; pose && k < views.size(); ++k)
      add({firstLenses[lens] + k, Pose{views[k].turn * pose->rotation, pose->centre}}, views[k].turn);
  }

  const auto inView = [&](Observation seen) -> std::optional<Observation> {
    const std::vector<PinholeView>& views = viewsOfLenses[model.shots[seen.photo].lens];
    const Intrinsics& lens = model.intrinsicsOf(seen.photo);
    seen.photo = firstViews[seen.photo];
    if (views.empty()) return seen;
    const Vec3d direction = lens.unproject(seen.pixel.as<double>());
    for (const PinholeView& view : views) {
      const std::optional<Vec2d> pixel = view.intrinsics.project(view.turn * direction);
      if (isInFrame(view.intrinsics, pixel))
        return Observation{seen.photo, pixel->as<float>(), seen.scale, seen.uncertainty};
      ++seen.photo;
    }
    return std::nullopt;
  };
  for (const auto& [position, track, colour, id] : model.points) {
    SparsePoint point{position, {}, colour, id};
    for (const Observation& seen : track) {
      if (const std::optional<Observation> moved = inView(seen)) point.track.push_back(*moved);
    }
    if (!point.track.empty()) split.model.points.push_back(std::move(point));
  }
  return split;
}

bool hasWideLens(const SparseModel& model) {
  return std::ranges::any_of(model.lenses, [](const Lens& lens) { return lens.intrinsics.isWide(); });
}

}  // namespace resurface
