#include "gpu/primitives/bit_packing.h"

#include "gpu/primitives/bit_packing_math.h"
#include "gpu/primitives/primitives.h"

namespace resurface::gpu {
namespace {

using kernels::RunHeader;
constexpr size_t kHeaderWords = sizeof(RunHeader) / sizeof(uint32_t);

Buffer<uint32_t> lengthsOf(Device device, const RunHeader* headers, uint32_t count) {
  Buffer<uint32_t> lengths(device, count);
  forEach(device, count, kernels::MeasureRuns{headers, lengths.data()});
  return lengths;
}

}  // namespace

Buffer<uint32_t> packBits(Device device, const uint32_t* words, uint32_t items, uint32_t width) {
  const kernels::PackedRuns<const uint32_t> runs{words, items, width};
  Buffer<RunHeader> headers(device, runs.count());
  forEach(device, runs.count(), kernels::PlanRuns{runs, headers.data()});
  Buffer<uint32_t> starts = lengthsOf(device, headers.data(), runs.count());
  Buffer<uint32_t> packed(device, kHeaderWords * runs.count() + exclusiveSum(starts));
  copyBytes(device, packed.data(), headers.data(), headers.bytes());
  forEach(device, runs.count(),
          kernels::PackRuns{runs, headers.data(), starts.data(), packed.data() + kHeaderWords * runs.count()});
  return packed;
}

bool unpackBits(const Buffer<uint32_t>& packed, uint32_t* words, uint32_t items, uint32_t width) {
  const kernels::PackedRuns<uint32_t> runs{words, items, width};
  const size_t headerWords = kHeaderWords * runs.count();
  if (packed.size() < headerWords) return false;
  const auto* headers = reinterpret_cast<const RunHeader*>(packed.data());
  Buffer<uint32_t> starts = lengthsOf(packed.device(), headers, runs.count());
  if (packed.size() != headerWords + exclusiveSum(starts)) return false;
  forEach(packed.device(), runs.count(),
          kernels::UnpackRuns{runs, headers, starts.data(), packed.data() + headerWords});
  return true;
}

}  // namespace resurface::gpu
