#include "gpu/primitives/bit_packing.h"

#include "tests/support.h"

namespace resurface {
namespace {

DEVICE_SUITE(BitPacking);

// Columns of noise, of a slow walk with holes, of walks in each byte, and of one value.
std::vector<uint32_t> wordsOfEveryKind(uint32_t items, uint32_t width) {
  Random random(items, width);
  std::vector<uint32_t> words;
  uint32_t walk = 0xffffff00;
  for (uint32_t i = 0; i < items * width; ++i) {
    walk += random.below(41) - 20;
    const std::array kinds{random.bits(), random.below(9) == 0 ? 0 : walk, (random.bits() & 0x03030303U) + 0x7e00fd7eU,
                           0x80000000U};
    words.push_back(kinds.at((i % width + i / 700) % kinds.size()));
  }
  return words;
}

TEST_P(BitPacking, GivesEveryWordBackAndTheSameBytesOnEachDevice) {
  for (const uint32_t items : {1, 31, 256, 257, 5000}) {
    for (const uint32_t width : {1, 3, 9}) {
      const std::vector<uint32_t> words = wordsOfEveryKind(items, width);
      const Buffer<uint32_t> packed = gpu::packBits(device(), upload(device(), words).data(), items, width);
      ASSERT_EQ(packed.download(), gpu::packBits(Device::Cpu, words.data(), items, width).download());
      auto back = Buffer<uint32_t>::zeros(device(), words.size());
      ASSERT_TRUE(gpu::unpackBits(packed, back.data(), items, width));
      ASSERT_EQ(back.download(), words);
      EXPECT_FALSE(gpu::unpackBits(packed.slice(0, packed.size() - 1), back.data(), items, width));
    }
  }
}

TEST_P(BitPacking, KeepsOnlyTheBitsThatChange) {
  constexpr uint32_t kItems = 2560;
  std::vector<uint32_t> words;
  for (uint32_t i = 0; i < kItems; ++i) words.push_back(0x40000000 + (i % 2 << 12U));
  // Steps of +1 and -1 are 01 and 11 in base -2: two planes to 32 words, and a header of ten words to 256.
  EXPECT_EQ(gpu::packBits(device(), upload(device(), words).data(), kItems, 1).size(), 2 * kItems / 32 + 10 * 10);
}

}  // namespace
}  // namespace resurface
