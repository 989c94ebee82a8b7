#include "pipeline/inspect/pictures.h"

#include "datasets/photos/picture_file.h"
#include "densify/depth/resample.h"
#include "densify/depth/weak_texture.h"
#include "densify/texture/raster.h"
#include "geometry/statistics.h"
#include "pipeline/inspect/shown_photo.h"

namespace resurface {
namespace {

constexpr int kPictureSide = 1600;
constexpr Rgb kBackground{20, 23, 28};

using MaybePicture = std::optional<Image<Rgb>>;

MaybePicture drawKeypoints(Inspection& run, size_t photo) {
  ShownPhoto shown(run, photo, kPictureSide, 0.8F);
  const Features& features = run.features().at(photo);
  for (size_t i = 0; i < features.keypoints.size(); ++i) {
    const Keypoint& keypoint = features.keypoints[i];
    drawCircle(shown.picture, shown.shown(keypoint.position),
               greater(1.5F * keypoint.scale * static_cast<float>(shown.placement.scale()), 2.0F),
               i < features.darkCount ? Rgb{80, 200, 255} : Rgb{255, 200, 60});
  }
  return std::move(shown.picture);
}

MaybePicture drawResiduals(Inspection& run, size_t photo) {
  constexpr float kMagnified = 40;
  const SparseModel& model = run.model();
  if (!model.isRegistered(photo)) return std::nullopt;
  ShownPhoto shown(run, photo, kPictureSide, 0.55F);
  for (const SparsePoint& point : model.points) {
    const auto seen = std::ranges::find(point.track, photo, &Observation::photo);
    if (seen == point.track.end()) continue;
    const Vec2f residual = model.camera(photo).project(point.position).value_or(Vec2d{}).as<float>() - seen->pixel;
    const Rgb colour = rampColour(0.4F + 0.6F * norm(residual));
    drawCircle(shown.picture, shown.shown(seen->pixel), 1.5F, colour);
    drawLine(shown.picture, shown.shown(seen->pixel), shown.shown(seen->pixel + residual * kMagnified), colour);
  }
  return std::move(shown.picture);
}

// painterFor(the map, its view's index) gives colourAt(x, y).
template <class PainterFor>
MaybePicture drawMap(Inspection& run, size_t photo, const PainterFor& painterFor) {
  const std::vector<ViewPlan>& views = run.depthViews();
  const size_t view = std::ranges::find(views, photo, &ViewPlan::photo) - views.begin();
  if (view == views.size()) return std::nullopt;
  const Held<Image<DepthPixel>> map = run.depthMap(view);
  const auto colourAt = painterFor(*map, view);
  Image<Rgb> picture(Device::Cpu, map->width, map->height);
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x)
      picture.view()(x, y) = map->view()(x, y).depth > 0 ? colourAt(x, y) : kBackground;
  }
  return picture;
}

// Dark where the other maps do not agree.
MaybePicture drawDepth(Inspection& run, size_t photo) {
  return drawMap(run, photo, [&](const Image<DepthPixel>& map, size_t view) {
    const auto isAgreed = [sight = run.reached(stage::kFuse) ? run.sight(view) : nullptr](size_t i) {
      return !sight || sight->depth.pixels.data()[i] > 0;
    };
    std::vector<float> sample{0};
    for (size_t i = 0; i < map.pixels.size(); i += 37) {
      if (isAgreed(i) && map.pixels.data()[i].depth > 0) sample.push_back(1 / map.pixels.data()[i].depth);
    }
    return [&map, isAgreed, far = quantile(sample, 0.01), near = quantile(sample, 0.99)](int x, int y) {
      const Rgb colour = rampColour((1 / map.view()(x, y).depth - far) / (near - far));
      return isAgreed(y * map.width + x) ? colour : toColour(toVector(colour) * 0.2F);
    };
  });
}

// At the size of the depth map, so that the two can be compared.
MaybePicture drawSensorDepth(Inspection& run, size_t photo) {
  constexpr std::string_view kCache = "sensor-depth";
  const std::vector<ViewPlan>& views = run.depthViews();
  const size_t view = std::ranges::find(views, photo, &ViewPlan::photo) - views.begin();
  const StageReport* fused = run.run().report().stage(stage::kFuse);
  if (view == views.size() || fused == nullptr ||
      !exists(partsFolder(run.run().path() / "stages" / stage::kFuse, fused->key) / partName(kCache, view)))
    return std::nullopt;
  const Held<Image<float>> depths = run.run().parts<Image<float>>(stage::kFuse, kCache)(view);
  std::vector<float> inverses;
  for (const float depth : depths->pixels.download()) {
    if (depth > 0) inverses.push_back(1 / depth);
  }
  if (inverses.empty()) return std::nullopt;
  const float far = quantile(inverses, 0.01);
  const float near = quantile(inverses, 0.99);
  Image<Rgb> picture(Device::Cpu, views[view].camera.intrinsics.width, views[view].camera.intrinsics.height);
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      const float depth = depths->view()(x * depths->width / picture.width, y * depths->height / picture.height);
      picture.view()(x, y) =
          depth > 0 ? rampColour((1 / depth - far) / greater(near - far, 1e-6F * near)) : kBackground;
    }
  }
  return picture;
}

// Right and up are those of the photo when it stands upright.
MaybePicture drawNormals(Inspection& run, size_t photo) {
  return drawMap(run, photo, [turns = quarterTurnsOf(run, photo)](const Image<DepthPixel>& map, size_t) {
    return [&map, turns](int x, int y) {
      Vec3f normal = unpackNormal<gpu::OneLane>(map.view()(x, y).normalAndCost);
      for (int turn = 0; turn < turns; ++turn) normal = {-normal.y, normal.x, normal.z};
      return toColour(Vec3f{1 + normal.x, 1 - normal.y, 1 - normal.z} * 127.5F);
    };
  });
}

MaybePicture drawConfidence(Inspection& run, size_t photo) {
  return drawMap(run, photo, [](const Image<DepthPixel>& map, size_t) {
    return [&map](int x, int y) {
      const DepthPixel& pixel = map.view()(x, y);
      return rampColour(pixel.state == DepthState::Fattened ? 0 : 1 - unpackCost<gpu::OneLane>(pixel.normalAndCost));
    };
  });
}

MaybePicture drawTexture(Inspection& run, size_t photo) {
  return drawMap(run, photo, [&](const Image<DepthPixel>& /*map*/, size_t view) {
    const ViewPlan& plan = run.depthViews()[view];
    const LoadedPhoto loaded = run.photo(photo);
    Image<Rgba> undistorted = undistort(loaded.pixels, plan.lens, plan.camera.intrinsics, loaded.mask);
    TextureMap classes = classifyTexture(undistorted);
    return [colour = std::move(undistorted), map = std::move(classes)](int x, int y) {
      const TextureClass found = map.cells.view().clamped(x / map.side, y / map.side);
      const Vec3f tint = found == TextureClass::Edge ? Vec3f{140, 110, 20}
                                                     : (found == TextureClass::Weak ? Vec3f{0, 60, 150} : Vec3f{});
      return toColour(toVector(colour.view()(x, y)) * 0.55F + tint);
    };
  });
}

}  // namespace

Rgb rampColour(float value) {
  constexpr std::array<Vec3f, 5> kStops{{{50, 20, 100}, {55, 90, 160}, {30, 150, 145}, {105, 205, 95}, {255, 235, 50}}};
  const float position = clampTo(value, 0.0F, 0.9999F) * (kStops.size() - 1);
  const auto first = static_cast<size_t>(position);
  return toColour(kStops.at(first) + (kStops.at(first + 1) - kStops.at(first)) * (position - std::floor(position)));
}

std::span<const PictureKind> pictureKinds() {
  static constexpr std::array<PictureKind, 7> kKinds{{{"keypoints", stage::kFeatures, drawKeypoints},
                                                      {"residuals", stage::kSparse, drawResiduals},
                                                      {"depth", stage::kDepth, drawDepth},
                                                      {"normals", stage::kDepth, drawNormals},
                                                      {"confidence", stage::kDepth, drawConfidence},
                                                      {"edges", stage::kDepth, drawTexture},
                                                      {"sensor", stage::kFuse, drawSensorDepth}}};
  return kKinds;
}

Image<Rgb> drawMatchGraph(Inspection& run) {
  constexpr int kSide = 1200;
  const size_t count = run.photoSet().names.size();
  Image<Rgb> picture(Device::Cpu, kSide, kSide);
  std::fill_n(picture.pixels.data(), picture.pixels.size(), kBackground);
  const auto nodeAt = [&](size_t photo, double radius) {
    const auto [sine, cosine] = sineCosine(2 * kPi * static_cast<double>(photo) / static_cast<double>(count));
    return (Vec2d{0.5 + radius * sine, 0.5 - radius * cosine} * kSide).as<float>();
  };
  for (const ViewPair& pair : run.pairs()) {
    const auto matches = static_cast<float>(pair.matches.size() + pair.bandMatches.size());
    drawLine(picture, nodeAt(pair.first, 0.44), nodeAt(pair.second, 0.44), rampColour(std::log10(matches / 20) / 2.3F));
  }
  for (size_t photo = 0; photo < count; photo += count / 80 + 1)
    drawLabel(picture, nodeAt(photo, 0.47), std::to_string(photo + 1), {230, 230, 230});
  return picture;
}

}  // namespace resurface
