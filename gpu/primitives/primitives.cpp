#include "gpu/primitives/primitives.h"

#include <array>
#include <numeric>

#include "gpu/launch/runtime.h"

namespace resurface::gpu {
namespace {

// Six passes cover 64 bits. Wider digits need fewer passes, but their histograms outgrow the fastest cache.
constexpr int kDigitBits = 11;
constexpr size_t kDigitValues = size_t{1} << kDigitBits;
// Keys per parallel range. Each range has a histogram that is summed serially, so it must hold far more keys than that.
constexpr size_t kSortGrain = size_t{1} << 17;

// Least-significant-digit radix sort. `values` may be empty.
void sortOnCpu(Buffer<uint64_t>& keys, Buffer<uint32_t>& values) {
  const size_t count = keys.size();
  uint64_t varyingBits = 0;
  for (size_t i = 1; i < count; ++i) varyingBits |= keys.data()[i] ^ keys.data()[0];
  Buffer<uint64_t> movedKeys(Device::Cpu, count);
  Buffer<uint32_t> movedValues(Device::Cpu, values.size());
  std::vector<std::array<uint32_t, kDigitValues>> slots((count + kSortGrain - 1) / kSortGrain);
  for (int shift = 0; shift < 64; shift += kDigitBits) {
    if ((varyingBits >> shift) % kDigitValues == 0) continue;
    const auto digitAt = [&](size_t i) { return (keys.data()[i] >> shift) % kDigitValues; };
    detail::forEachRange(count, kSortGrain, [&](size_t begin, size_t end) {
      auto& histogram = slots[begin / kSortGrain];
      histogram.fill(0);
      for (size_t i = begin; i < end; ++i) ++histogram[digitAt(i)];
    });
    uint32_t next = 0;
    for (size_t digit = 0; digit < kDigitValues; ++digit) {
      for (auto& range : slots) next += std::exchange(range[digit], next);
    }
    detail::forEachRange(count, kSortGrain, [&](size_t begin, size_t end) {
      auto& slotOf = slots[begin / kSortGrain];
      for (size_t i = begin; i < end; ++i) {
        const uint32_t slot = slotOf[digitAt(i)]++;
        movedKeys.data()[slot] = keys.data()[i];
        if (!values.empty()) movedValues.data()[slot] = values.data()[i];
      }
    });
    std::swap(keys, movedKeys);
    std::swap(values, movedValues);
  }
}

void sortPairs(Buffer<uint64_t>& keys, Buffer<uint32_t>& values) {
  if (keys.empty()) return;
  if constexpr (kHasCuda) {
    if (keys.device() == Device::Cuda) return cuda::sort(keys.data(), values.data(), keys.size());
  }
  sortOnCpu(keys, values);
}

void exclusiveSumInPlace(Buffer<uint32_t>& values) {
  if constexpr (kHasCuda) {
    if (values.device() == Device::Cuda) return cuda::exclusiveSum(values.data(), values.size());
  }
  std::exclusive_scan(values.data(), values.data() + values.size(), values.data(), uint32_t{0});
}

}  // namespace

void sort(Buffer<uint64_t>& keys) {
  Buffer<uint32_t> none;
  sortPairs(keys, none);
}

Buffer<uint32_t> sortWithOrder(Buffer<uint64_t>& keys) {
  Buffer<uint32_t> order(keys.device(), keys.size());
  forEach(keys.device(), keys.size(), WriteIndex{order.data()});
  sortPairs(keys, order);
  return order;
}

uint32_t exclusiveSum(Buffer<uint32_t>& values) {
  if (values.empty()) return 0;
  const uint32_t last = values.read(values.size() - 1);
  exclusiveSumInPlace(values);
  return values.read(values.size() - 1) + last;
}

Buffer<uint32_t> indicesOf(Buffer<uint32_t> flags) {
  const uint32_t total = exclusiveSum(flags);
  Buffer<uint32_t> indices(flags.device(), total);
  forEach(flags.device(), flags.size(),
          ListFlagged{flags.data(), static_cast<uint32_t>(flags.size()), total, indices.data()});
  return indices;
}

Buffer<uint32_t> startsOfRuns(const Buffer<uint64_t>& keys) {
  Buffer<uint32_t> flags(keys.device(), keys.size());
  forEach(keys.device(), keys.size(), FlagFirstOfRun{keys.data(), flags.data()});
  return indicesOf(std::move(flags));
}

Buffer<uint64_t> sortedUnique(Buffer<uint64_t> keys) {
  sort(keys);
  return gather(keys, startsOfRuns(keys));
}

}  // namespace resurface::gpu
