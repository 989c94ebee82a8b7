// Meshes each tile by a graph cut, and welds the tiles together.
#include <fmt/format.h>

#include "datasets/clouds/ply.h"
#include "densify/depth/resample.h"
#include "densify/surface/solid.h"
#include "densify/surface/unseen.h"
#include "geometry/statistics.h"
#include "pipeline/base/advice.h"
#include "pipeline/stages/pipeline_stage.h"

namespace resurface {

class MeshStage : public PipelineStage<Weld>, public JobOwner<MeshJob> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = stage::kMesh,
        .version = 10,
        .inputs = {stage::kIngest, stage::kSparse, stage::kFuse, stage::kVote},
        .options = optionsOf<MeshOptions>(),
        .steps = [](const Config& /*config*/) { return std::vector<TaskStep>{{"tiles"}}; },
        .memory = memory,
        .isWeighedByPoints = [](const Config& config) { return config.mesh.watertight; },
        .knobs = {{"fuse.tile_points", [](Config& config) -> int& { return config.fuse.tilePoints; }, 50000},
                  {"depth.max_size", [](Config& config) -> int& { return config.depth.maxSize; }, 64}},
        .products = {"mesh", "mesh.ply", {"mesh.ply"}},
    };
  }

  MeshJob& job() override {
    if (job_) return *job_;
    const VoteJob& votes = inputJob<VoteJob>();
    auto chosen = options<MeshOptions>();
    chosen.carves = options<FuseOptions>().outlines;
    chosen.stands = stands();
    job_.emplace(device(), TiledCloud{input<Tiling>(), votes.clouds().source()}, input<FusedSet>().ranges,
                 inputJob<FusionJob>().sights().source(), chosen, input<FusedSet>().region)
        .forEachCache(*this);
    return *job_;
  }

 private:
  static StageMemory memory(const SetSize& set, const Config& config, Device device) {
    constexpr double kHostBytesPerPoint = 60;  // beside a GPU; measured, and rounded up
    const double points = set.points(config);
    // A watertight mesh is one tile, whose memory is planned only once its points are counted.
    const double inTile =
        config.mesh.watertight && set.countedPoints ? points : lesser<double>(points, config.fuse.tilePoints);
    const size_t onDevice = meshBytesFor(static_cast<size_t>(inTile),
                                         static_cast<size_t>(set.pixelsOfAll(config.depth.maxSize)), config.mesh);
    return {0, device == Device::Cuda ? kHostBytesPerPoint * inTile : 0, static_cast<double>(onDevice)};
  }

  StageWork work() override { return {{job().step()}, {&job().pieces()}}; }

  // An object that was never turned over has its support for the floor of its region.
  [[nodiscard]] bool stands() const {
    return input<Cameras>().frame.upFrom == WorldFrame::Evidence::Support && input<FusedSet>().region.box.low.z == 0;
  }

  // Returns it in percent.
  double noteUnseenSurface(StageNotes& notes) const {
    constexpr size_t kMaxViews = 100;
    constexpr double kLargeShare = 0.25;
    const std::vector<ViewPlan> views = evenSample(input<FusedSet>().views, kMaxViews);
    std::vector<Pinhole> cameras(views.size());
    std::ranges::transform(views, cameras.begin(), [](const ViewPlan& view) {
      return Pinhole::of({denseIntrinsics(view.camera.intrinsics, 640), view.camera.pose});
    });
    const Held<Piece> solid = job_->pieces()[0];
    Box bounds = Box::empty();
    for (const Vertex& vertex : solid->mesh.vertices) bounds.include(vertex.position);
    const UnseenSurface unseen =
        findUnseenSurface(solid->mesh, cameras, stands() ? 0.002F * bounds.high.z : -Box::kFar);
    const double percent = 100 * unseen.share;
    notes.add("unseen_percent", percent);
    if (unseen.share < kLargeShare || !options<MeshOptions>().onePiece) return percent;
    const Vec3d middle = ((bounds.low + bounds.high) / 2).as<double>();
    const auto facing = std::ranges::min_element(views, {}, [&](const ViewPlan& view) {
      return dot(unseen.direction, normalized(view.camera.pose.centre - middle));
    });
    notes.doubts.push_back(
        fmt::format("No photo sees {:.0f}% of the object, which is closed by guess: {}.", percent,
                    unseenSideOf(unseen.direction, input<Cameras>().frame.up, input<PhotoSet>().names[facing->photo])));
    return percent;
  }

  // Of the area.
  [[nodiscard]] double inferredPercent() const {
    double all = 0;
    double inferred = 0;
    for (size_t tile = 0; tile < job_->pieces().size(); ++tile) {
      const Held<Piece> piece = job_->pieces()[tile];
      for (size_t face = 0; face < piece->mesh.faces.size(); ++face) {
        const auto [a, b, c] = piece->mesh.cornersOf(face);
        const double area = norm(cross(b - a, c - a).as<double>());
        all += area;
        for (const uint32_t vertex : piece->mesh.faces[face])
          inferred += piece->mesh.vertices[vertex].colour.a == 0 ? area / 3 : 0;
      }
    }
    return 100 * inferred / all;
  }

  void noteSolid(size_t pieces, StageNotes& notes) const {
    notes.add("pieces", pieces);
    if (pieces > 1) {
      notes.warnings.push_back(fmt::format("the solid is in {} pieces. {}", pieces,
                                           options<MeshOptions>().onePiece
                                               ? "Add photos of what links them."
                                               : "For one object alone, use --subject object."));
    }
    if (!options<FuseOptions>().outlines && hasMaskFiles()) {
      notes.warnings.emplace_back(
          "the solid may reach outside the masks. If they are the subject's outlines, add --set fuse.outlines=true.");
    }
  }

  Weld run(StageNotes& notes, const Progress& /*progress*/) override {
    Weld weld(job_->pieces().size(), job_->outlines().source());
    requireSome(weld.faceCount, "the points are too few for a mesh", {stage::kFuse, stage::kVote, stage::kMesh});
    notes.add("vertices", weld.vertexCount);
    notes.add("faces", weld.faceCount);
    notes.add("tiles", job_->pieces().size());
    notes.add("seam_edges", weld.seamEdges);
    notes.add("seam_edges_with_lids", weld.caps.faces.size());
    notes.add("seam_edges_open", weld.openSeamEdges);
    const bool isSolid = options<MeshOptions>().watertight;
    const double inferred = inferredPercent();
    notes.add("inferred_percent", inferred);
    notes.summary =
        fmt::format("{} triangles, {:.0f}% {}", weld.faceCount, isSolid ? noteUnseenSurface(notes) : inferred,
                    isSolid ? "closed by guess" : "inferred");
    if (isSolid) noteSolid(countPieces(job_->pieces()[0]->mesh), notes);
    return weld;
  }

  ProductWriter productWriter(const Held<Weld>& weld) override {
    const auto welded = [weld, &pieces = job().pieces()](auto member) {
      return [weld, &pieces, member](size_t i) {
        auto values =
            upload(Device::Cpu, std::invoke(member, *weld, i, i < pieces.size() ? pieces[i]->mesh : weld->caps));
        return std::make_shared<decltype(values)>(std::move(values));
      };
    };
    return [mesh = MeshInParts{weld->joints.size(), weld->vertexCount, weld->faceCount, welded(&Weld::verticesOf),
                               welded(&Weld::facesOf)},
            origin = input<Cameras>().origin](const Path& folder) { writePly(folder / "mesh.ply", mesh, origin); };
  }

  std::optional<MeshJob> job_;
};

template StageType describe<MeshStage>();

}  // namespace resurface
