#include <array>
#include <memory>

#include "features/filters/blur.h"
#include "gpu/launch/check.cuh"
#include "gpu/launch/runtime.h"
#include "tools/bench/blur_variants.h"

namespace resurface::bench {
namespace {

using gpu::cuda::check;

constexpr int kLargestRadius = 20;
constexpr int kBlockWidth = 32;
constexpr int kBlockHeight = 8;

__constant__ float constantWeights[(2 * kLargestRadius + 1) * (2 * kLargestRadius + 1)];

// Constant also takes the image from shared memory.
template <BlurVariant Variant>
__global__ void convolve(ImageView<const float> input, cudaTextureObject_t texture, const float* weights, int radius,
                         ImageView<float> output) {
  extern __shared__ float tile[];
  constexpr bool kTiled = Variant == BlurVariant::Shared || Variant == BlurVariant::Constant;
  const int left = blockIdx.x * kBlockWidth;
  const int top = blockIdx.y * kBlockHeight;
  const int tileWidth = kBlockWidth + 2 * radius;
  if constexpr (kTiled) {
    for (int i = threadIdx.y * kBlockWidth + threadIdx.x; i < tileWidth * (kBlockHeight + 2 * radius);
         i += kBlockWidth * kBlockHeight) {
      tile[i] = input.clamped(left - radius + i % tileWidth, top - radius + i / tileWidth);
    }
    __syncthreads();
  }
  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (x >= output.width || y >= output.height) return;
  float sum = 0;
  for (int j = 0, k = 0; j <= 2 * radius; ++j) {
    for (int i = 0; i <= 2 * radius; ++i, ++k) {
      float value;
      if constexpr (kTiled) {
        value = tile[(threadIdx.y + j) * tileWidth + threadIdx.x + i];
      } else if constexpr (Variant == BlurVariant::Texture) {
        value = tex2D<float>(texture, x + i - radius + 0.5F, y + j - radius + 0.5F);
      } else {
        value = input.clamped(x + i - radius, y + j - radius);
      }
      sum = fmaf(value, Variant == BlurVariant::Constant ? constantWeights[k] : weights[k], sum);
    }
  }
  output(x, y) = sum;
}

struct Resources {
  Buffer<float> weights;
  cudaTextureObject_t texture = 0;

  ~Resources() { cudaDestroyTextureObject(texture); }
};

cudaTextureObject_t clampedTextureOf(const Image<float>& image) {
  cudaResourceDesc memory{};
  memory.resType = cudaResourceTypePitch2D;
  memory.res.pitch2D = {const_cast<float*>(image.pixels.data()), cudaCreateChannelDesc<float>(),
                        static_cast<size_t>(image.width), static_cast<size_t>(image.height),
                        image.width * sizeof(float)};
  cudaTextureDesc reading{};
  reading.addressMode[0] = reading.addressMode[1] = cudaAddressModeClamp;
  cudaTextureObject_t texture = 0;
  check(cudaCreateTextureObject(&texture, &memory, &reading, nullptr));
  return texture;
}

}  // namespace

std::function<void()> prepareBlurVariant(BlurVariant variant, const Image<float>& input, Image<float>& output,
                                         double sigma) {
  const std::vector<float> line = gaussianWeights(sigma);
  const int radius = static_cast<int>(line.size()) - 1;
  std::vector<float> weights;
  for (int j = -radius; j <= radius; ++j) {
    for (int i = -radius; i <= radius; ++i) weights.push_back(line[magnitude(i)] * line[magnitude(j)]);
  }
  check(cudaMemcpyToSymbolAsync(constantWeights, weights.data(), weights.size() * sizeof(float), 0,
                                cudaMemcpyHostToDevice, gpu::cuda::stream()));
  auto resources = std::make_shared<Resources>();
  resources->weights = upload(Device::Cuda, weights);
  resources->texture = clampedTextureOf(input);
  const std::array kernels{convolve<BlurVariant::Global>, convolve<BlurVariant::Shared>, convolve<BlurVariant::Texture>,
                           convolve<BlurVariant::Constant>};
  return [=, kernel = kernels[static_cast<int>(variant)], from = input.view(), to = output.view()] {
    const dim3 grid((to.width + kBlockWidth - 1) / kBlockWidth, (to.height + kBlockHeight - 1) / kBlockHeight);
    const size_t tileBytes = sizeof(float) * (kBlockWidth + 2 * radius) * (kBlockHeight + 2 * radius);
    kernel<<<grid, dim3(kBlockWidth, kBlockHeight), tileBytes, gpu::cuda::stream()>>>(
        from, resources->texture, resources->weights.data(), radius, to);
    check(cudaGetLastError());
  };
}

}  // namespace resurface::bench
