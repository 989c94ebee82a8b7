#include "densify/texture/sightings.h"

#include <mutex>

#include "densify/depth/resample.h"
#include "densify/texture/sightings_math.h"
#include "gpu/cache/steps.h"
#include "gpu/primitives/primitives.h"

namespace resurface {
namespace {

constexpr int kDepthBufferSide = 1600;  // a smaller buffer misses thin occluders; a larger one takes longer to draw

Buffer<FaceObservation> observeFaces(const Mesh& mesh, const TextureView& view, uint32_t index) {
  const Device device = mesh.faces.device();
  const Pinhole camera = Pinhole::of({denseIntrinsics(view.camera.intrinsics, kDepthBufferSide), view.camera.pose});
  Buffer<Vec3f> projected(device, mesh.vertices.size());
  gpu::forEach(device, projected.size(), kernels::ProjectVertices{mesh.vertices.data(), camera, projected.data()});
  Image<int32_t> zBuffer(device, camera.width, camera.height);
  zBuffer.pixels.fillBytes(0);
  const kernels::DrawFaces drawing{mesh.faces.data(), projected.data(), zBuffer.view()};
  if (device == Device::Cpu) {
    // On one thread, which spares the atomic operations. The others draw other views.
    gpu::detail::runLoop([drawing, count = mesh.faces.size()] {
      for (uint32_t face = 0; face < count; ++face)
        drawing.draw(face, [](int32_t* nearest, int32_t value) { *nearest = greater(*nearest, value); });
    });
  } else {
    gpu::forEach(device, mesh.faces.size(), drawing);
  }
  const ViewOnDevice photo(device, view);
  Buffer<FaceObservation> found(device, mesh.faces.size());
  gpu::forEach(device, found.size(),
               kernels::ObserveFaces{mesh.vertices.data(), mesh.faces.data(), projected.data(), zBuffer.constView(),
                                     camera.fx, photo.forKernel(), index, found.data()});
  return found;
}

}  // namespace

std::vector<Vec3f> coloursOf(std::span<const PointInView> points, std::span<const TextureView> views) {
  std::vector<std::vector<uint32_t>> inViews(views.size());
  for (uint32_t i = 0; i < points.size(); ++i) inViews[points[i].view].push_back(i);
  std::vector<Vec3f> colours(points.size());
  gpu::forEachTask(views.size(), [&](size_t index) {
    if (inViews[index].empty()) return;
    const TextureView& view = views[index];
    const HeldPhoto photo = view.photo();
    for (const uint32_t i : inViews[index])
      colours[i] = view.levelled(sampleColour(photo.pixels->view(), view.pixelOf(points[i].point)));
  });
  return colours;
}

FaceObservations::FaceObservations(const std::vector<std::vector<FaceObservation>>& lists) {
  std::vector<uint32_t> firsts{0};
  for (const std::vector<FaceObservation>& list : lists) firsts.push_back(firsts.back() + list.size());
  firsts_ = upload(Device::Cpu, firsts);
  all_ = upload(Device::Cpu, gpu::joined(lists));
}

FaceObservations findFaceObservations(const HostMesh& mesh, std::span<const TextureView> views, Device device) {
  const size_t faces = mesh.faces.size();
  const Mesh onDevice{upload(device, mesh.vertices), upload(device, mesh.faces)};
  Buffer<FaceObservation> best(device, faces * kernels::kMaxObservations);
  auto counts = Buffer<uint32_t>::zeros(device, faces + 1);
  // One view at a time may change a stripe of the lists.
  std::vector<std::mutex> stripes(device == Device::Cpu ? 32 : 1);
  const size_t bytesEach = ViewOnDevice::maxBytes(views) + sizeof(float) * square(kDepthBufferSide) +
                           sizeof(Vec3f) * mesh.vertices.size() + sizeof(FaceObservation) * faces;
  forEachThatFits(device, bytesEach, views.size(), [&](size_t view) {
    const Buffer<FaceObservation> found = observeFaces(onDevice, views[view], view);
    gpu::synchronize();
    for (size_t stripe = 0; stripe < stripes.size(); ++stripe) {
      const size_t first = faces * stripe / stripes.size();
      const std::scoped_lock lock(stripes[stripe]);
      gpu::forEach(device, faces * (stripe + 1) / stripes.size() - first,
                   kernels::KeepBestObservations{found.data() + first, best.data() + first * kernels::kMaxObservations,
                                                 counts.data() + first});
      gpu::synchronize();
    }
  });
  Buffer<FaceObservation> packed(device, gpu::exclusiveSum(counts));
  gpu::forEach(device, faces, kernels::PackObservations{best.data(), counts.data(), packed.data()});
  return {movedTo(Device::Cpu, std::move(counts)), movedTo(Device::Cpu, std::move(packed))};
}

}  // namespace resurface
