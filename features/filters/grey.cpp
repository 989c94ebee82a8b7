#include "features/filters/grey.h"

#include "features/filters/grey_math.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

template <class Kernel, class Result = uint8_t, class Pixel>
Image<Result> produce(const Image<Pixel>& input, int width, int height) {
  Image<Result> output(input.device(), width, height);
  gpu::forEachPixel(input.device(), width, height, Kernel{input.view(), output.view()});
  return output;
}

}  // namespace

Image<uint8_t> toGrey(const Image<Rgb>& photo) { return produce<kernels::ToGrey>(photo, photo.width, photo.height); }

Image<float> toFloats(const Image<uint8_t>& grey) {
  return produce<kernels::ToFloats, float>(grey, grey.width, grey.height);
}

Image<uint8_t> toBytes(const Image<float>& grey) { return produce<kernels::ToBytes>(grey, grey.width, grey.height); }

Image<uint8_t> halve(const Image<uint8_t>& grey) {
  return produce<kernels::Halve>(grey, grey.width / 2, grey.height / 2);
}

Image<uint8_t> enlargeTwice(const Image<uint8_t>& grey) {
  return produce<kernels::EnlargeTwice>(grey, grey.width * 2, grey.height * 2);
}

}  // namespace resurface
