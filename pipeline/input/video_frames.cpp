#include "pipeline/input/video_frames.h"

#include <fmt/core.h>

#include <algorithm>

#include "datasets/io/file_digest.h"
#include "datasets/photos/photo_file.h"
#include "datasets/photos/video.h"
#include "features/photos/frame_choice.h"

namespace resurface {
namespace {

// Every frame is examined, so a small copy keeps that pass quick. Only the chosen frames are kept at full size.
constexpr int kWidthForChoosing = 640;
// Frames are compressed a second time here, and JPEG artefacts would disturb matching.
constexpr int kFrameQuality = 97;

// Raise this when a change makes the same video give other frames, so that old folders are not reused.
constexpr uint64_t kFramesVersion = 2;

}  // namespace

Path framesOf(const Path& video, const Path& output, Console& console) {
  Path folder = output / "frames" / fmt::format("{:016x}", digestOfFile(video) + kFramesVersion);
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
    writeFile(partial / fmt::format("{:06}.jpg", number), encodeJpeg(frame, kFrameQuality));
    progress(number + 1, chosen.back() + 1);
  });
  std::filesystem::rename(partial, folder);
  return folder;
}

}  // namespace resurface
