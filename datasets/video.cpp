#include "datasets/video.h"

#include <fmt/core.h>

#include <algorithm>

#include "datasets/child_process.h"
#include "datasets/codecs.h"
#include "gpu/error.h"

namespace resurface {
namespace {

// From a stream of PPM files.
std::optional<Image<Rgb>> nextFrame(std::FILE* stream) {
  int width = 0;
  int height = 0;
  if (std::fscanf(stream, "P6 %9d %9d 255", &width, &height) != 2 || std::fgetc(stream) != '\n' ||
      !isWithinPixelLimit(width, height))
    return std::nullopt;
  Image<Rgb> frame(Device::Cpu, width, height);
  if (std::fread(frame.pixels.data(), frame.pixels.bytes(), 1, stream) != 1) return std::nullopt;
  return frame;
}

}  // namespace

bool looksLikeVideo(const Path& path) {
  constexpr std::array kSuffixes{".3gp",  ".avi", ".m2ts", ".m4v", ".mkv", ".mov",  ".mp4",
                                 ".mpeg", ".mpg", ".mts",  ".mxf", ".ts",  ".webm", ".wmv"};
  return std::ranges::find(kSuffixes, lowerCaseSuffix(path)) != kSuffixes.end() &&
         std::filesystem::is_regular_file(path);
}

void forEachFrame(const Path& video, int mostWidth, const std::function<void(size_t, const Image<Rgb>&)>& use) {
  // Only files, since a playlist may pose as a video; and exact scaling, which is the same on every processor.
  ChildProcess ffmpeg({"ffmpeg",
                       "-nostdin",
                       "-loglevel",
                       "fatal",
                       "-protocol_whitelist",
                       "file",
                       "-flags",
                       "+bitexact",
                       "-i",
                       "file:" + video.string(),
                       "-map",
                       "0:v:0",
                       "-vsync",
                       "passthrough",
                       "-vf",
                       fmt::format("scale='min({},iw)':-1:flags=area+accurate_rnd+full_chroma_int+bitexact", mostWidth),
                       "-pix_fmt",
                       "rgb24",
                       "-c:v",
                       "ppm",
                       "-f",
                       "image2pipe",
                       "pipe:1"});
  if (ffmpeg.output() == nullptr) {
    throw Error(Error::Kind::BadInput,
                "reading a video needs the ffmpeg program, which is not on the path. Install it, as with `apt-get "
                "install ffmpeg`.");
  }
  size_t count = 0;
  while (const std::optional<Image<Rgb>> frame = nextFrame(ffmpeg.output())) use(count++, *frame);
  if (ffmpeg.finish() && count > 0) return;
  throw Error(Error::Kind::BadInput,
              fmt::format("ffmpeg cannot read {}: it is cut off, damaged or not a video. Copy or export it again.",
                          video.string()));
}

}  // namespace resurface
