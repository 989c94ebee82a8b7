#include "pipeline/video_frames.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "datasets/photo_file.h"
#include "datasets/video.h"
#include "features/frame_choice.h"
#include "gpu/digest.h"

namespace resurface {
namespace {

constexpr int kWidthForChoosing = 640;

uint64_t digestOfLargeFile(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string chunk(size_t{1} << 20, '\0');
  uint64_t digest = 0;
  while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
    digest = digestOf(std::string_view(chunk).substr(0, file.gcount()), digest);
  return digest;
}

}  // namespace

Path framesOf(const Path& video, const Path& output, Console& console) {
  Path folder = output / "frames" / fmt::format("{:016x}", digestOfLargeFile(video));
  if (std::filesystem::exists(folder)) return folder;
  console.line(fmt::format("Choosing frames of {}", video.string()));
  FrameChooser chooser;
  forEachFrame(video, kWidthForChoosing, [&](size_t /*number*/, const Image<Rgb>& frame) { chooser.add(frame); });
  const std::vector<size_t> chosen = chooser.choice();
  const Path partial = output / "frames/.partial";
  std::filesystem::remove_all(partial);
  const Progress progress = console.progressOf("frames");
  forEachFrame(video, INT32_MAX, [&](size_t number, const Image<Rgb>& frame) {
    if (!std::ranges::binary_search(chosen, number)) return;
    writeFile(partial / fmt::format("{:06}.jpg", number), encodeJpeg(frame, 97));
    progress(number + 1, chosen.back() + 1);
  });
  std::filesystem::rename(partial, folder);
  return folder;
}

}  // namespace resurface
