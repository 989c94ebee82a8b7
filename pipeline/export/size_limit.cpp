#include "pipeline/export/size_limit.h"

#include "datasets/photos/photo_file.h"
#include "densify/texture/rebake.h"
#include "gpu/launch/tasks.h"
#include "pipeline/export/atlases.h"

namespace resurface {
namespace {

constexpr size_t kMinFaces = 50;
// First guesses, which the search corrects by measuring.
constexpr double kGuessedBytesPerFace = 42;
constexpr double kGuessedBytesPerTexel = 0.4;
constexpr int kMaxBakes = 4;
constexpr double kMaxResolution = 1.5;  // resampling at the same resolution would blur
// Of the JPEGs. The resolution is chosen at the usual quality, and the quality then uses the bytes that are left.
constexpr int kMinQuality = 50;
constexpr int kUsualQuality = 80;
constexpr int kMaxQuality = 95;

ShadedModel encodeMaps(const std::vector<NormalMappedPart>& parts, int quality) {
  ShadedModel model;
  for (const NormalMappedPart& part : parts) model.push_back({{part.mesh, part.uvs, {}}, part.normals, part.tangents});
  gpu::forEachTask(2 * parts.size(), [&](size_t task) {
    const size_t i = task / 2;
    if (task % 2 == 0) model[i].texture = encodeJpeg(parts[i].atlas, quality);
    if (task % 2 == 1) model[i].normalMap = encodeJpeg(parts[i].normalMap, quality);
  });
  return model;
}

double jpegBytesOf(const Model& parts) {
  size_t bytes = 0;
  for (const ModelPart& part : parts) bytes += part.texture.size();
  return static_cast<double>(bytes);
}

class SizeSearch {
 public:
  SizeSearch(const FineSurface& fine, size_t maxBytes, const ModelEncoder& encode)
      : fine_(fine), maxBytes_(static_cast<double>(maxBytes)), encode_(encode) {}

  [[nodiscard]] std::optional<ShadedModel> run(double bytesForFaces) const {
    auto faces = static_cast<size_t>(bytesForFaces / kGuessedBytesPerFace);
    while (faces >= kMinFaces) {
      const CoarseSurface coarse = coarsen(fine_, faces);
      if (coarse.charts.empty()) break;
      // With next to no texels, what is left is the cost of the faces and of the charts' padding.
      const double bare = bytesOf(encodeMaps(rebake(fine_, coarse, 1e-6F), kUsualQuality));
      if (bare <= 1.1 * bytesForFaces) {
        if (std::optional<ShadedModel> model = atBestQuality(bakedToFill(coarse, bare))) return model;
      }
      faces = static_cast<size_t>(static_cast<double>(coarse.mesh.faces.size()) * lesser(bytesForFaces / bare, 0.9));
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] double bytesOf(const ShadedModel& model) const { return static_cast<double>(encode_(model).size()); }

  [[nodiscard]] std::vector<NormalMappedPart> bakedToFill(const CoarseSurface& coarse, double bare) const {
    const double room = maxBytes_ - bare;
    double resolution = std::sqrt(room / kGuessedBytesPerTexel / coarse.texels);
    for (int bakes = 1;; ++bakes) {
      resolution = lesser(resolution, kMaxResolution);
      std::vector<NormalMappedPart> parts = rebake(fine_, coarse, static_cast<float>(resolution));
      const double filled = greater(bytesOf(encodeMaps(parts, kUsualQuality)) - bare, 1.0) / room;
      if (bakes == kMaxBakes || (filled < 1.2 && (filled > 0.7 || resolution == kMaxResolution))) return parts;
      resolution /= std::sqrt(filled);
    }
  }

  // A bisection. Whatever it returns was measured to fit.
  [[nodiscard]] std::optional<ShadedModel> atBestQuality(const std::vector<NormalMappedPart>& parts) const {
    std::optional<ShadedModel> best;
    for (int low = kMinQuality, high = kMaxQuality; low <= high;) {
      const int quality = (low + high) / 2;
      ShadedModel model = encodeMaps(parts, quality);
      if (bytesOf(model) > maxBytes_) {
        high = quality - 1;
      } else {
        best = std::move(model);
        low = quality + 1;
      }
    }
    return best;
  }

  const FineSurface& fine_;
  double maxBytes_;
  const ModelEncoder& encode_;
};

}  // namespace

std::optional<ShadedModel> shrinkToFit(Model model, HostMesh shape, size_t maxBytes, const ModelEncoder& encode) {
  if (shape.faces.empty()) return std::nullopt;
  // The faces get two fifths, and more where the texture is too small to use the rest.
  const auto limit = static_cast<double>(maxBytes);
  const double bytesForFaces = clampTo(limit - 2 * jpegBytesOf(model), 0.4 * limit, 0.7 * limit);
  const FineSurface fine(std::move(shape), decodeAtlases(std::move(model)));
  return SizeSearch(fine, maxBytes, encode).run(bytesForFaces);
}

}  // namespace resurface
