#include "densify/atlas/packing.h"

#include <algorithm>
#include <numeric>

#include "densify/texture/charts.h"
#include "geometry/model/box.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// Pages are divided into square cells, each of which belongs to one chart at most.
struct PageGrid {
  int cell;        // in texels
  float padding;   // round each chart, likewise
  Vec2<int> size;  // in cells

  [[nodiscard]] int cellsOver(float texels) const {
    return static_cast<int>((texels + 2 * padding) / static_cast<float>(cell)) + 1;
  }
};

// The cells that a padded chart touches, in one of its turns.
struct Footprint {
  struct Run {
    int row, begin, length;
  };
  Vec2<int> size{};
  std::vector<Run> runs{};
  PackedCharts::Place place{};  // about its own corner
  double meanRow = 0;
};

// Of the part of a triangle between two heights.
std::pair<float, float> spanWithin(const std::array<Vec2f, 3>& corners, float top, float bottom) {
  std::pair<float, float> span{INFINITY, -INFINITY};
  const auto include = [&](float x) { span = {lesser(span.first, x), greater(span.second, x)}; };
  for (int k = 0; k < 3; ++k) {
    const Vec2f& from = corners[k];
    const Vec2f& to = corners[(k + 1) % 3];
    if (from.y >= top && from.y <= bottom) include(from.x);
    for (const float y : {top, bottom}) {
      if ((from.y < y) != (to.y < y)) include(from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y));
    }
  }
  return span;
}

Footprint footprintOf(const UvChart& chart, float scale, double angle, const PageGrid& grid) {
  const auto [sine, cosine] = sineCosine(angle);
  Footprint print{.place = {0, Vec2d{cosine, sine}.as<float>() * scale, {}}};
  Box box = Box::empty();
  for (const Vec2f& place : chart.places) box.include(homogeneous(print.place(place)));
  print.place.origin = {grid.padding - box.low.x, grid.padding - box.low.y};
  print.size = {grid.cellsOver(box.high.x - box.low.x), grid.cellsOver(box.high.y - box.low.y)};
  const auto cell = static_cast<float>(grid.cell);
  const auto cellOf = [&](float texel, int count) { return clampTo(static_cast<int>(texel / cell), 0, count - 1); };
  std::vector<uint8_t> isTouched(size_t{1} * print.size.x * print.size.y);
  for (const auto& [a, b, c] : chart.corners) {
    const std::array at{print.place(chart.places[a]), print.place(chart.places[b]), print.place(chart.places[c])};
    const auto [top, bottom] = std::minmax({at[0].y, at[1].y, at[2].y});
    for (int row = cellOf(top - grid.padding, print.size.y); row <= cellOf(bottom + grid.padding, print.size.y);
         ++row) {
      const float y = static_cast<float>(row) * cell;
      const auto [left, right] = spanWithin(at, y - grid.padding, y + cell + grid.padding);
      if (left > right) continue;
      uint8_t* cells = &isTouched[size_t{1} * row * print.size.x];
      std::fill(cells + cellOf(left - grid.padding, print.size.x),
                cells + cellOf(right + grid.padding, print.size.x) + 1, 1);
    }
  }
  for (int i = 0; i < std::ssize(isTouched); ++i) {
    const int column = i % print.size.x;
    if (isTouched[i] == 0) continue;
    if (column == 0 || isTouched[i - 1] == 0) print.runs.push_back({i / print.size.x, column, 0});
    ++print.runs.back().length;
  }
  double cells = 0;
  for (const auto& [row, begin, length] : print.runs) {
    print.meanRow += 1.0 * row * length;
    cells += length;
  }
  print.meanRow /= cells;
  std::ranges::stable_sort(print.runs, std::greater{}, &Footprint::Run::length);
  return print;
}

class AtlasPage {
 public:
  explicit AtlasPage(const Vec2<int>& size) : size_(size), stretches_(size_t{1} * size.x * size.y) {
    for (size_t i = 0; i < stretches_.size(); ++i) stretches_[i] = static_cast<int16_t>(size.x - i % size.x);
  }

  [[nodiscard]] int usedRows() const { return usedRows_; }

  // The topmost, then leftmost, free place from `firstRow` on that ends by `endRow`.
  [[nodiscard]] std::optional<Vec2<int>> find(const Footprint& print, int firstRow, int endRow) const {
    size_t blocking = 0;  // the run that was in the way last is the likeliest to be so again
    for (int y = firstRow; y + print.size.y <= endRow; ++y) {
      for (int x = 0; x + print.size.x <= size_.x;) {
        int skip = skipFor(print.runs[blocking], x, y);
        for (size_t i = 0; skip == 0 && i < print.runs.size(); ++i) skip = skipFor(print.runs[blocking = i], x, y);
        if (skip == 0) return Vec2<int>{x, y};
        x += skip;
      }
    }
    return std::nullopt;
  }

  void take(const Footprint& print, const Vec2<int>& corner) {
    for (const auto& [row, begin, length] : print.runs) {
      int16_t* cells = &stretches_[size_t{1} * (corner.y + row) * size_.x];
      const int end = corner.x + begin + length;
      std::fill(cells + end - length, cells + end, -1);
      for (int x = lesser(end, size_.x - 1) - 1; x >= 0; --x) {
        const int sign = cells[x] > 0 ? 1 : -1;
        cells[x] = static_cast<int16_t>(sign + (cells[x + 1] * sign > 0 ? cells[x + 1] : 0));
      }
    }
    usedRows_ = greater(usedRows_, corner.y + print.size.y);
  }

 private:
  // How far the run must move right to have a chance; 0 if it fits.
  [[nodiscard]] int skipFor(const Footprint::Run& run, int x, int y) const {
    const int16_t* cell = &stretches_[size_t{1} * (y + run.row) * size_.x + x + run.begin];
    if (*cell >= run.length) return 0;
    return *cell < 0 ? -*cell : *cell - cell[*cell];
  }

  Vec2<int> size_;
  std::vector<int16_t> stretches_;  // how many cells from each to the right are free, or negated, taken
  int usedRows_ = 0;
};

// The largest go first, each in the turn that puts its centroid highest up. Gives nothing if they need more than
// `maxPages`.
std::optional<PackedCharts> packOnGrid(std::span<const UvChart> charts, std::span<const float> scales,
                                       const PageGrid& grid, size_t maxPages, int turns) {
  std::vector<std::vector<Footprint>> prints(charts.size(), std::vector<Footprint>(turns));
  gpu::forEachTask(charts.size() * turns, [&](size_t task) {
    const size_t i = task / turns;
    const auto turn = static_cast<int>(task % turns);
    prints[i][turn] = footprintOf(charts[i], scales[i], 2 * kPi * turn / turns, grid);
  });
  const auto cellsOf = [&](size_t i) { return prints[i][0].size.x * prints[i][0].size.y; };
  std::vector<size_t> order(charts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, cellsOf);
  PackedCharts packed{std::vector<PackedCharts::Place>(charts.size()), {}};
  std::vector<AtlasPage> pages;
  // What had no room for one chart has little for the next, so the search begins anew only once they are smaller.
  size_t page = 0;
  int firstRow = 0;
  int cellsAtRestart = 0;
  for (const size_t i : order) {
    if (cellsAtRestart == 0 || 10 * cellsOf(i) < 9 * cellsAtRestart || charts.size() < 300)
      std::tie(page, firstRow, cellsAtRestart) = std::tuple(0, 0, cellsOf(i));
    const Footprint* best = nullptr;
    Vec2<int> corner{};
    for (;; ++page, firstRow = 0) {
      if (page == maxPages) return std::nullopt;
      if (page == pages.size()) pages.emplace_back(grid.size);
      for (const Footprint& print : prints[i]) {
        const int rowsHigher =
            best == nullptr ? grid.size.y : static_cast<int>(corner.y + best->meanRow - print.meanRow);
        const int endRow = lesser(rowsHigher - 1 + print.size.y, grid.size.y);
        if (const std::optional<Vec2<int>> free = pages[page].find(print, firstRow, endRow))
          std::tie(best, corner) = std::pair(&print, *free);
      }
      if (best != nullptr) break;
    }
    pages[page].take(*best, corner);
    firstRow = greater(corner.y - best->size.y, 0);
    packed.places[i] = {page, best->place.right, best->place.origin + (corner * grid.cell).as<float>()};
  }
  for (const AtlasPage& each : pages) packed.pageSizes.push_back(Vec2<int>{grid.size.x, each.usedRows()} * grid.cell);
  return packed;
}

}  // namespace

PackedCharts packIntoPages(std::span<const UvChart> charts, std::span<const float> scales) {
  constexpr int kLargestCell = 4;
  constexpr float kMargin = 2 * (kChartPadding + kLargestCell);
  std::vector<float> fitting(scales.size());
  float area = 0;
  float longest = 0;
  for (size_t i = 0; i < charts.size(); ++i) {
    const Vec2f& size = charts[i].size;
    fitting[i] = lesser(scales[i], (kLargestPage - kMargin) / greater(greater(size.x, size.y), 1e-20F));
    area += (size.x * fitting[i] + 2 * kChartPadding) * (size.y * fitting[i] + 2 * kChartPadding);
    longest = greater(longest, greater(size.x, size.y) * fitting[i] + kMargin);
  }
  const auto width = static_cast<int>(lesser<float>(greater(std::sqrt(area), longest), kLargestPage));
  const int cell = width > kLargestPage / 4 ? kLargestCell : 2;
  const Vec2<int> cells{width / cell, lesser(3 * width, kLargestPage) / cell};
  return packOnGrid(charts, fitting, {cell, kChartPadding, cells}, SIZE_MAX, 4).value();
}

std::optional<PackedCharts> packIntoSquare(std::span<const UvChart> charts, std::span<const float> scales, int side) {
  const int cell = (side - 1) / 512 + 1;
  const PageGrid grid{cell, greater(static_cast<float>(side) / 512, 1.0F), {side / cell, side / cell}};
  float area = 0;
  for (size_t i = 0; i < charts.size(); ++i) area += charts[i].area * square(scales[i]);
  // A few large charts need all the turns that they can get, and many small ones would take long over them.
  const int turns = charts.size() < 300 ? 32 : 4;
  std::optional<PackedCharts> best;
  float low = 0;
  float high = static_cast<float>(side) / std::sqrt(greater(area, 1e-20F));
  for (size_t i = 0; i < charts.size(); ++i)
    high = lesser(high,
                  static_cast<float>(side) / greater(greater(charts[i].size.x, charts[i].size.y) * scales[i], 1e-20F));
  for (int step = 0; step < 7; ++step) {
    const float factor = (low + high) / 2;
    std::vector<float> tried(scales.begin(), scales.end());
    for (float& scale : tried) scale *= factor;
    std::optional<PackedCharts> packed = packOnGrid(charts, tried, grid, 1, turns);
    (packed ? low : high) = factor;
    if (packed) best = std::move(packed);
  }
  if (best) best->pageSizes = {{side, side}};
  return best;
}

}  // namespace resurface
