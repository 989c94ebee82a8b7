#include "datasets/photos/video.h"

#include <endian.h>
#include <fmt/core.h>

#include <algorithm>

#include "datasets/io/child_process.h"
#include "datasets/io/text_table.h"
#include "datasets/photos/codecs.h"
#include "datasets/photos/colour_space.h"

namespace resurface {
namespace {

// Only the file protocol is allowed, since a playlist that poses as a video could name URLs.
std::vector<std::string> inputWordsFor(const char* program, const Path& video) {
  return {program,  "-loglevel", "fatal", "-protocol_whitelist",   "file",
          "-flags", "+bitexact", "-i",    "file:" + video.string()};
}

ColourSpace colourSpaceOf(const Path& video) {
  std::vector<std::string> words = inputWordsFor("ffprobe", video);
  words.insert(words.end(), {"-select_streams", "v:0", "-show_entries", "stream=color_primaries,color_transfer"});
  const std::string answer = ChildProcess(words, true).readAll();
  const auto says = [&](const char* text) { return answer.find(text) != std::string::npos; };
  return ColourSpace::ofCodePoints(says("primaries=bt2020") ? 9 : (says("primaries=smpte432") ? 12 : 1),
                                   says("transfer=smpte2084") ? 16 : (says("transfer=arib-std-b67") ? 18 : 1));
}

// Deinterlaces the frames marked as interlaced and makes pixels square, by arithmetic that is the same on every
// processor. The frames are then timed one a second to match the output rate, so that none is dropped or repeated; no
// flag for that works in every version of ffmpeg.
std::string filtersFor(int maxWidth) {
  return fmt::format(
      "bwdif=mode=send_frame:deint=interlaced,"
      "scale='min({},round(iw*max(sar,1)))':'round(ow/dar)':flags=bicubic+accurate_rnd+full_chroma_int+bitexact,"
      "settb=1,setpts=N",
      maxWidth);
}

// Reads one frame from a stream of PPM files, which have 16 bits a sample if there is a converter.
std::optional<Image<Rgb>> nextFrame(std::FILE* stream, const std::optional<SrgbConverter>& convert) {
  int width = 0;
  int height = 0;
  if (std::fscanf(stream, "P6 %9d %9d %*d", &width, &height) != 2 || std::fgetc(stream) != '\n' ||
      !isWithinPixelLimit(width, height))
    return std::nullopt;
  Image<Rgb> frame(Device::Cpu, width, height);
  if (!convert) {
    if (std::fread(frame.pixels.data(), frame.pixels.bytes(), 1, stream) != 1) return std::nullopt;
    return frame;
  }
  std::vector<std::array<uint16_t, 3>> row(width);
  for (int y = 0; y < height; ++y) {
    if (std::fread(row.data(), sizeof(row[0]), row.size(), stream) != row.size()) return std::nullopt;
    for (int x = 0; x < width; ++x)
      frame.view()(x, y) = (*convert)(be16toh(row[x][0]), be16toh(row[x][1]), be16toh(row[x][2]));
  }
  return frame;
}

}  // namespace

bool looksLikeVideo(const Path& path) {
  constexpr std::array kSuffixes{".3gp",  ".avi", ".m2ts", ".m4v", ".mkv", ".mov",  ".mp4",
                                 ".mpeg", ".mpg", ".mts",  ".mxf", ".ts",  ".webm", ".wmv"};
  return std::ranges::find(kSuffixes, lowerCaseSuffix(path)) != kSuffixes.end() &&
         std::filesystem::is_regular_file(path);
}

double frameRateOf(const Path& video) {
  std::vector<std::string> words = inputWordsFor("ffprobe", video);
  words.insert(words.end(), {"-select_streams", "v:0", "-show_entries", "stream=avg_frame_rate", "-of", "csv=p=0"});
  const std::string answer = ChildProcess(words, true).readAll();
  return parseFraction(answer.substr(0, answer.find_first_of(",\n"))).value_or(NAN);
}

void forEachFrame(const Path& video, int maxWidth, const std::function<void(size_t, const Image<Rgb>&)>& use) {
  std::optional<SrgbConverter> convert;
  if (const ColourSpace space = colourSpaceOf(video); space != ColourSpace{}) convert.emplace(space, 16);
  std::vector<std::string> words = inputWordsFor("ffmpeg", video);
  words.insert(words.end(), {"-nostdin", "-map", "0:v:0", "-vf", filtersFor(maxWidth), "-r", "1", "-pix_fmt",
                             convert ? "rgb48be" : "rgb24", "-c:v", "ppm", "-f", "image2pipe", "pipe:1"});
  ChildProcess ffmpeg(words);
  if (ffmpeg.output() == nullptr) {
    throw UnreadableVideo(
        "reading a video needs the ffmpeg program, which is not on the path. Install it, as with `apt-get "
        "install ffmpeg`.");
  }
  size_t count = 0;
  while (const std::optional<Image<Rgb>> frame = nextFrame(ffmpeg.output(), convert)) use(count++, *frame);
  if (ffmpeg.finish() && count > 0) return;
  throw UnreadableVideo(fmt::format(
      "ffmpeg cannot read {}: it is cut off, damaged or not a video. Copy or export it again.", video.string()));
}

}  // namespace resurface
