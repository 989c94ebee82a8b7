#include <fmt/format.h>
#include <fmt/ranges.h>

#include "datasets/pmvs/pmvs_files.h"

namespace resurface {
namespace {

constexpr std::string_view kDiffuseColour =
    "property uchar diffuse_red\nproperty uchar diffuse_green\nproperty uchar diffuse_blue\n";

template <class T>
std::string wordsOf(const Vec3<T>& v) {
  return fmt::format("{} {} {}", v.x, v.y, v.z);
}

std::string positionOf(const Patch& patch, const Vec3d& origin) {
  return norm(origin) == 0 ? wordsOf(patch.point.position) : wordsOf(patch.point.position.as<double>() + origin);
}

std::string asciiPlyStart(size_t count, std::string_view type) {
  return fmt::format("ply\nformat ascii 1.0\nelement vertex {0}\nproperty {1} x\nproperty {1} y\nproperty {1} z\n",
                     count, type);
}

template <class TextOf>
void writeEach(const Path& path, const std::string& header, std::span<const Patch> patches, const TextOf& textOf) {
  OutputFile file(path);
  file.write(header);
  for (const Patch& patch : patches) file.write(textOf(patch));
  file.commit();
}

}  // namespace

void writeCentres(const Path& path, std::span<const Vec3d> centres, const std::vector<bool>& isKept) {
  std::string text =
      fmt::format("{}{}end_header\n", asciiPlyStart(centres.size(), "float"), isKept.empty() ? "" : kDiffuseColour);
  for (size_t i = 0; i < centres.size(); ++i)
    text += wordsOf(centres[i]) + (isKept.empty() ? "\n" : (isKept[i] ? " 255 0 255\n" : " 0 255 0\n"));
  writeFile(path, text);
}

void writePatchPly(const Path& path, std::span<const Patch> patches, const Vec3d& origin) {
  const std::string header =
      fmt::format("{}property float nx\nproperty float ny\nproperty float nz\n{}property float quality\nend_header\n",
                  asciiPlyStart(patches.size(), norm(origin) == 0 ? "float" : "double"), kDiffuseColour);
  writeEach(path, header, patches, [&](const Patch& patch) {
    const Rgba colour = patch.point.colour;
    return fmt::format("{} {} {} {} {} {:.3f}\n", positionOf(patch, origin), wordsOf(patch.point.normal), colour.r,
                       colour.g, colour.b, patch.quality);
  });
}

void writePatchFile(const Path& path, std::span<const Patch> patches, const Vec3d& origin) {
  constexpr double kAngleStep = kPi / 48;
  writeEach(path, fmt::format("PATCHES\n{}\n", patches.size()), patches, [&](const Patch& patch) {
    return fmt::format("PATCHS\n{} 1\n{} 0\n{:.3f} {} {:.4f}\n{}\n{}\n{}\n{}\n\n", positionOf(patch, origin),
                       wordsOf(patch.point.normal), patch.quality, patch.point.footprint, kAngleStep,
                       patch.agreeing.size(), fmt::join(patch.agreeing, " "), patch.others.size(),
                       fmt::join(patch.others, " "));
  });
}

void writePsetFile(const Path& path, std::span<const Patch> patches, const Vec3d& origin) {
  writeEach(path, "", patches, [&](const Patch& patch) {
    return fmt::format("{} {}\n", positionOf(patch, origin), wordsOf(patch.point.normal));
  });
}

}  // namespace resurface
