#include "features/filters/canny_math.h"
#include "gpu/launch/lanes_simd.h"

namespace resurface::kernels {
namespace {

// The last few rows of an intermediate image, each with two more pixels at either end.
template <class T, int Rows>
class RowRing {
 public:
  explicit RowRing(int width) : width_(width), values_(Buffer<T>::zeros(Device::Cpu, size_t{Rows} * (width + 4))) {}

  T* row(int y) { return values_.data() + (y + 2 * Rows) % Rows * (width_ + 4) + 2; }

  void clampEnds(int y) {
    T* pixels = row(y);
    pixels[-2] = pixels[-1] = pixels[0];
    pixels[width_ + 1] = pixels[width_] = pixels[width_ - 1];
  }

  // output[x] = filter(at), with `at` centred on (x, y).
  template <class Output, class Filter>
  RS_SHARED void filterRow(int y, Output* __restrict output, const Filter& filter) {
    const T* rows[Rows];
    for (int i = 0; i < Rows; ++i) rows[i] = row(y + i - Rows / 2);
    const int width = width_;
    for (int x = 0; x < width; ++x) output[x] = filter([&](int dx, int dy) { return rows[dy + Rows / 2][x + dx]; });
  }

 private:
  int width_;
  Buffer<T> values_;
};

}  // namespace

// One pass down the rows, in which each step runs just behind the one that feeds it.
template <>
__attribute__((flatten)) void classifyEdgeRows<gpu::SimdLanes::kSet>(const CannyJob& job, int firstRow, int endRow) {
  const CannyJob local = job;
  const int width = job.grey.width;
  const int lastRow = job.grey.height - 1;
  RowRing<uint8_t, 5> grey(width);
  RowRing<uint8_t, 3> smooth(width);
  RowRing<int32_t, 3> gradients(width);
  int nextGrey = greater(firstRow - 2, 0) - 2;
  for (int y = firstRow - 2; y < endRow + 2; ++y) {
    const int centre = clampTo(y, 0, lastRow);
    for (; nextGrey <= centre + 2; ++nextGrey) {
      memcpy(grey.row(nextGrey), &job.grey.clamped(0, nextGrey), width);
      grey.clampEnds(nextGrey);
    }
    if (job.smooth) {
      grey.filterRow(centre, smooth.row(y), [](const auto& at) { return smoothByTable(at); });
    } else {
      memcpy(smooth.row(y), grey.row(centre), width);
    }
    smooth.clampEnds(y);
    if (y < firstRow) continue;
    if (y - 1 < 0 || y - 1 > lastRow) {
      memset(gradients.row(y - 1), 0, width * sizeof(int32_t));
    } else {
      smooth.filterRow(y - 1, gradients.row(y - 1), [](const auto& at) { return sobelGradient(at); });
    }
    if (y - 2 >= firstRow)
      gradients.filterRow(y - 2, &job.edges(0, y - 2), [local](const auto& at) { return local.classify(at); });
  }
}

}  // namespace resurface::kernels
