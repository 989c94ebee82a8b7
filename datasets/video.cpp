#include "datasets/video.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "datasets/codecs.h"
#include "gpu/error.h"

namespace resurface {
namespace {

// A running ffmpeg, and what it writes.
class Ffmpeg {
 public:
  explicit Ffmpeg(std::vector<std::string> words) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const int failure = posix_spawnp(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure == 0) {
      output_ = fdopen(ends[0], "rb");
      return;
    }
    close(ends[0]);
    throw Error(Error::Kind::BadInput,
                "reading a video needs the ffmpeg program, which is not on the path. Install it, as with `apt-get "
                "install ffmpeg`.");
  }
  Ffmpeg(const Ffmpeg&) = delete;
  Ffmpeg& operator=(const Ffmpeg&) = delete;
  ~Ffmpeg() {
    if (output_ != nullptr) finish();
  }

  // From a stream of PPM files.
  std::optional<Image<Rgb>> nextFrame() {
    int width = 0;
    int height = 0;
    if (std::fscanf(output_, "P6 %9d %9d 255", &width, &height) != 2 || std::fgetc(output_) != '\n' ||
        !isWithinPixelLimit(width, height))
      return std::nullopt;
    Image<Rgb> frame(Device::Cpu, width, height);
    if (std::fread(frame.pixels.data(), frame.pixels.bytes(), 1, output_) != 1) return std::nullopt;
    return frame;
  }

  // Whether it succeeded.
  bool finish() {
    std::fclose(std::exchange(output_, nullptr));
    int status = 1;
    waitpid(process_, &status, 0);
    return status == 0;
  }

 private:
  pid_t process_ = 0;
  std::FILE* output_ = nullptr;
};

}  // namespace

bool looksLikeVideo(const Path& path) {
  constexpr std::array kSuffixes{".3gp",  ".avi", ".m2ts", ".m4v", ".mkv", ".mov",  ".mp4",
                                 ".mpeg", ".mpg", ".mts",  ".mxf", ".ts",  ".webm", ".wmv"};
  return std::ranges::find(kSuffixes, lowerCaseSuffix(path)) != kSuffixes.end() &&
         std::filesystem::is_regular_file(path);
}

void forEachFrame(const Path& video, int mostWidth, const std::function<void(size_t, const Image<Rgb>&)>& use) {
  // Only files, since a playlist may pose as a video; and exact scaling, which is the same on every processor.
  Ffmpeg ffmpeg({"ffmpeg",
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
  size_t count = 0;
  while (const std::optional<Image<Rgb>> frame = ffmpeg.nextFrame()) use(count++, *frame);
  if (ffmpeg.finish() && count > 0) return;
  throw Error(Error::Kind::BadInput,
              fmt::format("ffmpeg cannot read {}: it is cut off, damaged or not a video. Copy or export it again.",
                          video.string()));
}

}  // namespace resurface
