#include "densify/labelling/segmentation.h"

#include <algorithm>

#include "densify/graphcut/pyramid.h"
#include "gpu/launch/launch.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// This is GrabCut's gamma. A higher one cuts thin parts off; a lower one leaves specks.
constexpr float kSmoothness = 30;
constexpr int kMaxRounds = 5;                      // of learning and cutting, if the mask has not settled sooner
constexpr size_t kMaxSamples = 20000;              // plenty for five Gaussians; more only take time
constexpr size_t kMaxPixelsToLearnOn = 1'000'000;  // a larger photo is cut only once at its full size

// Calls visit(i) for about kMaxSamples pixels, or for all if they are fewer. They are jittered, so no pattern aliases.
template <class Visit>
void forSomePixels(size_t count, const Visit& visit) {
  const size_t stride = count / kMaxSamples + 1;
  Random random(1);
  for (size_t i = 0; i < count; i += stride) visit(i + random.below(std::min(stride, count - i)));
}

// Returns GrabCut's beta: one over twice the mean squared difference between neighbours.
float contrastBetaOf(const Image<Rgb>& photo) {
  double sum = 1;
  double count = 0;
  forSomePixels(photo.pixels.size(), [&](size_t i) {
    const auto x = static_cast<int>(i % photo.width);
    const auto y = static_cast<int>(i / photo.width);
    for (int direction = 0; direction < 4; ++direction, ++count) {
      const Vec3i step = kernels::LatticeView<8>::stepOf(direction);
      sum += kernels::squaredDifference(photo.view()(x, y), photo.view().clamped(x + step.x, y + step.y));
    }
  });
  return static_cast<float>(count / (2 * sum));
}

// Each new pixel is merge(the four pixels that it covers).
template <class T, class Merge>
Image<T> halved(const Image<T>& image, const Merge& merge) {
  Image<T> half(Device::Cpu, (image.width + 1) / 2, (image.height + 1) / 2);
  const ImageView<const T> from = image.view();
  for (int y = 0; y < image.height; y += 2) {
    for (int x = 0; x < image.width; x += 2) {
      half.view()(x / 2, y / 2) =
          merge(std::array{from(x, y), from.clamped(x + 1, y), from.clamped(x, y + 1), from.clamped(x + 1, y + 1)});
    }
  }
  return half;
}

// Marks as background the pixels farther than `reach` from the mask along either axis. If the mask is empty, the object
// may be anywhere.
Image<Hint> hintsAround(const Image<uint8_t>& mask, int reach) {
  Image<Hint> hints(Device::Cpu, mask.width, mask.height);
  const auto isObject = [](uint8_t value) { return value != 0; };
  hints.pixels.fillBytes(static_cast<int>(Hint::Unknown));
  if (std::none_of(mask.pixels.data(), mask.pixels.data() + mask.pixels.size(), isObject)) return hints;
  // The last row, per column, that had the object within reach along x.
  std::vector<int> lastRows(mask.width, -2 * reach - 1);
  for (int y = 0; y < mask.height + reach; ++y) {
    for (int x = 0, last = -2 * reach - 1; y < mask.height && x < mask.width + reach; ++x) {
      if (x < mask.width && isObject(mask.view()(x, y))) last = x;
      if (x >= reach && x - last <= 2 * reach) lastRows[x - reach] = y;
    }
    for (int x = 0; y >= reach && x < mask.width; ++x) {
      if (y - lastRows[x] > 2 * reach) hints.view()(x, y - reach) = Hint::Background;
    }
  }
  return hints;
}

}  // namespace

SegmentationGraph::SegmentationGraph(const Lattice& grid, const Image<Rgb>& photo)
    : grid_(grid), photo_(photo.copyTo(grid.device())), capacities_(Capacities::zeros(grid)) {
  gpu::forEachPixel(grid.device(), photo.width, photo.height,
                    kernels::WriteContrasts{grid.view<8>(), photo_.constView(), contrastBetaOf(photo), kSmoothness,
                                            capacities_.arcs.data()});
}

void SegmentationGraph::setTerminals(const ColourModels& models, const Image<Hint>& hints) {
  const Image<Hint> onDevice = hints.copyTo(grid_.device());
  gpu::forEachPixel(grid_.device(), photo_.width, photo_.height,
                    kernels::WriteColourCosts{grid_.view<8>(), photo_.constView(), onDevice.view(), models, kSmoothness,
                                              capacities_.terminals.data()});
}

ColourModels learnColours(const Image<Rgb>& photo, const Image<Hint>& hints, const Image<uint8_t>& mask) {
  const Hint* hinted = hints.pixels.data();
  const auto classOf = [&](size_t i) {
    if (hinted[i] != Hint::Unknown || mask.pixels.empty()) return hinted[i];
    return mask.pixels.data()[i] != 0 ? Hint::Object : Hint::Background;
  };
  const auto samplesOf = [&](Hint wanted) {
    std::vector<Rgb> colours;
    for (size_t i = 0; i < photo.pixels.size(); ++i) {
      if (classOf(i) == wanted) colours.push_back(photo.pixels.data()[i]);
    }
    std::vector<Rgb> samples;
    forSomePixels(colours.size(), [&](size_t i) { samples.push_back(colours[i]); });
    return samples;
  };
  ColourModels models;
  gpu::forEachTask(2, [&](size_t isObject) {
    (isObject == 1 ? models.object : models.background) =
        fitColourModel(samplesOf(isObject == 1 ? Hint::Object : Hint::Background));
  });
  if (models.object.count > 0 || !mask.pixels.empty()) return models;
  // A box holds background too. So the object starts as the quarter of it that the outside explains worst
  // (Lempitsky et al., "Image Segmentation with a Bounding Box Prior", 2009).
  std::vector<Rgb> inside = samplesOf(Hint::Unknown);
  std::vector<std::pair<float, size_t>> ranked;
  ranked.reserve(inside.size());
  for (const Rgb colour : inside) ranked.emplace_back(-models.background.costOf(vectorOf(colour)), ranked.size());
  std::ranges::sort(ranked);
  std::vector<Rgb> leastLikely;
  for (size_t i = 0; 4 * i < ranked.size(); ++i) leastLikely.push_back(inside[ranked[i].second]);
  models.object = fitColourModel(leastLikely);
  return models;
}

Segmenter::Segmenter(Device device, int width, int height)
    : grid_(Lattice::grid(device, 8, {width, height, 1})), solver_(grid_), mask_(Device::Cpu, width, height) {
  mask_.pixels.fillBytes(0);
}

size_t Segmenter::cut(const SegmentationGraph& graph) {
  Image<uint8_t> mask(grid_.device(), mask_.width, mask_.height);
  gpu::forEachPixel(grid_.device(), mask.width, mask.height,
                    kernels::WriteMask{grid_.view<8>(), solver_.cut(graph.capacities(), flows_).data(), mask.view()});
  mask = std::exchange(mask_, movedTo(Device::Cpu, std::move(mask)));
  size_t changed = 0;
  for (size_t i = 0; i < mask.pixels.size(); ++i) changed += mask.pixels.data()[i] != mask_.pixels.data()[i] ? 1 : 0;
  return changed;
}

void Segmenter::learnAndCut(const Image<Rgb>& photo, const Image<Hint>& hints, int maxRounds) {
  SegmentationGraph graph(grid_, photo);
  for (int round = 0; round < maxRounds; ++round) {
    graph.setTerminals(models_, hints);
    if (cut(graph) * 1000 <= mask_.pixels.size() && round > 0) break;
    const ColourModels learnt = learnColours(photo, hints, mask_);
    if (learnt.object.count > 0 && learnt.background.count > 0) models_ = learnt;
  }
}

const Image<uint8_t>& Segmenter::segment(const Image<Rgb>& photo, const Image<Hint>& hints) {
  flows_ = {};
  if (photo.pixels.size() <= kMaxPixelsToLearnOn) {
    models_ = learnColours(photo, hints);
    learnAndCut(photo, hints, kMaxRounds);
    return mask_;
  }
  // The copy takes one pixel of four. Their mean would have less noise than the colours that the models must explain.
  const Image<Rgb> small = halved(photo, [](const std::array<Rgb, 4>& four) { return four[0]; });
  Segmenter coarse(grid_.device(), small.width, small.height);
  coarse.segment(small, halved(hints, [](const std::array<Hint, 4>& four) { return std::ranges::max(four); }));
  return cutWith(coarse.models_, photo, hints);
}

const Image<uint8_t>& Segmenter::amend(const Image<Rgb>& photo, const Image<Hint>& hints) {
  const ColourModels learnt = learnColours(photo, hints, mask_);
  if (learnt.object.count > 0 && learnt.background.count > 0) models_ = learnt;
  SegmentationGraph graph(grid_, photo);
  graph.setTerminals(models_, hints);
  cut(graph);
  return mask_;
}

const Image<uint8_t>& Segmenter::cutWith(const ColourModels& models, const Image<Rgb>& photo,
                                         const Image<Hint>& hints) {
  models_ = models;
  SegmentationGraph graph(grid_, photo);
  graph.setTerminals(models_, hints);
  flows_ = pyramidFlows(grid_, graph.capacities(), 2);
  cut(graph);
  return mask_;
}

const Image<uint8_t>& Segmenter::follow(const Image<Rgb>& frame) {
  learnAndCut(frame, hintsAround(mask_, std::max(frame.width, frame.height) / 16 + 1), 2);
  return mask_;
}

}  // namespace resurface
