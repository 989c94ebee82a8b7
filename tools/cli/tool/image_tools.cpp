#include "tools/cli/tool/image_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "datasets/photos/photo_file.h"
#include "datasets/photos/picture_file.h"
#include "features/filters/blur.h"
#include "features/filters/grey.h"
#include "gpu/base/error.h"
#include "matching/descriptors/descriptor_matching.h"
#include "matching/descriptors/match_voting.h"
#include "pipeline/store/overwrite.h"

namespace resurface {
namespace {

template <class T>
std::span<T> pixelsOf(Image<T>& image) {
  return {image.pixels.data(), image.pixels.size()};
}

// The grey or colour channels, without alpha.
std::vector<Image<float>> intensitiesOf(const Picture& picture, Device device) {
  std::vector<Image<float>> channels;
  for (size_t i = 0; i < std::min<size_t>(picture.channels.size(), 3); ++i)
    channels.push_back(picture.channels[i].copyTo(device));
  return channels;
}

void keepOnly(const std::vector<uint32_t>& ascending, std::vector<Correspondence>& matches) {
  for (size_t i = 0; i < ascending.size(); ++i) matches[i] = matches[ascending[i]];
  matches.resize(ascending.size());
}

void keepEpipolarMatches(Device device, const ToolFiles& files, const MatchToolOptions& options,
                         std::vector<Correspondence>& matches) {
  const auto found = options.epipolar == "vote" ? voteForFundamental(device, matches, options.maxError)
                                                : estimateFundamental(matches, {options.maxError});
  if (!found) {
    throw Error(Error::Kind::NoReconstruction,
                fmt::format("the {} matches of {} and {} give no epipolar geometry. Use photos that overlap more, or "
                            "drop --epipolar.",
                            matches.size(), files.input.string(), files.secondInput.string()));
  }
  keepOnly(found->inliers, matches);
  if (options.fundamental.empty()) return;
  const Mat3d f = found->model * (1 / std::sqrt((found->model * found->model.transposed()).trace()));
  std::string text;
  for (const Vec3d& row : {f.x, f.y, f.z}) text += fmt::format("{} {} {}\n", row.x, row.y, row.z);
  writeFile(options.fundamental, text);
}

}  // namespace

std::string runBlurTool(Device device, const ToolFiles& files, double sigma) {
  requirePictureOutput(files.output);
  Picture picture = readPicture(files.input);
  for (Image<float>& channel : picture.channels)
    channel = movedTo(Device::Cpu, blur(movedTo(device, std::move(channel)), sigma));
  writePicture(files.output, picture);
  return fmt::format("Blurred into {}", files.output.string());
}

std::string runStructureTensorTool(Device device, const ToolFiles& files, double sigma, const std::string& suffix,
                                   double gain) {
  const auto pathOf = [&](const char* name) { return fmt::format("{}-{}.{}", files.output.string(), name, suffix); };
  requireName(files.output);
  checkPictureSuffix(pathOf("m11"));
  const StagedOutput staged(files.output.string() + '-', StagedOutput::Kind::File);
  StructureTensor tensor = structureTensor(intensitiesOf(readPicture(files.input), device), sigma);
  for (const auto& [name, entry] : {std::pair{"m11", &tensor.xx}, {"m12", &tensor.xy}, {"m22", &tensor.yy}}) {
    Picture picture;
    Image<float>& shown = picture.channels.emplace_back(movedTo(Device::Cpu, std::move(*entry)));
    const double zero = entry == &tensor.xy ? 0.5 : 0;
    if (suffix != "pfm") {
      for (float& value : pixelsOf(shown)) value = static_cast<float>(zero + gain * value);
    }
    writePicture(staged.path().parent_path() / Path(pathOf(name)).filename(), picture);
  }
  staged.commit();
  return fmt::format("Wrote {}, {} and {}", pathOf("m11"), pathOf("m12"), pathOf("m22"));
}

std::string runHarrisTool(Device device, const ToolFiles& files, const HarrisOptions& options) {
  requirePictureOutput(files.output);
  if (!files.extra.empty()) requireReplaceable(files.extra, Content::Other);
  Picture picture = readPicture(files.input);
  Image<float> response = harrisResponse(intensitiesOf(picture, device), options);
  const auto threshold = static_cast<float>(options.threshold);
  const std::vector<Peak> corners = peaksOf(response, threshold);
  response = movedTo(Device::Cpu, std::move(response));
  picture.channels.resize(std::min<size_t>(picture.channels.size(), 3));
  for (Image<float>& channel : picture.channels) {
    std::ranges::transform(pixelsOf(channel), pixelsOf(response), channel.pixels.data(),
                           [&](float value, float strength) { return strength > threshold ? 1 : 0.4F * value; });
  }
  writePicture(files.output, picture);
  if (!files.extra.empty()) {
    std::string text;
    for (const Peak& corner : corners) text += fmt::format("{} {} {}\n", corner.pixel.x, corner.pixel.y, corner.value);
    writeFile(files.extra, text);
  }
  return fmt::format("{} corners, shown in {}", corners.size(), files.output.string());
}

std::string runCannyTool(Device device, const ToolFiles& files, const CannyOptions& options) {
  requirePictureOutput(files.output);
  Image<uint8_t> edges = movedTo(Device::Cpu, cannyEdges(toGrey(movedTo(device, readPhoto(files.input))), options));
  writePicture(files.output, edges);
  return fmt::format("{} edge pixels, in {}", std::ranges::count(pixelsOf(edges), 255), files.output.string());
}

std::string runFeatureTool(Device device, const ToolFiles& files, const FeatureOptions& options) {
  requireReplaceable(files.output, Content::Other);
  if (!files.extra.empty()) requirePictureOutput(files.extra);
  Image<Rgb> photo = readPhoto(files.input);
  const Features features = detectFeatures(device, std::span(&photo, 1), options)[0];
  std::string text =
      fmt::format("# x y scale angle laplacian response, then {} descriptor values\n", features.dimensions);
  for (size_t i = 0; i < features.keypoints.size(); ++i) {
    const auto [position, direction, scale, response] = features.keypoints[i];
    const bool dark = i < features.darkCount;
    text += fmt::format(
        "{} {} {} {} {} {} {}\n", position.x, position.y, scale, angleOf(direction.y, direction.x), dark ? 1 : -1,
        response,
        fmt::join(std::span(features.descriptors).subspan(i * features.dimensions, features.dimensions), " "));
    if (files.extra.empty()) continue;
    drawCircle(photo, position, 2.5F * scale, dark ? Rgb{0, 64, 255} : Rgb{255, 0, 0});
    drawLine(photo, position, position + direction * (2.5F * scale), {0, 255, 0});
  }
  writeFile(files.output, text);
  if (!files.extra.empty()) writePhoto(files.extra, photo);
  return fmt::format("{} features, in {}", features.keypoints.size(), files.output.string());
}

std::string runMatchTool(Device device, const ToolFiles& files, const FeatureOptions& featureOptions,
                         const MatchToolOptions& options) {
  requireReplaceable(files.output, Content::Other);
  if (!files.extra.empty()) requirePictureOutput(files.extra);
  if (!options.fundamental.empty()) requireReplaceable(options.fundamental, Content::Other);
  const std::array photos{readPhoto(files.input), readPhoto(files.secondInput)};
  const std::vector<Features> features = detectFeatures(device, photos, featureOptions);
  std::vector<Correspondence> matches;
  for (const Match& match :
       matchDescriptors({device, features[0]}, {device, features[1]}, {.ratio = options.ratio, .band = {}})) {
    matches.push_back({features[0].keypoints[match.first].position.as<double>(),
                       features[1].keypoints[match.second].position.as<double>()});
  }
  if (options.vote) keepOnly(voteForSmoothMatches(device, matches), matches);
  if (!options.epipolar.empty()) keepEpipolarMatches(device, files, options, matches);
  Image<Rgb> drawing = files.extra.empty() ? Image<Rgb>() : sideBySide(photos[0], photos[1]);
  std::string text;
  for (uint32_t i = 0; i < matches.size(); ++i) {
    const Vec2f first = matches[i].first.as<float>();
    const Vec2f second = matches[i].second.as<float>();
    text += fmt::format("{} {} {} {}\n", first.x, first.y, second.x, second.y);
    if (files.extra.empty()) continue;
    const auto [r, g, b, unused] = bitCast<Rgba>(mixBits(i) | 0x404040U);
    drawLine(drawing, first, second + Vec2f{static_cast<float>(photos[0].width), 0}, {r, g, b});
  }

  writeFile(files.output, text);
  if (!files.extra.empty()) writePhoto(files.extra, drawing);
  return fmt::format("{} matches, in {}", matches.size(), files.output.string());
}

}  // namespace resurface
