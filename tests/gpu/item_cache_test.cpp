#include <atomic>
#include <deque>
#include <map>

#include "gpu/cache/steps.h"
#include "tests/support.h"

namespace resurface {
namespace {

using Values = Buffer<uint32_t>;
constexpr size_t kItems = 24;
constexpr size_t kLength = 500;

struct Disk {
  std::mutex mutex;
  std::map<size_t, std::vector<uint32_t>> files;
};

class DiskKeeper : public BackingStore {
 public:
  DiskKeeper(Disk& disk, Device device, bool isPrompt) : disk_(disk), device_(device), isPrompt_(isPrompt) {}

  [[nodiscard]] bool has(size_t item) const override {
    const std::scoped_lock lock(disk_.mutex);
    return disk_.files.contains(item);
  }
  [[nodiscard]] Held<void> read(size_t item) const override {
    const std::scoped_lock lock(disk_.mutex);
    return disk_.files.contains(item) ? std::make_shared<Values>(upload(device_, disk_.files[item])) : nullptr;
  }
  void write(size_t item, const void* value) const override {
    const std::scoped_lock lock(disk_.mutex);
    disk_.files[item] = static_cast<const Values*>(value)->download();
  }
  void remove(size_t item) const override {
    const std::scoped_lock lock(disk_.mutex);
    disk_.files.erase(item);
  }
  [[nodiscard]] bool isPrompt() const override { return isPrompt_; }

 private:
  Disk& disk_;
  Device device_;
  bool isPrompt_;
};

// Pascal's triangle round a ring: each row adds up two neighbours of the one before.
struct Rows {
  static constexpr size_t kCount = 6;

  std::deque<ItemCache<Values>> caches;
  std::vector<Step> steps;
  std::atomic<size_t> made = 0;

  Rows(Device device, std::array<Disk, kCount>& disks, bool isPrompt, int threadsEach = 1) {
    for (size_t row = 0; row < kCount; ++row) {
      caches.emplace_back("row", device, kItems, [this, device, row](size_t i) {
        ++made;
        if (row == 0) return upload(device, std::vector<uint32_t>(kLength, i == 0 ? 1 : 0));
        const ItemCache<Values>& above = caches[row - 1];
        return upload(device, std::vector(kLength, above[i]->read(7) + above[(i + kItems - 1) % kItems]->read(9)));
      });
      caches.back().keepWith(std::make_unique<DiskKeeper>(disks.at(row), device, isPrompt));
      steps.push_back({"row", {&caches.back()}, {}, 0, device, threadsEach});
      if (row > 0) steps.back().spends = {&caches[row - 1]};
    }
  }

  [[nodiscard]] std::vector<uint32_t> last() const {
    std::vector<uint32_t> values(7);
    for (size_t i = 0; i < values.size(); ++i) values[i] = caches.back()[i]->read(kLength - 1);
    return values;
  }
};

const std::vector<uint32_t> kBinomials{1, 5, 10, 10, 5, 1, 0};

DEVICE_SUITE(ItemCaches);

TEST_P(ItemCaches, MakeEachValueOnceWhateverTheCacheAndTheThreads) {
  const int threads = gpu::threadCount();
  for (uint32_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    limitCacheBytes(device(), random.below(40) * kLength * sizeof(uint32_t));
    gpu::setThreadCount(1 + static_cast<int>(random.below(8)));
    std::array<Disk, Rows::kCount> disks;
    Rows rows(device(), disks, seed % 2 == 0, 1 + static_cast<int>(random.below(3)));
    runSteps(rows.steps);
    EXPECT_EQ(rows.last(), kBinomials);
    EXPECT_EQ(rows.made, Rows::kCount * kItems);
    EXPECT_TRUE(disks[Rows::kCount - 2].files.empty());
  }
  limitCacheBytes(device(), SIZE_MAX);
  gpu::setThreadCount(threads);
}

TEST_P(ItemCaches, HoldNoMoreThanTheLimit) {
  limitCacheBytes(device(), 3 * kLength * sizeof(uint32_t));
  std::array<Disk, Rows::kCount> disks;
  const Rows rows(device(), disks, false);
  const Held<Values> first = rows.caches[0][0];
  for (size_t i = 0; i < kItems; ++i) static_cast<void>(rows.caches[0][i]);
  EXPECT_EQ(disks[0].files.size(), kItems - 3);
  EXPECT_FALSE(disks[0].files.contains(0));
  limitCacheBytes(device(), SIZE_MAX);
}

TEST_P(ItemCaches, GoOnFromWhatIsKeptAndMendWhatIsLost) {
  std::array<Disk, Rows::kCount> disks;
  runSteps(std::span<const Step>(Rows(device(), disks, true).steps).first(4));
  Rows resumed(device(), disks, true);
  EXPECT_EQ(runSteps(resumed.steps), 4 * kItems);
  EXPECT_EQ(resumed.made, 2 * kItems);
  disks.back().files.erase(2);
  Rows mended(device(), disks, true);
  EXPECT_EQ(mended.last(), kBinomials);
  EXPECT_EQ(mended.made, 1 + 2 + 3 + 4 + 5 + 6);
}

TEST_P(ItemCaches, SharesOfAStepMakeAllOfIt) {
  std::array<Disk, Rows::kCount> disks;
  size_t made = 0;
  for (size_t task = 0; task < Rows::kCount * 5; ++task) {
    const Rows rows(device(), disks, true);
    runShareOfStep(rows.steps, task / 5, task % 5, 5, {});
    made += rows.made;
  }
  EXPECT_EQ(made, Rows::kCount * kItems);
  EXPECT_EQ(Rows(device(), disks, true).last(), kBinomials);
}

}  // namespace
}  // namespace resurface
