#include "pipeline/memory_budget.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <climits>
#include <fstream>
#include <map>

#include "densify/depth/resample.h"
#include "densify/tiles/tile_jobs.h"
#include "gpu/base/error.h"
#include "gpu/memory/gpu_budget.h"

namespace resurface {
namespace {

// Measured, and rounded up.
constexpr double kProgramBytes = 150e6;
constexpr double kCudaHostBytes = 250e6;
constexpr double kBytesPerFeature = 300;  // with its matches and tracks
constexpr double kModelBytesPerFeature = 80;
constexpr double kBytesPerAdjustedPhoto = 4e5;
constexpr double kLeastPixelsPerFeature = 25;
constexpr double kBytesPerTexturedFace = 500;
constexpr double kMostPointsPerPixel = 0.3;

// More gains little, so without a limit from the user these hold however much is free.
constexpr MemoryNeed kUsualCache{700e6, 4e9};
constexpr MemoryNeed kUsualWork{1.7e9, 6e9};

// The option that makes a stage's items smaller.
struct Knob {
  std::string_view stage;
  std::string_view name;
  int& (*valueIn)(Config&);
  int least;
};

constexpr std::array<Knob, 5> kKnobs{{
    {"features", "features.max_size", [](Config& config) -> int& { return config.features.maxSize; }, 128},
    {"depth", "depth.max_size", [](Config& config) -> int& { return config.depth.maxSize; }, 64},
    {"mesh", "fuse.tile_points", [](Config& config) -> int& { return config.fuse.tilePoints; }, 50000},
    {"mesh", "depth.max_size", [](Config& config) -> int& { return config.depth.maxSize; }, 64},
    {"texture", "texture.megapixels", [](Config& config) -> int& { return config.texture.megapixels; }, 1},
}};

// The number after a word of a file, or its first word.
std::optional<double> numberIn(const Path& path, const std::string& after = "") {
  std::ifstream file(path);
  for (std::string word; word != after && file >> word;) continue;
  double value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

// A group's limit binds all below it. Within a container, its own group is the root.
double controlGroupLimit(const Path& root) {
  double limit = INFINITY;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool isUnified = line.starts_with("0::");
    if (!isUnified && line.find(":memory:") == std::string::npos) continue;
    for (Path group = line.substr(line.find('/'));; group = group.parent_path()) {
      const Path folder = root / (isUnified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory") / group.relative_path();
      limit = lesser(numberIn(folder / (isUnified ? "memory.max" : "memory.limit_in_bytes")).value_or(INFINITY), limit);
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

}  // namespace

double availableHostBytes(const Path& root) {
  const auto kibibytes = [&](const char* file, const char* word, double otherwise) {
    return 1024 * numberIn(root / file, word).value_or(otherwise);
  };
  const double held = kibibytes("proc/self/status", "RssAnon:", 0);
  const double system =
      kibibytes("proc/meminfo", "MemAvailable:", INFINITY) + kibibytes("proc/meminfo", "SwapFree:", 0) + held;
  rlimit addresses{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  const double addressable =
      static_cast<double>(addresses.rlim_cur) - kibibytes("proc/self/status", "VmSize:", 0) + held + kProgramBytes;
  return std::min({system, addressable, controlGroupLimit(root)});
}

size_t featureBytesFor(std::span<const Vec2<int>> sizes, const FeatureOptions& options) {
  double most = 0;
  for (const Vec2<int>& size : sizes) {
    double scale = 2;
    while (scale * greater(size.x, size.y) > options.maxSize) scale /= 2;
    most = greater(most, (4 + (options.kind == "sift" ? 80 : 40) * square(scale)) * size.x * size.y);
  }
  return static_cast<size_t>(most);
}

MemoryBudget::MemoryBudget(std::vector<Vec2<int>> sizes, size_t hostLimit, bool hasGpuLimit)
    : sizes_(std::move(sizes)),
      available_{lesser(availableHostBytes(), hostLimit > 0 ? static_cast<double>(hostLimit) : INFINITY), 0},
      hasHostLimit_(hostLimit > 0),
      hasGpuLimit_(hasGpuLimit) {
  std::erase_if(sizes_, [](const Vec2<int>& size) { return size.x == 0; });
}

MemoryBudget::~MemoryBudget() {
  gpu::setThreadCount(threads_);
  for (const Device device : {Device::Cpu, Device::Cuda}) {
    limitShelfBytes(device, SIZE_MAX);
    limitStepBytes(device, SIZE_MAX);
  }
}

double MemoryBudget::pixelsAt(int maxSize, bool ofLargest) const {
  double pixels = 0;
  for (const Vec2<int>& size : sizes_) {
    const Intrinsics dense = denseIntrinsics(Intrinsics::centred(size.x, size.y, 1), maxSize);
    pixels = ofLargest ? greater(pixels, 1.0 * dense.width * dense.height) : pixels + 1.0 * dense.width * dense.height;
  }
  return pixels;
}

double MemoryBudget::pointsFor(const Config& config) const {
  return points_.value_or(kMostPointsPerPixel * pixelsAt(config.depth.maxSize, false));
}

MemoryNeed MemoryBudget::standingNeed(const Config& config, Device device) const {
  double host = kProgramBytes + (device == Device::Cuda ? kCudaHostBytes : 0);
  for (const Vec2<int>& size : sizes_) {
    const auto features = lesser<double>(config.features.count, size.x / kLeastPixelsPerFeature * size.y);
    if (holdsFeatures_) {
      host += kBytesPerAdjustedPhoto + kBytesPerFeature * features;
    } else if (holdsModel_) {
      host += kModelBytesPerFeature * features;
    }
  }
  return {host, 0};
}

MemoryNeed MemoryBudget::itemNeed(const Config& config, std::string_view stage, Device device) const {
  const double photo = 2 * sizeof(Rgb) * pixelsAt(INT_MAX, true);  // decoding takes a copy
  const double depthPixels = pixelsAt(config.depth.maxSize, false);
  const double points = pointsFor(config);
  double host = photo;
  size_t onDevice = 0;
  if (stage == "features") onDevice = featureBytesFor(sizes_, config.features);
  if (stage == "depth" || stage == "fuse")
    onDevice = depthBytesFor(static_cast<size_t>(pixelsAt(config.depth.maxSize, true)));
  if (stage == "mesh") {
    // A solid is one tile, which is weighed only once its points are counted.
    const double inTile = config.mesh.watertight && points_ ? points : lesser<double>(points, config.fuse.tilePoints);
    onDevice = meshBytesFor(static_cast<size_t>(inTile), static_cast<size_t>(depthPixels), config.mesh);
    host = device == Device::Cuda ? 60 * inTile : 0;
  }
  if (stage == "texture") {
    const TextureOptions texture = config.texture.grownFor(static_cast<size_t>(points));
    host += kBytesPerTexturedFace * lesser<double>(texture.faces, points) +
            4.0 * lesser(1e6 * texture.megapixels, 0.6 * pixelsAt(config.texture.maxSize, false));
  }
  const auto bytes = static_cast<double>(onDevice);
  return device == Device::Cpu ? MemoryNeed{host + bytes, 0} : MemoryNeed{host, bytes};
}

MemoryNeed MemoryBudget::mostItemNeed(const Config& config, std::span<const std::string_view> stages,
                                      Device device) const {
  MemoryNeed most;
  for (const std::string_view stage : stages) {
    const MemoryNeed need = itemNeed(config, stage, device);
    most = {greater(most.host, need.host), greater(most.gpu, need.gpu)};
  }
  return most;
}

bool MemoryBudget::fits(const Config& config, std::span<const std::string_view> stages, Device device) const {
  const MemoryNeed item = mostItemNeed(config, stages, device);
  return standingNeed(config, device).host + item.host <= available_.host && item.gpu <= available_.gpu;
}

std::string MemoryBudget::shortageOf(const Config& config, std::span<const std::string_view> stages,
                                     Device device) const {
  const MemoryNeed item = mostItemNeed(config, stages, device);
  const double host = standingNeed(config, device).host + item.host;
  const bool isHost = host > available_.host;
  return fmt::format("about {:.0f} MiB of {}memory, and {:.0f} MiB are available", (isHost ? host : item.gpu) / 0x1p20,
                     isHost ? "" : "GPU ", (isHost ? available_.host : available_.gpu) / 0x1p20);
}

std::string MemoryBudget::remedyFor(Config config, std::span<const std::string_view> stages, Device device) const {
  if (config.mesh.watertight && points_)
    return "A watertight mesh is made in one piece: raise mesh.cell, or lower --quality.";
  config.texture = config.texture.grownFor(static_cast<size_t>(pointsFor(config)));
  std::map<std::string_view, int> settings;
  for (const Knob& knob : kKnobs) {
    int& value = knob.valueIn(config);
    while (std::ranges::count(stages, knob.stage) > 0 && value > knob.least && !fits(config, {&knob.stage, 1}, device))
      settings[knob.name] = value = std::max(value * 9 / 10, knob.least);
  }
  if (!fits(config, stages, device)) return "Allow more, use fewer or smaller photos, or lower features.count.";
  std::string words = "It would fit with";
  for (const auto& [name, value] : settings) words += fmt::format(" --set {}={}", name, value);
  return words;
}

Device MemoryBudget::allot(const Config& config, size_t first, size_t last, Device device, bool mayFallBack,
                           std::vector<std::string>& warnings) {
  const std::span<const std::string_view> stages = std::span(kStageNames).first(last + 1).subspan(first);
  const auto runs = [&](std::string_view stage) { return std::ranges::count(stages, stage) > 0; };
  holdsFeatures_ = runs("features") || runs("match") || runs("sparse");
  holdsModel_ = runs("depth") || runs("texture");
  if (device == Device::Cuda && available_.gpu == 0) available_.gpu = static_cast<double>(gpu::availableGpuBytes());
  if (!fits(config, stages, device)) {
    const std::string shortage = shortageOf(config, stages, device);
    if (!mayFallBack || !fits(config, stages, Device::Cpu)) {
      throw Error(Error::Kind::OutOfResource,
                  fmt::format("the run needs {}. {}", shortage, remedyFor(config, stages, device)));
    }
    warnings.push_back(fmt::format("the GPU is not used: the run needs {}. The result is the same.", shortage));
    device = Device::Cpu;
  }
  // What one item leaves goes to the cache, and to more items at once.
  const MemoryNeed item = mostItemNeed(config, stages, device);
  const auto share = [&](Device side, double MemoryNeed::*bytes, bool hasLimit) {
    const double spare = available_.*bytes - standingNeed(config, device).*bytes - item.*bytes;
    const double work =
        item.*bytes + lesser(0.4 * spare, hasLimit ? INFINITY : greater(kUsualWork.*bytes - item.*bytes, 0.0));
    limitShelfBytes(side, static_cast<size_t>(lesser(0.5 * spare, hasLimit ? INFINITY : kUsualCache.*bytes)));
    limitStepBytes(side, static_cast<size_t>(work));
    return item.*bytes + 0.4 * spare;
  };
  if (device == Device::Cuda) share(Device::Cuda, &MemoryNeed::gpu, hasGpuLimit_);
  const double work = share(Device::Cpu, &MemoryNeed::host, hasHostLimit_);
  // Any thread may decode a photo.
  gpu::setThreadCount(
      static_cast<int>(clampTo(work / (itemNeed(config, "ingest", device).host + 1), 1.0, 1.0 * threads_)));
  return device;
}

}  // namespace resurface
