#include "tools/cli/tool/cut_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "datasets/photo_folder.h"
#include "datasets/photos/picture_file.h"
#include "densify/labelling/segmentation.h"
#include "gpu/base/error.h"
#include "pipeline/store/overwrite.h"

namespace resurface {
namespace {

template <class A, class B>
void requireSameSize(const Path& firstPath, const Image<A>& first, const Path& secondPath, const Image<B>& second) {
  if (first.width == second.width && first.height == second.height) return;
  throw Error(Error::Kind::BadInput,
              fmt::format("{} is {}x{}, but {} is {}x{}. Give images of one size.", firstPath.string(), first.width,
                          first.height, secondPath.string(), second.width, second.height));
}

// A picture's pixel as it would be in a file with alpha.
Rgba pixelAt(const Picture& picture, size_t i) {
  const auto byte = [&](size_t channel) {
    return static_cast<uint8_t>(roundToInt(255 * clampTo(picture.channels[channel].pixels.data()[i], 0.0F, 1.0F)));
  };
  if (picture.channels.size() < 3) return {byte(0), byte(0), byte(0), 255};
  return {byte(2), byte(1), byte(0), picture.channels.size() > 3 ? byte(3) : uint8_t{255}};
}

// Red marks the object and blue the background; in a picture with neither, white and black do. The margins keep soft
// edges and mid-grey from counting as strokes.
void addStrokes(const Picture& strokes, Image<Hint>& hints) {
  const auto colourHint = [](Rgba pixel) {
    if (pixel.a >= 128 && pixel.r > std::max(pixel.g, pixel.b) + 128) return Hint::Object;
    return pixel.a >= 128 && pixel.b > std::max(pixel.g, pixel.r) + 128 ? Hint::Background : Hint::Unknown;
  };
  const auto greyHint = [](Rgba pixel) {
    if (pixel.a >= 128 && std::min({pixel.r, pixel.g, pixel.b}) > 224) return Hint::Object;
    return pixel.a >= 128 && std::max({pixel.r, pixel.g, pixel.b}) < 32 ? Hint::Background : Hint::Unknown;
  };
  bool isColoured = false;
  for (size_t i = 0; i < hints.pixels.size(); ++i) isColoured |= colourHint(pixelAt(strokes, i)) != Hint::Unknown;
  for (size_t i = 0; i < hints.pixels.size(); ++i) {
    const Hint hint = isColoured ? colourHint(pixelAt(strokes, i)) : greyHint(pixelAt(strokes, i));
    if (hint != Hint::Unknown) hints.pixels.data()[i] = hint;
  }
}

Image<Hint> hintsFor(const Path& path, const Image<Rgb>& photo, const std::vector<int>& box, const Path& strokes) {
  Image<Hint> hints(Device::Cpu, photo.width, photo.height);
  for (int y = 0; y < photo.height; ++y) {
    for (int x = 0; x < photo.width; ++x) {
      const bool isOutside = !box.empty() && (x < box[0] || y < box[1] || x >= box[2] || y >= box[3]);
      hints.view()(x, y) = isOutside ? Hint::Background : Hint::Unknown;
    }
  }
  const auto has = [&](Hint hint) {
    return std::count(hints.pixels.data(), hints.pixels.data() + hints.pixels.size(), hint) > 0;
  };
  if (!box.empty() && (!has(Hint::Unknown) || (!has(Hint::Background) && strokes.empty()))) {
    throw Error(Error::Kind::BadInput, fmt::format("the box {} holds {} of {}, which is {}x{}. Give left, top, right "
                                                   "and bottom, round the object and within the image.",
                                                   fmt::join(box, " "), has(Hint::Unknown) ? "all" : "none",
                                                   path.string(), photo.width, photo.height));
  }
  if (strokes.empty()) return hints;
  const Picture drawn = readPicture(strokes);
  requireSameSize(path, photo, strokes, drawn.channels[0]);
  addStrokes(drawn, hints);
  if (has(Hint::Background) && (has(Hint::Object) || !box.empty())) return hints;
  throw Error(Error::Kind::BadInput,
              fmt::format("{} has no strokes on the {}. Draw the object red and the background blue; or white and "
                          "black, on grey or transparency.",
                          strokes.string(), has(Hint::Background) ? "object" : "background"));
}

// The frames in natural order, in which 9 comes before 10.
std::vector<DatasetPhoto> framesIn(const ToolFiles& files) {
  std::vector<DatasetPhoto> frames = listPhotos(files.input, {files.input, files.output});
  std::error_code noStrokes;
  std::erase_if(frames, [&](const DatasetPhoto& frame) {
    return std::filesystem::equivalent(frame.path, files.extra, noStrokes);
  });
  std::ranges::sort(frames, [](const DatasetPhoto& a, const DatasetPhoto& b) {
    return strverscmp(a.name.c_str(), b.name.c_str()) < 0;
  });
  if (frames.empty())
    throw Error(Error::Kind::BadInput,
                fmt::format("{} holds no images. Give a folder of frames.", files.input.string()));
  std::error_code noOutputYet;
  if (std::filesystem::equivalent(files.input, files.output, noOutputYet)) {
    throw Error(Error::Kind::BadInput,
                fmt::format("masks in {} could replace its frames. Give another folder.", files.output.string()));
  }
  return frames;
}

std::string followThroughFolder(Device device, const ToolFiles& files, const std::vector<int>& box, Console& console) {
  const std::vector<DatasetPhoto> frames = framesIn(files);
  const Image<Rgb> first = readPhoto(frames[0].path);
  const Image<Hint> hints = hintsFor(frames[0].path, first, box, files.extra);
  Segmenter segmenter(device, first.width, first.height);
  const Progress progress = console.progressOf("segment");
  const StagedOutput staged(files.output, StagedOutput::Kind::Folder);
  std::set<Path> written;
  for (size_t i = 0; i < frames.size(); ++i) {
    const Image<Rgb> frame = readPhoto(frames[i].path);
    requireSameSize(frames[0].path, first, frames[i].path, frame);
    Path mask = (staged.path() / frames[i].name).replace_extension(".png");
    if (!written.insert(mask).second) mask = staged.path() / (frames[i].name + ".png");
    writePicture(mask, i == 0 ? segmenter.segment(frame, hints) : segmenter.follow(frame));
    progress(i + 1, frames.size());
  }
  staged.commit();
  return fmt::format("{} masks, in {}", frames.size(), files.output.string());
}

Buffer<uint16_t> bestLabels(const Lattice& grid, const LabelCosts& costs, const Progress& progress) {
  Labelling labelling;
  minimiseEnergy(grid, costs, {}, labelling, progress);
  return std::move(labelling.labels);
}

// The labels times `unit`, on the host.
Image<float> scaled(const Image<uint16_t>& labels, float unit) {
  Image<float> values(Device::Cpu, labels.width, labels.height);
  std::ranges::transform(labels.pixels.download(), values.pixels.data(),
                         [&](uint16_t label) { return unit * static_cast<float>(label); });
  return values;
}

// An image as large as `size`, whose pixel i is byteAt(i).
template <class ByteAt>
Image<uint8_t> bytesLike(Device device, const Image<float>& size, const ByteAt& byteAt) {
  std::vector<uint8_t> bytes(size.pixels.size());
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = byteAt(i);
  return {size.width, size.height, upload(device, bytes)};
}

}  // namespace

std::string runSegmentTool(Device device, const ToolFiles& files, const std::vector<int>& box, Console& console) {
  if (box.empty() && files.extra.empty()) {
    throw Error(Error::Kind::BadInput, "nothing says where the object is. Give --box X0 Y0 X1 Y1, or --strokes PNG.");
  }
  if (std::filesystem::is_directory(files.input)) return followThroughFolder(device, files, box, console);
  requirePictureOutput(files.output);
  const Image<Rgb> photo = readPhoto(files.input);
  const Image<Hint> hints = hintsFor(files.input, photo, box, files.extra);
  Segmenter segmenter(device, photo.width, photo.height);
  const Image<uint8_t>& mask = segmenter.segment(photo, hints);
  writePicture(files.output, mask);
  return fmt::format("{} pixels of object, white in {}",
                     std::count(mask.pixels.data(), mask.pixels.data() + mask.pixels.size(), 255),
                     files.output.string());
}

std::string runStereoTool(Device device, const ToolFiles& files, int disparities, Console& console) {
  requirePictureOutput(files.output);
  const Image<Rgb> left = movedTo(device, readPhoto(files.input));
  const Image<Rgb> right = movedTo(device, readPhoto(files.secondInput));
  requireSameSize(files.input, left, files.secondInput, right);
  disparities = std::min(disparities, left.width);
  const bool holdsValues = lowerCaseSuffix(files.output) == ".pfm";
  const Lattice grid = gridFor(left);
  const LabelCosts costs = stereoCosts(grid, left, right, disparities);
  const Image<uint16_t> found = disparitiesOf(grid, costs, bestLabels(grid, costs, console.progressOf("stereo")));
  Picture picture;
  picture.channels.push_back(scaled(found, holdsValues ? 1 : 1.0F / static_cast<float>(std::max(disparities - 1, 1))));

  writePicture(files.output, picture);
  return fmt::format("Disparities from 0 to {}, in {}", disparities - 1, files.output.string());
}

std::string runDenoiseTool(Device device, const ToolFiles& files, const DenoiseOptions& options, Console& console) {
  requirePictureOutput(files.output);
  Picture picture = readPicture(files.input);
  Image<uint8_t> known;
  if (!files.extra.empty()) {
    const Picture mask = readPicture(files.extra);
    requireSameSize(files.input, picture.channels[0], files.extra, mask.channels[0]);
    size_t knownCount = 0;
    known = bytesLike(device, mask.channels[0], [&](size_t i) {
      const bool isKnown = pixelAt(mask, i).a >= 128 && scaledLuma(pixelAt(mask, i)) >= 128 * 256;
      knownCount += isKnown ? 1 : 0;
      return isKnown;
    });
    if (knownCount == 0) {
      throw Error(
          Error::Kind::BadInput,
          fmt::format("{} marks every pixel as missing. Make it white where pixels are known.", files.extra.string()));
    }
  }
  // The alpha channel is left as it is.
  for (Image<float>& channel : std::span(picture.channels).first(std::min<size_t>(picture.channels.size(), 3))) {
    const Image<uint8_t> noisy = bytesLike(
        device, channel, [&](size_t i) { return roundToInt(255 * clampTo(channel.pixels.data()[i], 0.0F, 1.0F)); });
    const Lattice grid = gridFor(noisy);
    const LabelCosts costs = denoisingCosts(grid, noisy, known, options);
    channel = scaled(labelsAsImage(grid, bestLabels(grid, costs, console.progressOf("denoise"))), 1.0F / 255);
  }
  writePicture(files.output, picture);
  return fmt::format("Denoised into {}", files.output.string());
}

}  // namespace resurface
