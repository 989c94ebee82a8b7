#include "pipeline/run/request.h"

#include <fmt/core.h>

#include "gpu/base/error.h"

namespace resurface {

Device chooseDevice(std::optional<Device> wanted, std::vector<std::string>& warnings) {
  if (wanted == Device::Cpu) return Device::Cpu;
  const std::optional<std::string> obstacle = gpu::whyCudaIsUnavailable();
  if (!obstacle) return Device::Cuda;
  if (wanted == Device::Cuda) {
    throw Error(
        Error::Kind::OutOfResource,
        fmt::format("CUDA is not available: {}. Mend that, or use --device cpu for the same result.", *obstacle));
  }
  if (std::filesystem::exists("/dev/nvidiactl"))
    warnings.push_back(fmt::format("this machine's NVIDIA GPU is not used: {}.", *obstacle));
  return Device::Cpu;
}

}  // namespace resurface
