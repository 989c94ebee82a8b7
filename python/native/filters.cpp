#include "resurface/filters.h"

#include "python/native/bindings.h"

namespace resurface::python {
namespace {

using Channels = std::vector<Array<float>>;

std::vector<Image<float>> imagesOf(Device device, const Channels& channels) {
  std::vector<Image<float>> images;
  for (const Array<float>& channel : channels) images.push_back(imageOf<float>(device, channel));
  return images;
}

Array<float> blurred(const Job& job, const Array<float>& image, double sigma) {
  return adoptImage(
      job.onDevice([&](Device device) { return movedTo(Device::Cpu, blur(imageOf<float>(device, image), sigma)); }));
}

py::tuple tensorOf(const Job& job, const Channels& channels, double sigma) {
  auto [xx, xy, yy] = job.onDevice([&](Device device) {
    StructureTensor tensor = structureTensor(imagesOf(device, channels), sigma);
    for (Image<float>* entry : {&tensor.xx, &tensor.xy, &tensor.yy}) *entry = movedTo(Device::Cpu, std::move(*entry));
    return tensor;
  });
  return py::make_tuple(adoptImage(std::move(xx)), adoptImage(std::move(xy)), adoptImage(std::move(yy)));
}

Array<float> harrisOf(const Job& job, const Channels& channels, double sigma, double kappa) {
  return adoptImage(job.onDevice([&](Device device) {
    return movedTo(Device::Cpu, harrisResponse(imagesOf(device, channels), {sigma, kappa}));
  }));
}

Array<int> peakPixelsOf(const Job& job, const Array<float>& image, float threshold) {
  return adopt<int>(job.onDevice([&](Device device) {
    std::vector<Vec2<int>> pixels;
    for (const Peak& peak : peaksOf(imageOf<float>(device, image), threshold)) pixels.push_back(peak.pixel);
    return pixels;
  }));
}

Array<uint8_t> edgesOf(const Job& job, const Array<uint8_t>& photo, double low, double high,
                       std::optional<double> sigma) {
  return adoptImage(job.onDevice([&](Device device) {
    return movedTo(Device::Cpu, cannyEdges(toGrey(imageOf<Rgb>(device, photo)), {low, high, sigma}));
  }));
}

}  // namespace

void bindFilters(py::module_& module) {
  module.def("blur", blurred, "job"_a, "image"_a, "sigma"_a);
  module.def("structure_tensor", tensorOf, "job"_a, "channels"_a, "sigma"_a);
  module.def("harris", harrisOf, "job"_a, "channels"_a, "sigma"_a, "kappa"_a);
  module.def("peaks", peakPixelsOf, "job"_a, "image"_a, "threshold"_a);
  module.def("canny", edgesOf, "job"_a, "photo"_a, "low"_a, "high"_a, "sigma"_a);
}

}  // namespace resurface::python
