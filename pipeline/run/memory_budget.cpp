#include "pipeline/run/memory_budget.h"

#include <fmt/core.h>

#include <map>

#include "gpu/base/error.h"
#include "gpu/cache/steps.h"
#include "gpu/memory/gpu_budget.h"

namespace resurface {
namespace {

// Measured, and rounded up.
constexpr double kCudaHostBytes = 250e6;

// More gains little, so without a limit from the user this holds however much is free.
constexpr MemoryNeed kUsualWork{1.7e9, 6e9};

// The same for the cache. CPUs take far longer over a photo than over reading its parts again, so they need only its
// neighbourhood at hand. A GPU would mostly wait for the disk and for decoding.
MemoryNeed usualCache(const SetSize& set, Device device, double spareHostBytes) {
  constexpr double kBytesPerPixel = 600;  // some 30 views' images and maps
  double pixels = 0;
  for (const Vec2<int>& size : set.photos) pixels = greater(pixels, 1.0 * size.x * size.y);
  const double neighbourhood = clampTo(kBytesPerPixel * pixels, 150e6, 700e6);
  return {device == Device::Cuda ? greater(neighbourhood, 0.1 * spareHostBytes) : neighbourhood, INFINITY};
}

}  // namespace

MemoryBudget::MemoryBudget(std::vector<Vec2<int>> sizes, size_t hostLimit, bool hasGpuLimit)
    : set_{std::move(sizes)},
      available_{lesser(availableHostBytes(), hostLimit > 0 ? static_cast<double>(hostLimit) : INFINITY), 0},
      hasHostLimit_(hostLimit > 0),
      hasGpuLimit_(hasGpuLimit) {
  std::erase_if(set_.photos, [](const Vec2<int>& size) { return size.x == 0; });
}

MemoryBudget::~MemoryBudget() {
  gpu::setThreadCount(threads_);
  for (const Device device : {Device::Cpu, Device::Cuda}) {
    limitCacheBytes(device, SIZE_MAX);
    limitStepBytes(device, SIZE_MAX);
  }
}

StageMemory MemoryBudget::memoryOf(const StageType& stage, const Config& config, Device device) const {
  return stage.memory != nullptr ? stage.memory(set_, config, device) : StageMemory{0, set_.bytesToDecode()};
}

MemoryNeed MemoryBudget::standingNeed(const Config& config, Device device) const {
  double maximum = 0;
  for (const StageType& stage : planned_) maximum = greater(maximum, memoryOf(stage, config, device).standing);
  return {kProgramBytes + (device == Device::Cuda ? kCudaHostBytes : 0) + maximum, 0};
}

MemoryNeed MemoryBudget::maxItemNeed(const Config& config, Planned stages, Device device) const {
  MemoryNeed maximum;
  for (const StageType& stage : stages) {
    const auto [standing, host, onDevice] = memoryOf(stage, config, device);
    const MemoryNeed need = device == Device::Cpu ? MemoryNeed{host + onDevice, 0} : MemoryNeed{host, onDevice};
    maximum = {greater(maximum.host, need.host), greater(maximum.gpu, need.gpu)};
  }
  return maximum;
}

bool MemoryBudget::fits(const Config& config, Planned stages, Device device) const {
  const MemoryNeed item = maxItemNeed(config, stages, device);
  return standingNeed(config, device).host + item.host <= available_.host && item.gpu <= available_.gpu;
}

std::string MemoryBudget::shortageOf(const Config& config, Device device) const {
  const MemoryNeed item = maxItemNeed(config, planned_, device);
  const double host = standingNeed(config, device).host + item.host;
  const bool isHost = host > available_.host;
  return fmt::format("about {:.0f} MiB of {}memory, and {:.0f} MiB are available", (isHost ? host : item.gpu) / 0x1p20,
                     isHost ? "" : "GPU ", (isHost ? available_.host : available_.gpu) / 0x1p20);
}

std::string MemoryBudget::remedyFor(Config config, Device device) const {
  if (config.mesh.watertight && set_.countedPoints)
    return "A watertight mesh is made in one piece: raise mesh.cell, or lower --quality.";
  config.texture = config.texture.grownFor(static_cast<size_t>(set_.points(config)));
  std::map<std::string_view, int> settings;
  for (const StageType& stage : planned_) {
    for (const MemoryKnob& knob : stage.knobs) {
      int& value = knob.valueIn(config);
      while (value > knob.minimum && !fits(config, {&stage, 1}, device))
        settings[knob.name] = value = std::max(value * 9 / 10, knob.minimum);
    }
  }
  if (!fits(config, planned_, device)) return "Allow more, use fewer or smaller photos, or lower features.count.";
  std::string words = "It would fit with";
  for (const auto& [name, value] : settings) words += fmt::format(" --set {}={}", name, value);
  return words;
}

Device MemoryBudget::allot(const Config& config, size_t first, size_t last, Device device, bool mayFallBack,
                           std::vector<std::string>& warnings) {
  planned_ = std::span(config.stages).first(last + 1).subspan(first);
  if (device == Device::Cuda && available_.gpu == 0) available_.gpu = static_cast<double>(gpu::availableGpuBytes());
  if (!fits(config, planned_, device)) {
    const std::string shortage = shortageOf(config, device);
    if (!mayFallBack || !fits(config, planned_, Device::Cpu)) {
      throw Error(Error::Kind::OutOfResource, fmt::format("the run needs {}. {}", shortage, remedyFor(config, device)));
    }
    warnings.push_back(fmt::format("the GPU is not used: the run needs {}. The result is the same.", shortage));
    device = Device::Cpu;
  }
  // Of the memory left after one item, half goes to the cache and 40% to more items at once. The rest allows for the
  // estimates.
  const MemoryNeed item = maxItemNeed(config, planned_, device);
  const auto share = [&](Device side, double MemoryNeed::*bytes, bool hasLimit) {
    const double spare = available_.*bytes - standingNeed(config, device).*bytes - item.*bytes;
    const double work =
        item.*bytes + lesser(0.4 * spare, hasLimit ? INFINITY : greater(kUsualWork.*bytes - item.*bytes, 0.0));
    limitCacheBytes(
        side, static_cast<size_t>(lesser(0.5 * spare, hasLimit ? INFINITY : usualCache(set_, device, spare).*bytes)));
    limitStepBytes(side, static_cast<size_t>(work));
    return item.*bytes + 0.4 * spare;
  };
  if (device == Device::Cuda) share(Device::Cuda, &MemoryNeed::gpu, hasGpuLimit_);
  const double work = share(Device::Cpu, &MemoryNeed::host, hasHostLimit_);
  // Any thread may decode a photo.
  gpu::setThreadCount(static_cast<int>(clampTo(work / (set_.bytesToDecode() + 1), 1.0, 1.0 * threads_)));
  return device;
}

}  // namespace resurface
