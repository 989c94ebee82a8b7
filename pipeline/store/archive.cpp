#include "pipeline/store/archive.h"

#include "gpu/base/digest.h"
#include "gpu/primitives/bit_packing.h"

namespace resurface {

void Archive::moveBytes(void* data, size_t bytes) {
  const std::string_view content(static_cast<const char*>(data), bytes);
  uint64_t digest = 0;
  if (isReading()) {
    input_.read(static_cast<char*>(data), std::ssize(content)).read(reinterpret_cast<char*>(&digest), sizeof(digest));
    if (!input_ || digest != digestOf(content)) throw Damaged{};
  } else {
    digest = digestOf(content);
    output_->write(content);
    output_->write(bytesOf(std::span(&digest, 1)));
  }
}

void Archive::moveDeviceBytes(Device device, char* data, size_t bytes) {
  constexpr size_t kChunk = size_t{4} << 20;
  Buffer<char> staging(Device::Cpu, device == Device::Cpu ? 0 : std::min(kChunk, bytes));
  for (size_t done = 0; done < bytes; done += kChunk) {
    const size_t count = std::min(kChunk, bytes - done);
    if (device == Device::Cpu) {
      moveBytes(data + done, count);
      continue;
    }
    if (!isReading()) gpu::copyBytes(device, staging.data(), data + done, count);
    moveBytes(staging.data(), count);
    if (isReading()) gpu::copyBytes(device, data + done, staging.data(), count);
  }
}

void Archive::movePacked(Device device, uint32_t* words, size_t items, size_t width) {
  constexpr size_t kChunkItems = size_t{1} << 18;
  for (size_t done = 0; done < items; done += kChunkItems) {
    const size_t count = std::min(kChunkItems, items - done);
    Buffer<uint32_t> packed;
    if (!isReading()) packed = gpu::packBits(device, words + done * width, count, width);
    uint64_t size = packed.size();
    move(size);
    if (isReading()) packed = Buffer<uint32_t>(device, size);
    moveDeviceBytes(device, reinterpret_cast<char*>(packed.data()), packed.bytes());
    if (isReading() && !gpu::unpackBits(packed, words + done * width, count, width)) throw Damaged{};
  }
  if (device == Device::Cuda) gpu::synchronize();  // other threads have other streams
}

}  // namespace resurface
