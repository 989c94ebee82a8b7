#include "tests/support.h"

#include <sys/wait.h>

#include "datasets/render/scene.h"
#include "geometry/camera/rotation.h"
#include "geometry/frame/world_frame.h"

namespace resurface {

void OnEachDevice::SetUp() {
  if (device() == Device::Cuda && gpu::whyCudaIsUnavailable())
    GTEST_SKIP() << "no GPU: " << *gpu::whyCudaIsUnavailable();
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "resurface-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string errorOf(Error::Kind kind, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "no error was thrown";
  return "";
}

CommandResult runCommand(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) {
    command += '\'';
    for (const char letter : word) command += letter == '\'' ? "'\\''" : std::string(1, letter);
    command += "' ";
  }
  std::FILE* pipe = popen((command + "2>&1 </dev/null").c_str(), "r");
  std::string output;
  for (int letter = std::fgetc(pipe); letter != EOF; letter = std::fgetc(pipe)) output += static_cast<char>(letter);
  const int status = pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

Path programPath() { return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "resurface"; }

CommandResult runProgram(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), programPath());
  return runCommand(arguments);
}

Path sharedData(const std::string& name) {
  const Path path = Path(RESURFACE_SOURCE_DIR) / ".." / "shared" / "data" / name;
  return std::filesystem::exists(path) ? path : Path();
}

Vec3d randomVector(Random& random, double reach) {
  return Vec3d{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)} * reach;
}

Mat3d randomRotation(Random& random, double maxRadians) {
  const Vec3d axis = normalized(randomVector(random));
  return fromRotationVector(axis * random.uniform(0, maxRadians));
}

double gaussian(Random& random) {
  double sum = -6;
  for (int i = 0; i < 12; ++i) sum += random.uniform();
  return sum;
}

Image<uint8_t> noiseImage(int width, int height, uint32_t seed) {
  Image<uint8_t> image(Device::Cpu, width, height);
  Random random(seed);
  for (size_t i = 0; i < image.pixels.size(); ++i) image.pixels.data()[i] = random.below(256);
  return image;
}

std::vector<Image<Rgb>> renderAll(std::span<const Camera> cameras) {
  std::vector<Image<Rgb>> photos;
  for (const Camera& camera : cameras) photos.push_back(scene::render(camera));
  return photos;
}

SparseModel modelOfScene(std::span<const Camera> cameras, int pointsPerPhoto) {
  SparseModel model;
  Random random(11);
  for (const Camera& camera : cameras) {
    model.shots.push_back({static_cast<uint32_t>(model.lenses.size()), camera.pose});
    model.lenses.push_back({camera.intrinsics, Lens::Source::Given});
    for (int i = 0; i < pointsPerPhoto; ++i) {
      const Vec2d pixel{random.uniform(0, camera.intrinsics.width - 1),
                        random.uniform(0, camera.intrinsics.height - 1)};
      const std::optional<double> depth = scene::depthAt(camera, pixel);
      if (!depth) continue;
      SparsePoint point{
          camera.pose.centre + camera.ray(pixel) * *depth, {}, {}, static_cast<uint32_t>(model.points.size())};
      for (uint32_t photo = 0; photo < cameras.size(); ++photo) {
        if (!cameras[photo].sees(point.position)) continue;
        const Vec2d seen = *cameras[photo].project(point.position);
        const double hidden =
            cameras[photo].pose.toCamera(point.position).z - scene::depthAt(cameras[photo], seen).value_or(0);
        if (magnitude(hidden) < 1e-4) point.track.push_back({photo, seen.as<float>(), 2, 0.5F});
      }
      if (point.track.size() >= 2) model.points.push_back(point);
    }
  }
  return model;
}

double worstCentreError(const SparseModel& model, std::span<const Camera> truth) {
  std::vector<Vec3d> found;
  std::vector<Vec3d> wanted;
  for (const uint32_t photo : model.registeredPhotos()) {
    found.push_back(model.camera(photo).pose.centre);
    wanted.push_back(truth[photo].pose.centre);
  }
  if (found.size() < 3) return std::numeric_limits<double>::infinity();
  const Similarity fit = fitSimilarity(found, wanted);
  double worst = 0;
  for (size_t i = 0; i < found.size(); ++i) worst = greater(worst, norm(fit(found[i]) - wanted[i]));
  return worst;
}

}  // namespace resurface
