#include <latch>
#include <numeric>
#include <thread>

#include "gpu/launch/tasks.h"
#include "gpu/launch/thread_lease.h"
#include "gpu/primitives/primitives.h"
#include "tests/support.h"

namespace resurface {
namespace {

TEST(Arithmetic, AgreesWithLibm) {
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    const double x = random.uniform(-20, 20);
    const double y = random.uniform(-20, 20);
    ASSERT_NEAR(angleOf(y, x), std::atan2(y, x), 1e-15);
    ASSERT_NEAR(angleOf(static_cast<float>(y), static_cast<float>(x)), std::atan2(y, x), 1e-6);
    ASSERT_NEAR(sineCosine(x).sine, std::sin(x), 1e-14);
    ASSERT_NEAR(sineCosine(x).cosine, std::cos(x), 1e-14);
    ASSERT_NEAR(exponential(x) / std::exp(x), 1, 1e-14);
    ASSERT_NEAR(logarithm(std::exp(x)), x, 1e-14);
    ASSERT_NEAR(decay(static_cast<float>(magnitude(x))), std::exp(-magnitude(x)), 1e-5);
  }
}

TEST(Arithmetic, ClampingRemovesNaN) { EXPECT_EQ(clampTo(std::nanf(""), 2.0F, 5.0F), 2.0F); }

std::atomic<int> handlesCreated = 0;
int createHandle() { return handlesCreated++; }

TEST(ThreadLease, ThreadsAtOnceHaveTheirOwnHandlesAndLaterOnesInheritThem) {
  using Lease = gpu::ThreadLease<int, createHandle>;
  for (int round = 0; round < 20; ++round) {
    std::array<int, 5> handles{};
    std::latch allHaveOne(handles.size());
    std::vector<std::jthread> threads;
    threads.reserve(handles.size());
    for (int& handle : handles) {
      threads.emplace_back([&] {
        handle = Lease::get();
        allHaveOne.arrive_and_wait();
        EXPECT_EQ(Lease::get(), handle);
      });
    }
    threads.clear();
    EXPECT_THAT(handles, testing::UnorderedElementsAre(0, 1, 2, 3, 4));
  }
  EXPECT_EQ(handlesCreated, 5);
}

DEVICE_SUITE(Primitives);

TEST_P(Primitives, SortIsStableAndUniqueIsDistinct) {
  for (const size_t count : {0, 1, 1000, 300000}) {
    Random random(count);
    std::vector<uint64_t> keys(count);
    for (uint64_t& key : keys) key = static_cast<uint64_t>(random.below(5000)) * 0x0101010101010101ULL;
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t i) { return keys[i]; });
    Buffer<uint64_t> sorted = upload(device(), keys);
    EXPECT_EQ(gpu::sortWithOrder(sorted).download(), order);

    const std::vector<uint64_t> distinct = gpu::sortedUnique(upload(device(), keys)).download();
    std::ranges::sort(keys);
    EXPECT_EQ(sorted.download(), keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    EXPECT_EQ(distinct, keys);
  }
}

TEST_P(Primitives, SumsAndCompacts) {
  Buffer<uint32_t> values = upload<uint32_t>(device(), {3, 0, 4, 1});
  EXPECT_EQ(gpu::exclusiveSum(values), 8U);
  EXPECT_THAT(values.download(), ElementsAre(0, 3, 3, 7));
  EXPECT_THAT(gpu::indicesOf(upload<uint32_t>(device(), {0, 1, 1, 0, 1})).download(), ElementsAre(1, 2, 4));
}

TEST(Search, FromAnyGuessFindsTheLowerBound) {
  Random random(2);
  std::vector<uint64_t> keys(3000);
  for (uint64_t& key : keys) key = random.below(1000) + 1;
  std::ranges::sort(keys);
  for (int i = 0; i < 5000; ++i) {
    const uint64_t key = random.below(1003);
    ASSERT_EQ(gpu::lowerBoundNear(keys.data(), keys.size(), random.below(keys.size() + 1), key),
              std::ranges::lower_bound(keys, key) - keys.begin());
  }
}

TEST(Tasks, CarryOutTheFirstError) {
  const auto task = [](size_t i) {
    if (i % 10 == 7) throw Error(Error::Kind::BadInput, std::to_string(i));
  };
  EXPECT_EQ(errorOf(Error::Kind::BadInput, [&] { gpu::forEachTask(100, task); }), "7");
}

}  // namespace
}  // namespace resurface
