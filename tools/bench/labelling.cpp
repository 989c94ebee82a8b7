// Alpha-expansion beside the same on libmaxflow, and stereo beside OpenCV's SGBM.
#include <fmt/core.h>

#include <opencv2/calib3d.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "datasets/photo_folder.h"
#include "datasets/photos/picture_file.h"
#include "densify/labelling/pixel_labelling.h"
#include "tools/bench/bench.h"
#include "tools/bench/peer_cuts.h"

namespace resurface::bench {
namespace {

struct LabelProblem {
  Lattice grid;
  LabelCosts costs;
};

// A figure for how good the labels are.
using Judge = std::function<double(const LabelProblem&, const Buffer<uint16_t>& labels)>;

cv::Mat greyFile(const Path& file) { return cv::imread(file, cv::IMREAD_GRAYSCALE); }

struct StereoSet {
  Path left, right, truth, scored;
  int greyPerPixel, disparities;

  [[nodiscard]] LabelProblem problem(Device device) const {
    const Image<Rgb> first = movedTo(device, readPhoto(left));
    LabelProblem made{gridFor(first), {}};
    made.costs = stereoCosts(made.grid, first, movedTo(device, readPhoto(right)), disparities);
    return made;
  }

  // The percentage that is off by more than 1.
  [[nodiscard]] double errorOf(const cv::Mat& found) const {
    cv::Mat difference;
    cv::addWeighted(found, 1, greyFile(truth), -1.0 / greyPerPixel, 0, difference, CV_32F);
    const cv::Mat counted = scored.empty() ? greyFile(truth) > 0 : greyFile(scored) == 255;
    return 100.0 * cv::countNonZero((cv::abs(difference) > 1) & counted) / cv::countNonZero(counted);
  }

  // Padded so that it covers the left margin too, and with its gaps filled from the farther side.
  [[nodiscard]] cv::Mat sgbm() const {
    const int range = (disparities + 15) / 16 * 16;
    std::array photos{cv::imread(left), cv::imread(right)};
    for (cv::Mat& photo : photos) cv::copyMakeBorder(photo.clone(), photo, 0, 0, range, 0, cv::BORDER_REPLICATE);
    cv::Mat sixteenths;
    cv::StereoSGBM::create(0, range, 3, 8 * 27, 32 * 27, 1, 63, 10, 100, 2, cv::StereoSGBM::MODE_HH)
        ->compute(photos[0], photos[1], sixteenths);
    cv::Mat1f found;
    sixteenths.colRange(range, sixteenths.cols).convertTo(found, CV_32F, 1.0 / 16);
    for (int y = 0; y < found.rows; ++y) {
      for (float *x = found[y], *end = x + found.cols; x != end;) {
        float* next = std::find_if(x, end, [](float value) { return value >= 0; });
        std::fill(x, next, std::min(x == found[y] ? INFINITY : x[-1], next == end ? INFINITY : *next));
        x = next == end ? end : next + 1;
      }
    }
    return found;
  }
};

LabelProblem denoisingProblem(Device device, const cv::Mat& noisy, const cv::Mat& known,
                              const DenoiseOptions& options) {
  const Image<uint8_t> image = fromOpenCv<uint8_t>(noisy, device);
  LabelProblem made{gridFor(image), {}};
  made.costs =
      denoisingCosts(made.grid, image, known.empty() ? Image<uint8_t>() : fromOpenCv<uint8_t>(known, device), options);
  return made;
}

// Photomontage (Agarwala et al. 2004): any photo that covers a pixel will do, and a seam costs what it shows.
LabelProblem panoramaProblem(Device device, const Path& folder) {
  std::vector<Image<Rgb>> photos;
  for (const DatasetPhoto& photo : listPhotos(folder, {})) photos.push_back(readPhoto(photo.path));
  const Lattice grid = gridFor(photos[0]);
  const kernels::LatticeView<4> view = grid.view<4>();
  std::vector<uint16_t> data(photos.size() * grid.nodeCount());
  std::vector<Rgba> colours(data.size());
  for (size_t i = 0; i < data.size(); ++i) {
    const Vec3i position = view.placeOf(i % grid.nodeCount());
    if (!view.holds(position)) continue;
    const auto covers = [&](const Image<Rgb>& photo) { return scaledLuma(photo.view()(position.x, position.y)) > 0; };
    const Image<Rgb>& photo = photos[i / grid.nodeCount()];
    const auto [r, g, b] = photo.view()(position.x, position.y);
    colours[i] = {r, g, b, 0};
    data[i] = !covers(photo) && std::ranges::any_of(photos, covers) ? UINT16_MAX : 0;
  }
  std::vector<int32_t> weights(grid.edgeCount());
  forEachEdge(grid,
              [&](int, const kernels::Arc& arc) { weights[arc.edge] = view.holds(view.placeOf(arc.head)) ? 1 : 0; });
  const auto count = static_cast<int>(photos.size());
  return {
      Lattice::grid(device, 4, grid.size()),
      {count, upload(device, data), upload(device, weights), truncatedDistances(count, 1, 1), upload(device, colours)}};
}

struct LabelBenchmark {
  std::function<LabelProblem(Device)> problem;
  Judge judge;
  std::shared_ptr<double> peerEnergy = std::make_shared<double>(NAN);

  // The time is that to our own rule for stopping; the energy, that at which no move gains any more.
  void runPeer(benchmark::State& state) const {
    const LabelProblem made = problem(Device::Cpu);
    const auto& [grid, costs] = made;
    const auto start = std::chrono::steady_clock::now();
    PeerExpansion peer(grid, costs);
    peer.run(MoveOptions().leastGain);
    state.counters["ms"] = 1e3 * secondsSince(start);
    peer.run(0);
    state.counters["energy"] = *peerEnergy = static_cast<double>(peer.energy());
    if (judge) state.counters["quality"] = judge(made, upload(Device::Cpu, peer.labels()));
  }

  void runOurs(benchmark::State& state, Device device, const std::string& variant) const {
    const LabelProblem made = problem(device);
    const auto& [grid, costs] = made;
    MoveOptions options;
    options.incremental = variant == "incremental" || variant == "both";
    options.coarserLevels = variant == "pyramid" || variant == "both" ? 1 : 0;
    Labelling labelling;
    // The first run on a GPU also fills its memory pool.
    for (int run = device == Device::Cuda ? 0 : 1; run < 2; ++run) {
      labelling = {};
      const auto start = std::chrono::steady_clock::now();
      minimiseEnergy(grid, costs, options, labelling);
      state.counters["ms"] = 1e3 * secondsSince(start);
    }
    state.counters["cycles"] = labelling.cycles;
    state.counters["energy"] = static_cast<double>(labelling.energy);
    if (*peerEnergy > 0)
      state.counters["percent_above"] = 100 * (static_cast<double>(labelling.energy) / *peerEnergy - 1);
    if (judge) state.counters["quality"] = judge(made, labelling.labels);
  }

  void addAs(const std::string& name, bool withPeer) const {
    if (withPeer) addOnce("labels/" + name + "/libmaxflow", [*this](benchmark::State& state) { runPeer(state); });
    for (const Device device : devices()) {
      for (const std::string variant : {"plain", "incremental", "pyramid", "both"}) {
        addOnce(fmt::format("labels/{}/{}/{}", name, gpu::nameOf(device), variant),
                [*this, device, variant](benchmark::State& state) { runOurs(state, device, variant); });
      }
    }
  }
};

void addStereo(const Path& folder) {
  const auto middlebury = [&](const char* name, int greyPerPixel, int disparities) {
    const Path set = folder / name;
    return StereoSet{set / "imL.png",    set / "imR.png", set / "groundtruth.png",
                     set / "nonocc.png", greyPerPixel,    disparities};
  };
  const Path aloe = folder / "aloe_full";
  for (const auto& named : {std::pair{"tsukuba", middlebury("tsukuba", 16, 16)},
                            {"teddy", middlebury("teddy", 4, 60)},
                            {"aloe", {aloe / "aloeL.jpg", aloe / "aloeR.jpg", aloe / "aloeGT.png", {}, 1, 224}}}) {
    const StereoSet& set = named.second;
    LabelBenchmark{[=](Device device) { return set.problem(device); },
                   [=](const LabelProblem& made, const Buffer<uint16_t>& labels) {
                     return set.errorOf(toOpenCv(disparitiesOf(made.grid, made.costs, labels)));
                   }}
        .addAs(named.first, set.disparities < 100);
    addOnce(fmt::format("labels/{}/sgbm", named.first),
            [=](benchmark::State& state) { state.counters["quality"] = set.errorOf(set.sgbm()); });
  }
}

Judge psnrAgainst(const cv::Mat& clean) {
  return [=](const LabelProblem& made, const Buffer<uint16_t>& labels) {
    cv::Mat bytes;
    toOpenCv(labelsAsImage(made.grid, labels)).convertTo(bytes, CV_8U);
    return cv::PSNR(bytes, clean);
  };
}

void addDenoising(const Path& data) {
  const auto fromFiles = [=](const std::string& name, const DenoiseOptions& options) {
    return [=](Device device) {
      return denoisingProblem(device, greyFile(data / "denoise" / (name + "-input.png")),
                              greyFile(data / "denoise" / (name + "-mask.png")), options);
    };
  };
  const Judge house = psnrAgainst(greyFile(data / "denoise/house-ground-truth.png"));
  LabelBenchmark{fromFiles("penguin", {25, 2, 200}), {}}.addAs("penguin", true);
  LabelBenchmark{fromFiles("house", {5, 2}), house}.addAs("house_squared", true);
  LabelBenchmark{fromFiles("house", {}), house}.addAs("house_default", true);
  const cv::Mat clean = greyPhoto(data, 5, 1000, 1000);
  cv::Mat noisy(clean.size(), CV_16S);
  cv::RNG(1).fill(noisy, cv::RNG::NORMAL, 0, 20);
  cv::add(clean, noisy.clone(), noisy, cv::noArray(), CV_8U);
  LabelBenchmark{[=](Device device) { return denoisingProblem(device, noisy, {}, {}); }, psnrAgainst(clean)}.addAs(
      "denoise_1000", false);
}

}  // namespace

void addLabelling(const Path& data) {
  if (exists(data / "stereo")) addStereo(data / "stereo");
  if (exists(data / "denoise")) addDenoising(data);
  if (exists(data / "panorama")) {
    LabelBenchmark{[=](Device device) { return panoramaProblem(device, data / "panorama"); }, {}}.addAs("panorama",
                                                                                                        true);
  }
}

}  // namespace resurface::bench
