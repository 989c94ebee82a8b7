// Visibility for texturing: which photos see each face and how well, by a z-buffer per photo.
#pragma once

#include "densify/texture/raster.h"
#include "densify/texture/texture_view.h"

namespace resurface {

struct PointInView {
  uint32_t view;
  Vec3f point;
};

// Returns each point's colour in its view, times the view's gain. Each photo is read once.
std::vector<Vec3f> coloursOf(std::span<const PointInView> points, std::span<const TextureView> views);

// One observation of a face in one view.
struct FaceObservation {
  uint32_t view;
  float area;    // in the photo's pixels
  float doubt;   // of occlusion: from 0 for a clear view to 1 for one that is much hidden
  Vec3f colour;  // the mean, without the gain
};

// Each face's best few observations, with the largest and clearest first.
class FaceObservations {
 public:
  // On the host. `firsts` has an index per face, and one more.
  FaceObservations(Buffer<uint32_t> firsts, Buffer<FaceObservation> all)
      : firsts_(std::move(firsts)), all_(std::move(all)) {}
  // From a list per face.
  FaceObservations(const std::vector<std::vector<FaceObservation>>& lists);

  [[nodiscard]] size_t size() const { return firsts_.size() - 1; }
  // Where a face's lie among those of all.
  [[nodiscard]] uint32_t firstOf(size_t face) const { return firsts_.data()[face]; }
  std::span<const FaceObservation> operator[](size_t face) const {
    return {all_.data() + firstOf(face), all_.data() + firstOf(face + 1)};
  }

 private:
  Buffer<uint32_t> firsts_;
  Buffer<FaceObservation> all_;
};

FaceObservations findFaceObservations(const HostMesh& mesh, std::span<const TextureView> views,
                                      Device device = Device::Cpu);

}  // namespace resurface
