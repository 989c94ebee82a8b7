#include "features/photos/same_view.h"

#include <algorithm>
#include <array>
#include <functional>

#include "features/filters/blur.h"
#include "gpu/base/linear.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

constexpr int kThumbnailSide = 192;

// A square in a thumbnail, in shares of its side: how wide it is, its slope, and its middle's offset in x and y.
using Window = std::array<double, 4>;
// A grey image's window is from half of it to all, so its field of view may be 0.6 to 1.2 times the photo's.
constexpr Window kColourWindow{0.6, 0, 0, 0};

// Means over the window's cells, of which there are `side` each way. The window's unit is the image's shorter side.
template <class ValueAt>
Image<float> meansOverCells(Vec2<int> size, const Window& window, int side, const ValueAt& valueAt) {
  const auto [share, slope, shiftX, shiftY] = window;
  const double unit = lesser(size.x, size.y);
  const int samples = clampTo(static_cast<int>(share * unit / side), 1, 4);  // along a cell's side
  const double step = share * unit / (side * samples);
  Image<float> means(Device::Cpu, side, side);
  means.pixels.fillBytes(0);
  for (int y = 0; y < side * samples; ++y) {
    for (int x = 0; x < side * samples; ++x) {
      const Vec2d at = Vec2d{x - (side * samples - 1) / 2.0, y - (side * samples - 1) / 2.0} * step;
      const Vec2d pixel{at.x - slope * at.y + shiftX * unit + (size.x - 1) / 2.0,
                        at.y + slope * at.x + shiftY * unit + (size.y - 1) / 2.0};
      means.view()(x / samples, y / samples) += static_cast<float>(valueAt(pixel) / square(samples));
    }
  }
  return means;
}

// Gradients with their angles doubled, so that an edge counts the same whichever side is the brighter. Their lengths
// are evened out, so that no one strong edge decides.
struct EdgeField {
  int side;
  std::array<Image<float>, 2> parts;

  EdgeField(const Image<uint8_t>& thumbnail, const Window& window, int cells) : side(cells) {
    constexpr float kNoise = 3;  // grey levels
    const auto bilinear = [view = thumbnail.view()](const Vec2d& at) {
      const Vec2<int> low{static_cast<int>(std::floor(at.x)), static_cast<int>(std::floor(at.y))};
      const Vec2d share = at - low.as<double>();
      const auto row = [&](int y) {
        return view.clamped(low.x, y) * (1 - share.x) + view.clamped(low.x + 1, y) * share.x;
      };
      return row(low.y) * (1 - share.y) + row(low.y + 1) * share.y;
    };
    const Image<float> means = blur(meansOverCells({thumbnail.width, thumbnail.height}, window, side, bilinear), 1);
    const ImageView<const float> view = means.view();
    for (Image<float>& part : parts) part = {Device::Cpu, side, side};
    for (int i = 0; i < side * side; ++i) {
      const int x = i % side;
      const int y = i / side;
      const Vec2f slope{view.clamped(x + 1, y) - view.clamped(x - 1, y),
                        view.clamped(x, y + 1) - view.clamped(x, y - 1)};
      const float weight = 1 / (dot(slope, slope) + square(kNoise));
      parts[0].pixels.data()[i] = (square(slope.x) - square(slope.y)) * weight;
      parts[1].pixels.data()[i] = 2 * slope.x * slope.y * weight;
    }
    // A long straight edge looks alike from anywhere along it, so only the changes of direction are kept.
    for (Image<float>& part : parts) {
      const Image<float> trend = blur(part, 3);
      for (int i = 0; i < side * side; ++i) part.pixels.data()[i] -= trend.pixels.data()[i];
    }
  }

  // With the other shifted by whole cells, and without a border of `margin`.
  [[nodiscard]] double correlationWith(const EdgeField& other, Vec2<int> shift = {}, int margin = 0) const {
    Vec3f sums{};
    for (size_t part = 0; part < parts.size(); ++part) {
      for (int y = margin; y < side - margin; ++y) {
        const float* own = &parts[part].view()(0, y);
        const float* theirs = &other.parts[part].view()(0, y + shift.y);
        for (int x = margin; x < side - margin; ++x)
          sums += {own[x] * theirs[x + shift.x], square(own[x]), square(theirs[x + shift.x])};
      }
    }
    return sums.x / std::sqrt(1e-9 + sums.y * sums.z);
  }
};

struct ViewFit {
  double correlation = 0;
  Window window = kColourWindow;
  size_t colour = 0;
};

// Tries a grey image at every zoom, and at every shift of up to `reach` cells.
class GridSearch {
 public:
  GridSearch(const Image<uint8_t>& grey, int cells, int reach, double zoomStep) : reach_(reach) {
    for (double share = 1; share > 0.49;) {
      zooms_.emplace_back(share, EdgeField(grey, {share, 0, 0, 0}, cells));
      share /= zoomStep;
    }
  }

  [[nodiscard]] ViewFit bestWith(const EdgeField& edges, size_t colour) const {
    ViewFit best{.colour = colour};
    for (const auto& [share, zoomed] : zooms_) {
      for (int i = 0; i < square(2 * reach_ + 1); ++i) {
        const Vec2<int> shift{i % (2 * reach_ + 1) - reach_, i / (2 * reach_ + 1) - reach_};
        if (const double correlation = edges.correlationWith(zoomed, shift, reach_); correlation > best.correlation)
          best = {correlation, {share, 0, shift.x * share / edges.side, shift.y * share / edges.side}, colour};
      }
    }
    return best;
  }

 private:
  int reach_;
  std::vector<std::pair<double, EdgeField>> zooms_;
};

// A pattern search, on cells so fine that a step's parallax spoils the fit.
double refinedCorrelation(const Image<uint8_t>& grey, const Image<uint8_t>& colour, Window window) {
  constexpr int kCells = 96;
  const EdgeField edges(colour, kColourWindow, kCells);
  double best = edges.correlationWith({grey, window, kCells});
  for (const double step : {0.016, 0.008, 0.008, 0.004, 0.004, 0.002, 0.002, 0.001}) {
    for (size_t i = 0; i < 2 * window.size(); ++i) {
      Window moved = window;
      moved[i / 2] += i % 2 == 0 ? step : -step;
      if (const double correlation = edges.correlationWith({grey, moved, kCells}); correlation > best) {
        best = correlation;
        window = moved;
      }
    }
  }
  return best;
}

}  // namespace

Image<uint8_t> viewThumbnailOf(const Image<Rgb>& photo) {
  const Image<float> means =
      meansOverCells({photo.width, photo.height}, {1, 0, 0, 0}, kThumbnailSide, [view = photo.view()](const Vec2d& at) {
        const Vec2<int> nearest = (at + Vec2d{0.5, 0.5}).as<int>();
        return scaledLuma(view.clamped(nearest.x, nearest.y)) / 256.0;
      });
  Image<uint8_t> thumbnail(Device::Cpu, kThumbnailSide, kThumbnailSide);
  std::copy_n(means.pixels.data(), means.pixels.size(), thumbnail.pixels.data());
  return thumbnail;
}

// A coarse search of all photos picks a few for a finer one, whose best is refined.
std::vector<double> viewCorrelations(std::span<const Image<uint8_t>> greys, std::span<const Image<uint8_t>> colours) {
  constexpr int kCoarseCells = 16;
  constexpr int kFineCells = 48;
  constexpr size_t kCandidates = 4;
  std::vector<EdgeField> coarse;
  for (const Image<uint8_t>& colour : colours) coarse.emplace_back(colour, kColourWindow, kCoarseCells);

  std::vector<double> correlations(greys.size());
  gpu::forEachTask(colours.empty() ? 0 : greys.size(), [&](size_t i) {
    const GridSearch coarseSearch(greys[i], kCoarseCells, 1, 1.1);
    std::vector<ViewFit> fits(coarse.size());
    for (size_t k = 0; k < fits.size(); ++k) fits[k] = coarseSearch.bestWith(coarse[k], k);
    std::ranges::stable_sort(fits, std::greater{}, &ViewFit::correlation);
    fits.resize(lesser(fits.size(), kCandidates));

    const GridSearch fineSearch(greys[i], kFineCells, 4, 1.035);
    for (ViewFit& fit : fits) fit = fineSearch.bestWith({colours[fit.colour], kColourWindow, kFineCells}, fit.colour);
    const ViewFit best = std::ranges::max(fits, {}, &ViewFit::correlation);
    correlations[i] = refinedCorrelation(greys[i], colours[best.colour], best.window);
  });
  return correlations;
}

}  // namespace resurface
