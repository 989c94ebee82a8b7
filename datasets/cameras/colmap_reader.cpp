#include "datasets/cameras/colmap_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "datasets/cameras/colmap_cameras.h"
#include "datasets/cameras/colmap_lens_fit.h"
#include "datasets/io/limits.h"
#include "datasets/io/word_reader.h"
#include "geometry/camera/rotation.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTextLayout = "a COLMAP text model";

// Text and binary models hold the same fields in the same order, so one parser reads both through these two classes.
class TextFields {
 public:
  explicit TextFields(WordReader reader) : reader_(std::move(reader)) {}

  bool nextRecord() { return !reader_.atEnd(); }
  int64_t id() { return reader_.whole(); }
  int64_t size() { return reader_.whole(); }
  double number() { return reader_.number(); }
  std::string name() { return std::string(reader_.restOfLine()); }
  std::string modelName() { return std::string(reader_.word()); }
  bool isCameraSensor() { return reader_.word() == "CAMERA"; }
  [[noreturn]] void fail(std::string_view cause) const { reader_.fail(cause); }

 private:
  WordReader reader_;
};

class BinaryFields {
 public:
  explicit BinaryFields(const Path& path)
      : path_(path), bytes_(readFile(path)), rest_(bytes_), records_(take<uint64_t>()) {}

  bool nextRecord() { return records_-- > 0; }
  int64_t id() { return take<uint32_t>(); }
  int64_t size() { return take<int64_t>(); }
  double number() {
    const auto value = take<double>();
    if (!std::isfinite(value)) fail("a number is not finite");
    return value;
  }
  std::string name() {
    std::string text(advance(rest_.find('\0'), 1));
    advance(1, 1);
    return text;
  }
  bool isCameraSensor() { return take<int32_t>() == 0; }
  void skipObservations() { advance(take<uint64_t>(), 24); }
  std::string modelName() {
    const auto number = take<int32_t>();
    const auto exact = std::ranges::find(colmapCameraModels(), number, &ColmapCameraModel::id);
    if (exact != colmapCameraModels().end()) return std::string(exact->name);
    const auto fitted = std::ranges::find(fittedColmapModels(), number, &FittedColmapModel::id);
    if (fitted != fittedColmapModels().end()) return std::string(fitted->name);
    return fmt::format("number {}", number);
  }
  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(Error::Kind::BadInput, fmt::format("{}, byte {}: {}. The file should be part of a COLMAP binary model.",
                                                   path_.string(), bytes_.size() - rest_.size(), cause));
  }

 private:
  std::string_view advance(size_t count, size_t bytesEach) {
    if (count > rest_.size() / bytesEach) fail("the file ends too early; copy or export it again");
    return std::exchange(rest_, rest_.substr(count * bytesEach)).substr(0, count * bytesEach);
  }

  template <class T>
  T take() {
    T value{};
    memcpy(&value, advance(1, sizeof(T)).data(), sizeof(T));
    return value;
  }

  Path path_;
  std::string bytes_;
  std::string_view rest_;
  uint64_t records_;
};

template <class Fields>
Intrinsics readLens(Fields& fields) {
  // A model that we lack is approximated by one of ours. A worse fit than this would show as error in the depth maps.
  constexpr double kMaxPixelsOff = 0.25;
  constexpr const char* kRemedy = "run `colmap image_undistorter` first, or use --ignore-calibration";
  const std::string name = fields.modelName();
  const auto exact = std::ranges::find(colmapCameraModels(), name, &ColmapCameraModel::name);
  const auto fitted = std::ranges::find(fittedColmapModels(), name, &FittedColmapModel::name);
  const bool isExact = exact != colmapCameraModels().end();
  if (!isExact && fitted == fittedColmapModels().end())
    fields.fail(fmt::format("the camera model {} is not supported; {}", printable(name), kRemedy));
  const std::array size{fields.size(), fields.size()};
  std::vector<double> parameters(isExact ? exact->parameterCount() : fitted->parameterCount());
  for (double& parameter : parameters) parameter = fields.number();
  if (std::ranges::min(size) < 1 || std::ranges::max(size) > 1 << 20) fields.fail("the image size is impossible");
  const auto width = static_cast<int>(size[0]);
  const auto height = static_cast<int>(size[1]);
  if (isExact) return exact->intrinsicsOf(width, height, parameters);
  const auto [lens, worstPixels] = fitted->fit(width, height, parameters);
  if (worstPixels > kMaxPixelsOff)
    fields.fail(fmt::format("our nearest lens model is up to {:.1f} pixels off this {} camera; {}", worstPixels, name,
                            kRemedy));
  return lens;
}

template <class Fields>
std::map<int64_t, Intrinsics> readCameras(Fields fields) {
  std::map<int64_t, Intrinsics> cameras;
  while (fields.nextRecord()) {
    const int64_t id = fields.id();
    const Intrinsics& lens = cameras[id] = readLens(fields);
    if (!(lens.fx > 0 && lens.fy > 0)) fields.fail("the focal length must be positive");
  }
  return cameras;
}

// By the id of each image in a frame of several cameras. The images' poses already hold what the rigs file says.
using RigSlots = std::map<int64_t, RigSlot>;

template <class Fields>
RigSlots readFrames(Fields fields) {
  RigSlots slots;
  while (fields.nextRecord()) {
    const int64_t frame = fields.id();
    fields.id();  // of the rig, whose pose follows
    for (int i = 0; i < 7; ++i) fields.number();
    RigSlots own;
    for (int64_t left = fields.id(); left > 0; --left) {
      const bool isCamera = fields.isCameraSensor();
      const RigSlot slot{fields.id(), frame};
      if (const int64_t image = fields.size(); isCamera) own[image] = slot;
    }
    if (own.size() > 1) slots.merge(own);
  }
  return slots;
}

template <class Fields>
void readImage(Fields& fields, const std::map<int64_t, Intrinsics>& cameras, const RigSlots& slots,
               DatasetPhoto& photo) {
  const auto slot = slots.find(fields.id());
  const Quaternion rotation{fields.number(), {fields.number(), fields.number(), fields.number()}};
  const Vec3d translation{fields.number(), fields.number(), fields.number()};
  if (!(magnitude(square(rotation.w) + dot(rotation.v, rotation.v) - 1) < 0.1))
    fields.fail("the quaternion is not of length 1");
  const auto camera = cameras.find(fields.id());
  if (camera == cameras.end()) fields.fail("this image's camera is not in the cameras file");
  photo = {{}, fields.name(), camera->second, Pose::fromTranslation(toRotation(rotation), translation)};
  if (slot != slots.end()) photo.rigSlot = slot->second;
}

std::vector<DatasetPhoto> readBinaryImages(const Path& folder) {
  const std::map<int64_t, Intrinsics> cameras = readCameras(BinaryFields(folder / "cameras.bin"));
  const Path frames = folder / "frames.bin";
  const RigSlots slots = fs::exists(frames) ? readFrames(BinaryFields(frames)) : RigSlots();
  std::vector<DatasetPhoto> photos;
  for (BinaryFields fields(folder / "images.bin"); fields.nextRecord(); fields.skipObservations())
    readImage(fields, cameras, slots, photos.emplace_back());
  return photos;
}

std::vector<DatasetPhoto> readTextImages(const Path& folder) {
  const std::map<int64_t, Intrinsics> cameras = readCameras(TextFields({folder / "cameras.txt", kTextLayout}));
  const Path frames = folder / "frames.txt";
  const RigSlots slots = fs::exists(frames) ? readFrames(TextFields({frames, kTextLayout})) : RigSlots();
  std::vector<DatasetPhoto> photos;
  for (WordReader reader(folder / "images.txt", kTextLayout); !reader.atEnd();) {
    WordReader line = reader.takeLine();
    const std::string words(WordReader(line).restOfLine());
    // A line of observations, which has numbers alone, may be empty or missing.
    const std::string last = words.substr(words.find_last_of(" \t") + 1);
    if (parseNumber(last)) continue;
    TextFields fields(std::move(line));
    noteProblemOf(photos.emplace_back(DatasetPhoto{{}, last, {}, {}}),
                  [&] { readImage(fields, cameras, slots, photos.back()); });
  }
  return photos;
}

// Empty if the folder holds no model.
Path imagesFileIn(const Path& folder) {
  for (const std::string suffix : {".bin", ".txt"}) {
    if (fs::exists(folder / ("cameras" + suffix)) && fs::exists(folder / ("images" + suffix)))
      return folder / ("images" + suffix);
  }
  return {};
}

}  // namespace

std::optional<Path> findColmapModel(const DatasetRequest& request) {
  if (!imagesFileIn(request.input).empty()) return request.input;
  const Path sparse = request.input / "sparse";
  std::error_code noOutputYet;
  if (!fs::is_directory(sparse) || fs::equivalent(request.input, request.output, noOutputYet)) return std::nullopt;
  if (!imagesFileIn(sparse).empty()) return sparse;
  std::vector<std::pair<uintmax_t, Path>> models;
  for (const Path& folder : fs::directory_iterator(sparse)) {
    if (!imagesFileIn(folder).empty()) models.emplace_back(fs::file_size(imagesFileIn(folder)), folder);
  }
  return models.empty() ? std::nullopt : std::optional(std::ranges::max(models).second);
}

std::vector<DatasetPhoto> readColmapModel(const Path& folder) {
  return imagesFileIn(folder).extension() == ".bin" ? readBinaryImages(folder) : readTextImages(folder);
}

Lens readLensFile(const Path& path) {
  WordReader reader(path,
                    "a line such as \"PINHOLE 1600 1200 1400 1400 800 600\", and any line such as \"fixed focal\"", ";",
                    limits::kSmallFileBytes);
  TextFields fields(reader.takeLine());
  Lens lens{readLens(fields), Lens::Source::Given, {.refinesFocal = true, .refinesCentre = true}};
  if (fields.nextRecord()) fields.fail("the camera model takes fewer numbers");
  if (!(lens.intrinsics.fx > 0 && lens.intrinsics.fy > 0)) fields.fail("the focal length must be positive");
  if (!reader.atEnd() && (lowerCase(reader.word()) != "fixed" || reader.atEnd()))
    reader.fail("after the camera, only \"fixed\" and the parts to hold may follow");
  while (!reader.atEnd()) {
    std::string part = lowerCase(reader.word());
    if (part.ends_with(',')) part.pop_back();
    if (part != "focal" && part != "principal_point" && part != "distortion" && part != "all" && part != "fixed")
      reader.fail(fmt::format("{} is not focal, principal_point, distortion or all", printable(part)));
    if (part == "focal" || part == "all") lens.freedom.refinesFocal = false;
    if (part == "principal_point" || part == "all") lens.freedom.refinesCentre = false;
    if (part == "distortion" || part == "all") lens.freedom.holdsDistortion = 1;
  }
  return lens;
}

SparseModel readWholeColmapModel(const Path& folder, size_t photoCount) {
  SparseModel model{{}, std::vector<Shot>(photoCount), {}};
  std::map<int64_t, size_t> pointOfId;
  for (WordReader reader(folder / "points3D.txt", kTextLayout); !reader.atEnd(); reader.restOfLine()) {
    pointOfId[reader.whole()] = model.points.size();
    const Vec3d position = reader.vector();
    const auto byte = [&] { return static_cast<uint8_t>(reader.whole()); };
    model.points.push_back({position, {}, {byte(), byte(), byte()}, static_cast<uint32_t>(model.points.size())});
  }
  const std::vector<DatasetPhoto> photos = readTextImages(folder);
  WordReader reader(folder / "images.txt", "the model that `resurface run` wrote; run it again");
  for (const DatasetPhoto& photo : photos) {
    const int64_t index = reader.whole() - 1;
    if (!photo.problem.empty()) throw Error(Error::Kind::BadInput, photo.problem);
    if (index < 0 || index >= std::ssize(model.shots)) reader.fail("the run had no such photo");
    const auto lens = std::ranges::find(model.lenses, photo.intrinsics, &Lens::intrinsics) - model.lenses.begin();
    if (lens == std::ssize(model.lenses)) model.lenses.push_back({photo.intrinsics.value(), Lens::Source::Given});
    model.shots[index] = {static_cast<uint32_t>(lens), photo.pose};
    reader.restOfLine();
    reader.enterNextLine();
    while (!reader.atLineEnd()) {
      const Vec2d pixel{reader.number() - 0.5, reader.number() - 0.5};
      if (const auto point = pointOfId.find(reader.whole()); point != pointOfId.end())
        model.points[point->second].track.push_back({static_cast<uint32_t>(index), pixel.as<float>(), 1, 1});
    }
  }
  std::erase_if(model.points, [](const SparsePoint& point) { return point.track.empty(); });
  return model;
}

}  // namespace resurface
