// Simplifies the mesh and paints it from the photos. The result is the bytes of model.glb.
#include <fmt/format.h>

#include "datasets/meshes/mesh_reader.h"
#include "datasets/meshes/model_files.h"
#include "densify/atlas/given_mesh.h"
#include "densify/texture/simplify.h"
#include "pipeline/frame/exported_frames.h"
#include "pipeline/frame/resolve_frame.h"
#include "pipeline/stages/pipeline_stage.h"

namespace resurface {

class TextureStage : public PipelineStage<std::string> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = stage::kTexture,
        .version = 7,
        .inputs = {stage::kIngest, stage::kSparse, stage::kVote, stage::kMesh},
        .options = optionsOf<TextureOptions>(),
        .reads = reads,
        .steps = [](const Config& /*config*/) { return std::vector<TaskStep>{{"tiles"}}; },
        .memory = memory,
        .knobs = {{"texture.megapixels", [](Config& config) -> int& { return config.texture.megapixels; }, 1}},
        .products = {"model", "model.glb", {"model.glb"}},
    };
  }

 private:
  static ProjectParts reads(const Config& config) {
    if (config.project.mesh.empty()) return {};
    return {ProjectPart::Measurements, ProjectPart::Level, ProjectPart::Crop, ProjectPart::Mesh};
  }

  static StageMemory memory(const SetSize& set, const Config& config, Device device) {
    // Measured, and rounded up.
    constexpr double kBytesPerFace = 500;
    constexpr double kMaxTexelsPerPixel = 0.6;
    constexpr double kFacesPerPoint = 0.2;
    const double points = set.points(config);
    const TextureOptions texture = config.texture.grownFor(static_cast<size_t>(kFacesPerPoint * points));
    const double texels =
        lesser(1e6 * texture.megapixels, kMaxTexelsPerPixel * set.pixelsOfAll(config.texture.maxSize));
    const double faces = lesser<double>(texture.faces, points);
    const double forBaking = (texture.unwrap ? 2 : 1) * (kBytesPerFace * faces + sizeof(Rgba) * texels);
    return {set.bytesOfSparseModel(config), set.bytesToDecode() + forBaking,
            device == Device::Cuda ? set.bytesToDecode() + forBaking : 0};
  }

  // A flat site has few faces and as much to paint, so its points count too.
  [[nodiscard]] TextureOptions budgets() const {
    return options<TextureOptions>().grownFor(greater<size_t>(input<Weld>().faceCount, input<Tiling>().pointCount / 8));
  }

  StageWork work() override {
    if (!thinPieces_) {
      const ItemCache<Piece>& pieces = inputJob<MeshJob>().pieces();
      store(thinPieces_.emplace(
          "thin", Device::Cpu, pieces.size(), [this, &pieces, faces = input<Weld>().faceCount](size_t tile) {
            return thinPiece(input<Weld>().aligned(tile, pieces[tile]->mesh), faces, budgets().faces);
          }));
    }
    constexpr size_t kBytesPerFace = 80;  // that simplifying takes
    const size_t bytesEach = kBytesPerFace * input<Weld>().faceCount / thinPieces_->size();
    return {{{"tiles", {&*thinPieces_}, {}, bytesEach, Device::Cpu, 4}}, {}};
  }

  [[nodiscard]] Texturing painted(HostMesh mesh, const Progress& progress) const {
    TextureOptions chosen = budgets();
    chosen.unwrap &= !isGivenMesh();  // that one gets its own charts afterwards
    return textureMesh(std::move(mesh), input<Cameras>().localCameras(), photosOfSubject(), chosen, progress,
                       input<Cameras>().warps, device());
  }

  [[nodiscard]] Texturing paintedInPlaceOf(const HostMesh& own, const Progress& progress) const {
    const auto& cameras = input<Cameras>();
    const std::optional<SavedScale>& saved = project().scale;
    const ExportScale scale =
        saved
            ? resolveScale(*saved, cameras.frame, fitToNamedPoses(cameras.model, input<PhotoSet>().names, saved->poses))
            : ExportScale{};
    TexturedMesh parts = readMeshFile(project().flags.mesh);
    if (!layOnto(own, motionsFromExports(cameras.frame, scale.factor), parts)) {
      throw Error(
          Error::Kind::BadInput,
          fmt::format("{} does not lie on this model. Start from an export of this result, and do not move, turn "
                      "or scale it; or give --mesh none.",
                      project().flags.mesh));
    }
    Texturing texturing = painted(subdivided(parts, lesser<size_t>(budgets().faces, 2 * own.faces.size())), progress);
    if (texturing.parts.empty()) return texturing;
    texturing.charts = paintFrom(std::move(texturing.parts), parts);
    texturing.parts = std::move(parts);
    return texturing;
  }

  std::string run(StageNotes& notes, const Progress& progress) override {
    HostMesh mesh = joinPieces(thinPieces_->size() + 1, [this, &caps = input<Weld>().caps](size_t i) {
      return i < thinPieces_->size() ? (*thinPieces_)[i] : borrowed(caps);
    });
    Texturing texturing = isGivenMesh() ? paintedInPlaceOf(mesh, progress) : painted(std::move(mesh), progress);
    size_t faces = 0;
    size_t texels = 0;
    for (const TexturedPart& part : texturing.parts) {
      faces += part.mesh.faces.size();
      texels += part.atlas.pixels.size();
    }
    requireSome(faces, "the mesh is too small to texture", {stage::kMesh, stage::kTexture});
    notes.add("faces", faces);
    notes.add("unseen_faces", texturing.unseenFaces);
    notes.add("charts", texturing.charts);
    notes.add("texels", texels);
    notes.summary = fmt::format("{} triangles, {:.1f} megapixels of texture", faces, static_cast<double>(texels) / 1e6);
    return encodeGlb(encodeAtlases(std::move(texturing.parts)), input<Cameras>().frame.up);
  }

  ProductWriter productWriter(const Held<std::string>& bytes) override {
    return [bytes](const Path& folder) { writeFile(folder / "model.glb", *bytes); };
  }

  std::optional<ItemCache<HostMesh>> thinPieces_;
};

template StageType describe<TextureStage>();

}  // namespace resurface
