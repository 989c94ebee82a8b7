// Single cuts beside libmaxflow's, and segmentation beside OpenCV's grabCut. Every cut is checked against the peer's.
#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "datasets/io/word_reader.h"
#include "densify/graphcut/pyramid.h"
#include "densify/labelling/segmentation.h"
#include "tools/bench/bench.h"
#include "tools/bench/cut_variants.h"
#include "tools/bench/peer_cuts.h"

namespace resurface::bench {
namespace {

const std::array kSegmentPhotos{"banana1", "book", "flower", "llama", "memorial", "sheep", "teddy"};

struct BoxedPhoto {
  cv::Mat colours;  // red first
  cv::Rect box;

  // At its own size, or stretched to the one given.
  BoxedPhoto(const Path& stem, cv::Size size = {}) {
    const cv::Mat read = cv::imread(stem.string() + ".jpg");
    size = size.empty() ? read.size() : size;
    cv::resize(read, colours, size, 0, 0, cv::INTER_CUBIC);
    cv::cvtColor(colours, colours, cv::COLOR_BGR2RGB);
    WordReader reader(stem.string() + ".box", "a box");
    const auto corner = [&] {
      const auto x = static_cast<int>(reader.whole() * size.width / read.cols);
      return cv::Point(x, static_cast<int>(reader.whole() * size.height / read.rows));
    };
    const cv::Point first = corner();
    box = {first, corner()};
  }

  [[nodiscard]] Image<Rgb> photo() const {
    return {colours.cols, colours.rows, {Device::Cpu, std::span(colours.ptr<Rgb>(), colours.total())}};
  }
  [[nodiscard]] Image<Hint> hints() const {
    cv::Mat1b hints(colours.size(), static_cast<uint8_t>(Hint::Background));
    hints(box) = static_cast<uint8_t>(Hint::Unknown);
    return {hints.cols, hints.rows, {Device::Cpu, std::span(hints.ptr<Hint>(), hints.total())}};
  }
};

// A graph on the host, and for a dynamic cut the one that came before it.
struct CutProblem {
  Lattice grid;
  Capacities capacities;
  Capacities earlier;
};

// With the colours that segmenting the photo at its own size ends with. `change` says what the graph before lacked:
// a stroke across the object, or the frame's move by a pixel and its noise. "first" has the colours of the box alone.
CutProblem segmentationProblem(const Path& stem, cv::Size size, const std::string& change) {
  const BoxedPhoto small(stem);
  Segmenter segmenter(Device::Cpu, small.colours.cols, small.colours.rows);
  const ColourModels models =
      change == "first" ? learnColours(small.photo(), small.hints())
                        : learnColours(small.photo(), small.hints(), segmenter.segment(small.photo(), small.hints()));
  BoxedPhoto boxed(stem, size);
  CutProblem problem{Lattice::grid(Device::Cpu, 8, {size.width, size.height, 1}), {}, {}};
  Image<Hint> hints = boxed.hints();
  const auto capacities = [&] {
    SegmentationGraph graph(problem.grid, boxed.photo());
    graph.setTerminals(models, hints);
    return graph.capacities().copyTo(Device::Cpu);
  };
  if (change == "stroke" || change == "frame") problem.earlier = capacities();
  if (change == "stroke") {
    const cv::Point middle = (boxed.box.tl() + boxed.box.br()) / 2;
    cv::Mat drawn(size, CV_8U, hints.pixels.data());
    cv::line(drawn, middle, middle + cv::Point(50, 20), static_cast<int>(Hint::Background), 5);
  }
  if (change == "frame") {
    cv::Mat noise(size, CV_16SC3);
    cv::RNG(1).fill(noise, cv::RNG::NORMAL, 0, 1);
    cv::warpAffine(boxed.colours.clone(), boxed.colours, cv::Matx23d(1, 0, 1, 0, 1, 0), size, cv::INTER_NEAREST,
                   cv::BORDER_REPLICATE);
    cv::add(boxed.colours, noise, boxed.colours, cv::noArray(), CV_8U);
  }
  problem.capacities = capacities();
  return problem;
}

// A scan of a folded body in noise as strong as its contrast, with the usual region and contrast terms.
CutProblem volumeProblem(int neighbours, int side) {
  CutProblem problem{Lattice::grid(Device::Cpu, neighbours, {side, side, side}), {}, {}};
  problem.capacities = Capacities::zeros(problem.grid);
  std::vector<float> greys(problem.grid.nodeCount());
  problem.grid.withView([&]<class View>(const View& view) {
    Random random(1);
    for (uint32_t node = 0; node < greys.size(); ++node) {
      const Vec3f at = view.placeOf(node).template as<float>() * (2.0F / static_cast<float>(side)) - Vec3f{1, 1, 1};
      const bool isBody = norm(at) < 0.7F + 0.2F * std::sin(9 * at.x) * std::sin(7 * at.y) * std::sin(8 * at.z);
      greys[node] = (isBody ? 0.5F : -0.5F) +
                    static_cast<float>(2 * (random.uniform() + random.uniform() + random.uniform() - 1.5));
      problem.capacities.terminals.data()[node] = roundToInt(100 * greys[node]);
    }
  });
  forEachEdge(problem.grid, [&](int node, const kernels::Arc& arc) {
    problem.capacities.arcs.data()[arc.index] = problem.capacities.arcs.data()[arc.opposite] =
        roundToInt(600.0F / static_cast<float>(neighbours) * decay(square(greys[node] - greys[arc.head]) / 4));
  });
  return problem;
}

// The best of a few runs of `work` after `prepare`, in milliseconds.
template <class Prepare, class Work>
double bestMilliseconds(const Prepare& prepare, const Work& work) {
  double best = INFINITY;
  double total = 0;
  for (int run = 0; run < 9 && (run < 2 || total < 1); ++run) {
    prepare();
    gpu::synchronize();
    const auto start = std::chrono::steady_clock::now();
    work();
    gpu::synchronize();
    best = std::min(best, secondsSince(start));
    total += secondsSince(start);
  }
  return 1e3 * best;
}

// Capacities start on the device, and the cut stays there. The counters are milliseconds.
void compareCuts(benchmark::State& state, const CutProblem& problem) {
  const PeerCut peer = peerCut(problem.grid, problem.capacities);
  state.counters["libmaxflow"] = 1e3 * peer.seconds;
  for (const Device device : devices()) {
    const Lattice grid = Lattice::grid(device, problem.grid.neighbours(), problem.grid.size());
    const Capacities capacities = problem.capacities.copyTo(device);
    const auto measure = [&](const std::string& variant, const CutOptions& options, const Flows& start, int levels) {
      MaxFlow solver(grid, options);
      Flows flows;
      const Buffer<uint8_t>* sinkSide = nullptr;
      state.counters[gpu::nameOf(device) + variant] = bestMilliseconds([&] { flows = start.copyTo(device); },
                                                                       [&] {
                                                                         if (levels > 0)
                                                                           flows =
                                                                               pyramidFlows(grid, capacities, levels);
                                                                         sinkSide = &solver.cut(capacities, flows);
                                                                       });
      const int64_t value = flowValue(grid, capacities, flows);
      if (sinkSide->download() != peer.sinkSide || static_cast<uint32_t>(value) != static_cast<uint32_t>(peer.flow) ||
          value != costOfCut(problem.grid, problem.capacities, peer.sinkSide)) {
        state.SkipWithError("the cut differs from libmaxflow's");
      }
    };
    measure("", {}, {}, 0);
    if (!problem.earlier.arcs.empty()) {
      Flows flows;
      MaxFlow(grid).cut(problem.earlier.copyTo(device), flows);
      measure("_dynamic", {}, flows, 0);
      continue;
    }
    measure("_pyramid", {}, {}, 2);
    if (device == Device::Cuda) measure("_all_tiles", {.skipQuietTiles = false}, {}, 0);
  }
}

void addCut(const std::string& name, const std::function<CutProblem()>& problem) {
  addOnce("cut/" + name, [=](benchmark::State& state) { compareCuts(state, problem()); });
}

// The paper's kernels, a thread per node in global memory, on its schedule (m pushes + relabel) * k + global relabel.
void comparePaperKernels(benchmark::State& state, const CutProblem& problem, PaperPush push) {
  if constexpr (kHasCuda) {
    const std::vector<uint8_t> expected = peerCut(problem.grid, problem.capacities).sinkSide;
    const Lattice grid = Lattice::grid(Device::Cuda, 8, problem.grid.size());
    const Capacities capacities = problem.capacities.copyTo(Device::Cuda);
    for (const auto& [pushes, relabels] : {std::pair{1, 7}, {3, 7}, {1, 30}, {3, 30}, {1, 120}, {3, 120}}) {
      Buffer<uint8_t> sinkSide;
      state.counters[fmt::format("m{}_k{}", pushes, relabels)] = bestMilliseconds(
          [] {}, [&, m = pushes, k = relabels] { sinkSide = cutAsInThePaper(grid, capacities, push, m, k); });
      if (sinkSide.download() != expected) state.SkipWithError("the cut differs from libmaxflow's");
    }
  }
}

void compareSegmentations(benchmark::State& state, const Path& folder, std::optional<Device> device) {
  for (const char* name : kSegmentPhotos) {
    const BoxedPhoto boxed(folder / name);
    cv::Mat mask;
    const auto segment = [&] {
      if (device) {
        Segmenter segmenter(*device, boxed.colours.cols, boxed.colours.rows);
        mask = cv::Mat(segmenter.segment(boxed.photo(), boxed.hints()).pixels.download(), true)
                   .reshape(1, boxed.colours.rows);
        return;
      }
      std::array<cv::Mat, 2> models;
      cv::theRNG() = cv::RNG(1);
      cv::grabCut(boxed.colours, mask, boxed.box, models[0], models[1], 5, cv::GC_INIT_WITH_RECT);
      mask = (mask & 1) * 255;
    };
    const auto share = static_cast<double>(kSegmentPhotos.size());
    state.counters["mean_ms"] += bestMilliseconds([] {}, segment) / share;
    const cv::Mat truth = cv::imread(folder / (std::string(name) + ".truth.png"), cv::IMREAD_GRAYSCALE) > 127;
    state.counters[name] = 1.0 * cv::countNonZero(mask & truth) / cv::countNonZero(mask | truth);
    state.counters["mean_iou"] += state.counters[name] / share;
  }
}

}  // namespace

void addCuts(const Path& data) {
  addCut("volume/6", [] { return volumeProblem(6, 256); });
  addCut("volume/26", [] { return volumeProblem(26, 128); });
  const Path folder = data / "segment";
  if (!exists(folder)) return;
  for (const std::string name : kSegmentPhotos) {
    for (const std::string change : {"first", "last", "stroke", "frame"}) {
      addCut(fmt::format("640x480/{}/{}", change, name), [=] {
        return segmentationProblem(folder / name, {640, 480}, change);
      });
    }
    addCut("16MP/" + name, [=] { return segmentationProblem(folder / name, {4620, 3465}, "last"); });
  }
  for (const auto& [name, push] : {std::pair{"atomic", PaperPush::Atomic}, {"push_pull", PaperPush::PushAndPull}}) {
    if (devices().size() == 1) break;
    addOnce(fmt::format("cut/paper/{}", name), [=, push = push](benchmark::State& state) {
      comparePaperKernels(state, segmentationProblem(folder / "flower", {640, 480}, "last"), push);
    });
  }
  addOnce("segment/grabcut", [=](benchmark::State& state) { compareSegmentations(state, folder, {}); });
  for (const Device device : devices()) {
    addOnce("segment/" + gpu::nameOf(device),
            [=](benchmark::State& state) { compareSegmentations(state, folder, device); });
  }
}

}  // namespace resurface::bench
