// The result of structure from motion: lenses, poses, and points with their tracks.
#pragma once

#include <vector>

#include "geometry/camera/camera.h"
#include "gpu/memory/image.h"

namespace resurface {

// The calibration that the photos of one camera at one zoom share.
struct Lens {
  enum class Source : int32_t { Guess, Exif, Given };
  // Of a given lens. By default only its distortion is refined. The flags are stored, so they fill their four bytes.
  struct Freedom {
    bool refinesFocal = false;
    bool refinesCentre = false;
    uint16_t holdsDistortion = 0;
  };

  Intrinsics intrinsics;
  Source source = Source::Guess;
  Freedom freedom{};
  double nominalFocal = intrinsics.fx;  // what refinement leans towards

  [[nodiscard]] bool holdsFocal() const { return source == Source::Given && !freedom.refinesFocal; }
  [[nodiscard]] bool holdsCentre() const { return source == Source::Given && !freedom.refinesCentre; }
};

// One photo's camera.
struct Shot {
  uint32_t lens = 0;
  std::optional<Pose> pose;  // none while the photo is not registered
};

struct Observation {
  uint32_t photo;
  Vec2f pixel;
  float scale;        // of the feature, in pixels
  float uncertainty;  // the expected error of `pixel`, in pixels
};

// Observations of one point, by ascending photo.
using Track = std::vector<Observation>;

struct SparsePoint {
  Vec3d position{};
  Track track;
  Rgb colour{};
  uint32_t id = 0;  // unique within a model, and kept when the point is adjusted or triangulated again
};

// A photo that a rig took together with its reference camera's. Links of one mount have one relative pose.
struct RigLink {
  uint32_t photo;
  uint32_t reference;
  uint32_t mount;
};

struct SparseModel {
  std::vector<Lens> lenses;
  std::vector<Shot> shots;
  std::vector<SparsePoint> points;
  bool isConverged = true;     // whether the last bundle adjustment of it, if any, reached a minimum
  std::vector<RigLink> rig{};  // which bundle adjustment keeps rigid. It is not stored

  [[nodiscard]] const Intrinsics& intrinsicsOf(size_t photo) const { return lenses[shots[photo].lens].intrinsics; }
  [[nodiscard]] bool isRegistered(size_t photo) const { return shots[photo].pose.has_value(); }
  // For a registered photo.
  [[nodiscard]] Camera camera(size_t photo) const { return {intrinsicsOf(photo), shots[photo].pose.value()}; }

  [[nodiscard]] std::vector<uint32_t> registeredPhotos() const;
  [[nodiscard]] std::vector<int> observationsPerPhoto() const;
  // The median from a point to the first camera that sees it. There must be points.
  [[nodiscard]] double usualDistance() const;

  // In pixels; infinite where the lens cannot see.
  [[nodiscard]] double reprojectionError(const Vec3d& position, const Observation& observation) const;
  [[nodiscard]] double meanReprojectionError(const SparsePoint& point) const;
  [[nodiscard]] double meanReprojectionError() const;
};

}  // namespace resurface
