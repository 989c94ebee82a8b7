#include "pipeline/memory_budget.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <fstream>

#include "densify/depth/resample.h"
#include "gpu/error.h"

namespace resurface {
namespace {

// Measured, and rounded up; docs/performance.md has the runs.
constexpr double kProgramBytes = 150e6;
constexpr double kCudaHostBytes = 250e6;
constexpr double kBytesPerDepthPixel = 36;
constexpr double kBytesPerPointHeld = 110;
constexpr double kBytesPerPointMeshed = 1000;  // over the square of mesh.cell
// A setting that is offered must also fit the mesh, whose points are not known yet.
constexpr double kMostPointsPerPixel = 0.3;

double meshBytes(double points, double cell) {
  return points * (kBytesPerPointHeld + kBytesPerPointMeshed / square(cell));
}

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

MemoryBudget::MemoryBudget(std::vector<Vec2<int>> sizes, size_t hostLimit)
    : sizes_(std::move(sizes)),
      host_(lesser(availableHostBytes(), hostLimit > 0 ? static_cast<double>(hostLimit) : INFINITY)) {
  std::erase_if(sizes_, [](const Vec2<int>& size) { return size.x == 0; });
}

double MemoryBudget::photoBytes() const {
  double bytes = 0;
  for (const Vec2<int>& size : sizes_) bytes += 3.0 * size.x * size.y;
  return bytes;
}

double MemoryBudget::depthPixels(int maxSize) const {
  double pixels = 0;
  for (const Vec2<int>& size : sizes_) {
    const Intrinsics dense = denseIntrinsics(Intrinsics::centred(size.x, size.y, 1), maxSize);
    pixels += 1.0 * dense.width * dense.height;
  }
  return pixels;
}

MemoryNeed MemoryBudget::needOf(Device device, double denseBytes) const {
  if (device == Device::Cpu) return {kProgramBytes + photoBytes() + denseBytes, 0};
  return {kProgramBytes + kCudaHostBytes + photoBytes(), denseBytes};
}

std::string MemoryBudget::shortageOf(const MemoryNeed& need) const {
  const bool isHost = need.host > host_;
  return fmt::format("about {:.0f} MiB of {}memory, and {:.0f} MiB are available",
                     (isHost ? need.host : need.gpu) / 0x1p20, isHost ? "" : "GPU ", (isHost ? host_ : gpu_) / 0x1p20);
}

void MemoryBudget::requirePhotos() const {
  const MemoryNeed need = needOf(Device::Cpu, 0);
  if (fits(need)) return;
  const double share = greater(host_ - kProgramBytes, 0.0) / (2 * photoBytes());
  throw Error(Error::Kind::OutOfResource,
              fmt::format("the photos alone need {}. Allow more, or use {:.0f} of them, or scale them to {:.0f}%.",
                          shortageOf(need), std::floor(share * static_cast<double>(sizes_.size())),
                          std::floor(100 * std::sqrt(share))));
}

Device MemoryBudget::requireDepth(const Config& config, Device device, bool mayFallBack,
                                  std::vector<std::string>& warnings) const {
  const double bytes = kBytesPerDepthPixel * depthPixels(config.depth.maxSize);
  const MemoryNeed need = needOf(device, bytes);
  if (fits(need)) return device;
  if (mayFallBack && fits(needOf(Device::Cpu, bytes))) {
    warnings.push_back(
        fmt::format("the GPU is not used: the depth maps need {}. The result is the same.", shortageOf(need)));
    return Device::Cpu;
  }
  const auto fitsAll = [&](int size) {
    return fits(needOf(
        device, greater(kBytesPerDepthPixel, meshBytes(kMostPointsPerPixel, config.mesh.cell)) * depthPixels(size)));
  };
  int size = config.depth.maxSize / 16 * 16;
  while (size >= 64 && !fitsAll(size)) size -= 16;
  throw Error(Error::Kind::OutOfResource,
              fmt::format("the depth maps need {}. {}", shortageOf(need),
                          size >= 64 ? fmt::format("They would fit with --set depth.max_size={}", size)
                                     : "Use fewer photos, or stop with --until sparse."));
}

void MemoryBudget::requireMesh(const Config& config, Device device, size_t points) const {
  const auto needAt = [&](double cell) {
    return needOf(device, meshBytes(static_cast<double>(points), cell) + 4 * depthPixels(config.depth.maxSize));
  };
  if (fits(needAt(config.mesh.cell))) return;
  double cell = std::ceil(config.mesh.cell);
  while (cell <= 32 && !fits(needAt(cell))) ++cell;
  throw Error(Error::Kind::OutOfResource,
              fmt::format("the mesh needs {}. {}", shortageOf(needAt(config.mesh.cell)),
                          cell <= 32 ? fmt::format("It would fit with --set mesh.cell={}", cell) : "Lower --quality."));
}

}  // namespace resurface
