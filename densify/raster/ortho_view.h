// One photo as a source for an orthophoto: where it shows a point of the surface, and whether anything hides it.
#pragma once

#include "densify/raster/surface_model.h"
#include "densify/texture/sightings.h"

namespace resurface {

struct OrthoView {
  uint32_t photo;
  TextureView source;  // its gain is not used
  Pinhole pinhole;     // of the z-buffer. A wide lens gives several views, which differ only in this

  // Whether the point lies in the z-buffer's frame, beyond which a lens model may fold back.
  [[nodiscard]] bool faces(const Vec3f& point) const;
};

// `warps` holds one per photo, or none. The photos must outlive the views.
std::vector<OrthoView> orthoViewsOf(const SparseModel& model, const Photos& photos, std::span<const PhotoWarp> warps);

// A photo, averaged over squares of `factor` pixels so that sampling it that far apart does not alias.
class ShrunkPhoto {
 public:
  ShrunkPhoto(Held<Image<Rgb>> photo, int factor);

  // At a position in the full photo.
  [[nodiscard]] Vec3f colourAt(const Vec2f& pixel) const {
    return sampleColour(pixels_->view(), (pixel + Vec2f{0.5F, 0.5F}) * perFactor_ - Vec2f{0.5F, 0.5F});
  }
  [[nodiscard]] const Held<Image<Rgb>>& pixels() const { return pixels_; }

 private:
  Held<Image<Rgb>> pixels_;
  float perFactor_;
};

// From the best to the worst.
enum class Visibility { Clear, BesideOutline, Hidden, OutOfFrame };

struct Glimpse {
  Visibility visibility = Visibility::OutOfFrame;
  Vec2f pixel{};
};

struct LoadedView {
  const OrthoView* view;
  ShrunkPhoto photo;
  int shrinking;
  Held<PhotoMask> mask;
  Image<float> inverseDepths;

  // `pixel` is the orthophoto's.
  static LoadedView of(const OrthoView& view, const SurfaceModel& surface, double pixel);

  // For a point in the model's frame. What a mask leaves out is out of the frame.
  [[nodiscard]] Glimpse look(const Vec3f& point) const;
};

inline size_t weightOf(const LoadedView& loaded) {
  return loaded.photo.pixels()->pixels.bytes() + loaded.mask->pixels.bytes() + loaded.inverseDepths.pixels.bytes();
}

}  // namespace resurface
