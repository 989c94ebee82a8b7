// LO-RANSAC (Chum, Matas and Kittler 2003) with the MSAC cost, sum min(error^2, threshold^2) (Torr and Zisserman 2000).
// Each minimal sample that is the best so far is refined on its inliers, and one that clearly is not gets only a few
// data (Capel, "An Effective Bail-out Test for RANSAC Consensus Scoring", 2005).
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "gpu/base/arithmetic.h"
#include "gpu/launch/launch.h"

namespace resurface {

struct RansacOptions {
  double threshold = 1;   // the largest error of an inlier
  int leastTrials = 30;   // a sample of inliers alone may still be noisy or degenerate
  int mostTrials = 4000;  // bounds the time spent on data that have no model
  uint32_t seed = 0;
};

template <class Model>
struct RansacResult {
  Model model;
  std::vector<uint32_t> inliers;
};

// A Problem has the types Datum and Model, kSampleSize, and three functions:
//   solve(span<Datum>) -> vector<Model>,  refine(Model, span<Datum>) -> Model,  squaredError(Model, Datum).
template <class Problem>
class Ransac {
 public:
  using Datum = typename Problem::Datum;
  using Model = typename Problem::Model;

  Ransac(std::span<const Datum> data, const RansacOptions& options)
      : data_(data),
        shuffled_(data.begin(), data.end()),
        options_(options),
        squaredThreshold_(square(options.threshold)) {
    Random random(~options.seed);
    for (size_t i = shuffled_.size(); i > 1; --i) std::swap(shuffled_[i - 1], shuffled_[random.below(i)]);
  }

  std::optional<RansacResult<Model>> run() {
    if (data_.size() < Problem::kSampleSize) return std::nullopt;
    double needed = options_.mostTrials;
    double bestSampleCost = std::numeric_limits<double>::infinity();
    for (int trial = 0; trial < needed; ++trial) {
      for (const Model& model : Problem::solve(drawSample(trial))) {
        const double cost = costOf(model, bestSampleCost);
        if (!(cost < bestSampleCost)) continue;
        bestSampleCost = cost;
        optimiseLocally(model, cost);
        needed = trialsNeeded();
      }
    }
    return best_;
  }

  [[nodiscard]] std::vector<uint32_t> inliersOf(const Model& model) const {
    std::vector<double> errors(data_.size());
    writeErrors(model, data_, errors.data());
    std::vector<uint32_t> inliers(data_.size());
    size_t count = 0;
    for (uint32_t i = 0; i < data_.size(); ++i) {
      inliers[count] = i;
      count += errors[i] < squaredThreshold_ ? 1 : 0;
    }
    inliers.resize(count);
    return inliers;
  }

 private:
  // A loop of its own, without a sum, so that it vectorises.
  static void writeErrors(const Model& model, std::span<const Datum> data, double* errors) {
    gpu::detail::runLoop([model, data, errors] {
      for (size_t i = 0; i < data.size(); ++i) errors[i] = Problem::squaredError(model, data[i]);
    });
  }

  [[nodiscard]] std::array<Datum, Problem::kSampleSize> drawSample(int trial) const {
    Random random(options_.seed, trial);
    std::array<int, Problem::kSampleSize> chosen{};
    std::array<Datum, Problem::kSampleSize> sample{};
    for (size_t k = 0; k < sample.size(); ++k) {
      do {
        chosen[k] = random.below(data_.size());
      } while (std::count(chosen.begin(), chosen.begin() + k, chosen[k]) > 0);
      sample[k] = data_[chosen[k]];
    }
    return sample;
  }

  // Infinite once the data so far show that the cost will exceed `toBeat`.
  [[nodiscard]] double costOf(const Model& model, double toBeat) const {
    constexpr size_t kBetweenTests = 16;
    constexpr double kDeviations = 3;  // drops about one better model in a hundred
    const double share = lesser(toBeat / (squaredThreshold_ * static_cast<double>(data_.size())), 1.0);
    std::array<double, kBetweenTests> errors{};
    double cost = 0;
    for (size_t done = 0; done < data_.size();) {
      const size_t count = std::min(kBetweenTests, data_.size() - done);
      writeErrors(model, std::span(shuffled_).subspan(done, count), errors.data());
      for (size_t i = 0; i < count; ++i) cost += lesser(errors[i], squaredThreshold_);
      done += count;
      // Each datum costs from 0 to 1, so the sum varies at most as a binomial does.
      const double expected = share * static_cast<double>(done);
      const double margin = kDeviations * std::sqrt(expected * (1 - share)) + 1;
      if (cost >= toBeat || cost > (expected + margin) * squaredThreshold_)
        return std::numeric_limits<double>::infinity();
    }
    return cost;
  }

  void optimiseLocally(Model model, double cost) {
    // A refit may gain inliers, so it is repeated. Few rounds are allowed, since this runs for every new best sample.
    for (int round = 0; round < 3; ++round) {
      std::vector<Datum> inliers;
      for (const uint32_t i : inliersOf(model)) inliers.push_back(data_[i]);
      if (inliers.size() <= Problem::kSampleSize) break;
      const Model refined = Problem::refine(model, inliers);
      const double refinedCost = costOf(refined, cost);
      if (!(refinedCost < cost)) break;
      model = refined;
      cost = refinedCost;
    }
    if (cost >= bestCost_) return;
    bestCost_ = cost;
    best_ = {model, inliersOf(model)};
  }

  // Enough to have drawn a sample of inliers alone with probability 0.999; 6.9 is -ln(0.001).
  [[nodiscard]] double trialsNeeded() const {
    const double inlierRatio = static_cast<double>(best_->inliers.size()) / static_cast<double>(data_.size());
    double allInlierProbability = 1;
    for (size_t k = 0; k < Problem::kSampleSize; ++k) allInlierProbability *= inlierRatio;
    return clampTo(6.9 / allInlierProbability, 1.0 * options_.leastTrials, 1.0 * options_.mostTrials);
  }

  std::span<const Datum> data_;
  std::vector<Datum> shuffled_;  // so that the first few are a fair sample
  RansacOptions options_;
  double squaredThreshold_;
  double bestCost_ = std::numeric_limits<double>::infinity();
  std::optional<RansacResult<Model>> best_;
};

}  // namespace resurface
