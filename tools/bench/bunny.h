// The Stanford bunny's range scan among as many uniform outliers. The tests use it too.
#pragma once

#include "datasets/clouds/point_table.h"
#include "datasets/io/word_reader.h"
#include "geometry/voting/vec_n.h"

namespace resurface::bench {

class Bunny {
 public:
  explicit Bunny(const Path& file) {
    const PointTable table = readPointTable(file);
    for (size_t i = 0; i < table.rowCount(); ++i) {
      for (const Column& column : table.columns) coordinates_.push_back(static_cast<float>(column.values[i]));
    }
    normals_.resize(table.rowCount());
    readNormals(file);
    Random random(1);
    std::vector<std::ranges::minmax_result<double>> bounds;
    for (const Column& column : table.columns) bounds.push_back(std::ranges::minmax(column.values));
    for (size_t i = 0; i < table.rowCount(); ++i) {
      for (const auto& [low, high] : bounds) coordinates_.push_back(static_cast<float>(random.uniform(low, high)));
    }
  }

  // The scan's points come first.
  [[nodiscard]] const std::vector<float>& coordinates() const { return coordinates_; }

  // The mean, in degrees and whatever the sign. A normal that is not finite counts as square to the truth.
  template <class NormalOf>
  [[nodiscard]] double normalError(const NormalOf& normalOf) const {
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < normals_.size(); ++i) {
      if (norm(normals_[i]) == 0) continue;
      const double angle = angleBetween(normals_[i], normalOf(i));
      sum += lesser(lesser(angle, kPi - angle), kPi / 2);
      ++count;
    }
    return sum / count / radians(1);
  }

  // In percent.
  [[nodiscard]] double fScore(const std::vector<uint32_t>& kept) const {
    const auto right = std::ranges::count_if(kept, [&](uint32_t i) { return i < normals_.size(); });
    return 200 * static_cast<double>(right) / static_cast<double>(kept.size() + normals_.size());
  }

 private:
  static constexpr int kColumns = 512;
  static constexpr int kRows = 400;
  static constexpr float kWidestGap = 0.006F;  // metres; more is a jump in depth

  // Central differences in the scanner's grid, where all four neighbours are there.
  void readNormals(const Path& file) {
    WordReader reader(file, "an ASCII range scan");
    while (reader.word() != "end_header") reader.restOfLine();
    for (size_t i = 0; i < coordinates_.size(); ++i) reader.word();
    std::vector<int64_t> grid(size_t{kColumns} * kRows);
    for (int64_t& point : grid) point = reader.whole() == 1 ? reader.whole() : -1;
    const auto at = [&](size_t cell) { return vectorAt(&coordinates_.at(3 * grid[cell])); };

    for (size_t i = kColumns; i < grid.size() - kColumns; ++i) {
      if (std::min({grid[i], grid[i - 1], grid[i + 1], grid[i - kColumns], grid[i + kColumns]}) < 0) continue;
      const Vec3f across = at(i + 1) - at(i - 1);
      const Vec3f down = at(i + kColumns) - at(i - kColumns);
      if (std::max(norm(across), norm(down)) < kWidestGap) normals_.at(grid[i]) = normalized(cross(across, down));
    }
  }

  std::vector<float> coordinates_;
  std::vector<Vec3f> normals_;
};

}  // namespace resurface::bench
