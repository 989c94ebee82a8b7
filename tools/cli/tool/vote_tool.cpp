#include "tools/cli/tool/vote_tool.h"

#include <fmt/core.h>

#include "densify/surface/surface.h"
#include "geometry/voting/curves.h"
#include "geometry/voting/orientation.h"
#include "geometry/voting/point_voting.h"
#include "gpu/base/error.h"
#include "pipeline/store/overwrite.h"

namespace resurface {
namespace {

// The name of the column for the saliency of structures of this dimension.
std::string saliencyName(int dimension) {
  return dimension < 3 ? std::array{"junction", "curve", "surface"}.at(dimension)
                       : fmt::format("manifold{}", dimension);
}

// Adds directions and saliencies. Row i shows tensors[rows[i]], or zeros for kNoSite.
void addTensorColumns(const Tensors& tensors, const std::vector<uint32_t>& rows, PointTable& table) {
  const int dimensions = tensors.dimensions;
  const auto add = [&](std::string name, int word) {
    Column& column = table.columns.emplace_back(Column{std::move(name), Column::Type::Float, {}});
    for (const uint32_t row : rows) column.values.push_back(row == VoteInput::kNoSite ? 0 : tensors[row].values[word]);
  };
  for (int k = 0; k < dimensions; ++k) {
    if (dimensions == 3 && k == 1) continue;  // it is the cross product of the other two
    const std::string prefix = k == 0 ? "n" : (k == dimensions - 1 ? "t" : fmt::format("e{}_", k + 1));
    for (int axis = 0; axis < dimensions; ++axis) add(axisName(dimensions, axis, prefix), dimensions * (k + 1) + axis);
  }
  for (int normals = 1; normals <= dimensions; ++normals) add(saliencyName(dimensions - normals), normals - 1);
}

PointTable tableOf(const VoteInput& input, const std::vector<VecN>& positions) {
  PointTable table;
  for (int k = 0; k < input.dimensions(); ++k) {
    Column& column = table.columns.emplace_back(Column{input.coordinates[k].name, input.coordinates[k].type, {}});
    for (const VecN& position : positions)
      column.values.push_back(input.origin[k] + input.unit * position.values.at(k));
  }
  return table;
}

// The inliers that lie on surfaces, with normals that agree. Their tensors get the same signs.
std::vector<Point> orientSurfacePoints(Device device, const VoteInput& input, const std::vector<uint32_t>& inlierFlags,
                                       Tensors& tensors) {
  // Stick saliency over the largest eigenvalue. Points below it lie on curves or junctions, and have no one normal.
  constexpr float kMinSurfaceShare = 0.25F;
  std::vector<size_t> sites;
  std::vector<Point> points;
  std::vector<Vec3f> hints;
  for (size_t i = 0; i < inlierFlags.size(); ++i) {
    if (inlierFlags[i] == 0 || tensors[i].saliency(1) < kMinSurfaceShare * tensors[i].eigenvalue(0)) continue;
    sites.push_back(i);
    points.push_back({vectorAt(&input.sites[3 * i]), vectorAt(tensors[i].direction(0)), 0, 0, {}});
    if (!input.normals.empty()) hints.push_back(vectorAt(&input.normals[3 * i]));
  }
  orientSurface(device, points, hints);
  for (size_t i = 0; i < sites.size(); ++i) {
    memcpy(tensors.values.data() + sites[i] * tensorSize(3) + 3, &points[i].normal, sizeof(Vec3f));
  }
  return points;
}

std::string writeMesh(Device device, const Path& path, const VoteInput& input, std::vector<Point> points, float sigma) {
  // This runs the pipeline's vote and mesh stages. They measure in footprints, so each point gets the one that makes
  // cells half a sigma wide, or wider where the points are sparse.
  for (Point& point : points) point.footprint = std::max(sigma / 4, 0.6F * std::sqrt(point.area));
  const Mesh mesh = reconstructSurface(voteAmongPoints(upload(device, points), {.sigma = 3}), {}, {.minPiece = 100});
  std::vector<VecN> positions;
  for (const Vertex& vertex : mesh.vertices.download()) positions.push_back(VecN::at(&vertex.position.x, 3));
  writePointTable(path, tableOf(input, positions), {{}, mesh.faces.download()});
  return fmt::format("{} triangles, in {}", mesh.faces.size(), path.string());
}

std::string writeCurves(const Path& path, const VoteInput& input, const std::vector<Polyline>& curves) {
  std::vector<VecN> positions;
  Column numbers{"polyline", Column::Type::Integer, {}};
  PointLinks links;
  for (size_t curve = 0; curve < curves.size(); ++curve) {
    for (const VecN& position : curves[curve]) {
      const auto vertex = static_cast<uint32_t>(positions.size());
      if (&position != &curves[curve].front()) links.edges.push_back({vertex - 1, vertex});
      positions.push_back(position);
      numbers.values.push_back(static_cast<double>(curve));
    }
  }
  PointTable table = tableOf(input, positions);
  table.columns.push_back(std::move(numbers));
  writePointTable(path, table, links);
  return fmt::format("{} curves, in {}", curves.size(), path.string());
}

std::string writeGrid(const Path& path, const VoteInput& input, const DenseVotes& grid) {
  const std::vector<float> centres = grid.sites.coordinates.download();
  std::vector<VecN> positions;
  std::vector<uint32_t> rows;
  for (size_t i = 0; i < grid.sites.size(); ++i) {
    positions.push_back(VecN::at(&centres[i * input.dimensions()], input.dimensions()));
    rows.push_back(i);
  }
  PointTable table = tableOf(input, positions);
  addTensorColumns(grid.tensors.copyTo(Device::Cpu), rows, table);
  writePointTable(path, table);
  return fmt::format("{} cells, in {}", positions.size(), path.string());
}

void writeDenseResults(const VoteRequest& request, const VoteInput& input, const Voters& voters, Console& console) {
  if (request.grid.empty() && request.curves.empty() && request.junctions.empty()) return;
  const DenseVotes grid = voteOntoGrid(voters);
  if (!request.grid.empty()) console.line(writeGrid(request.grid, input, grid));
  if (request.curves.empty() && request.junctions.empty()) return;
  const CurveNetwork network = extractCurves(voters, grid);
  if (!request.curves.empty()) console.line(writeCurves(request.curves, input, network.curves));
  if (request.junctions.empty()) return;
  writePointTable(request.junctions, tableOf(input, network.junctions));
  console.line(fmt::format("{} junctions, in {}", network.junctions.size(), request.junctions.string()));
}

std::string writePoints(const Path& path, const VoteInput& input, const Tensors& tensors,
                        const std::vector<uint32_t>& inlierFlags, double sigma) {
  PointTable table{input.coordinates};
  addTensorColumns(tensors, input.siteOfRow, table);
  Column flags{"inlier", Column::Type::Byte, {}};
  for (const uint32_t site : input.siteOfRow)
    flags.values.push_back(site == VoteInput::kNoSite ? 0 : inlierFlags[site]);
  const auto inliers = std::ranges::count(flags.values, 1);
  table.columns.push_back(std::move(flags));
  table.columns.insert(table.columns.end(), input.colours.begin(), input.colours.end());
  writePointTable(path, table);

  const char* advice =
      inliers > 0 ? "" : ". No structure was found: give more points, or a --sigma of several spacings.";
  return fmt::format("{} of {} points in {} dimensions are inliers at sigma {:.4g}, in {}{}", inliers, table.rowCount(),
                     input.dimensions(), sigma, path.string(), advice);
}

void warnOfOddRows(const VoteInput& input, Console& console) {
  if (input.unusableRows > 0) {
    console.line(
        fmt::format("warning: points with a NaN, infinite or missing coordinate: {}. They are written as outliers.",
                    input.unusableRows));
  }
  if (const size_t repeats = input.siteOfRow.size() - input.unusableRows - input.siteCount()) {
    console.line(
        fmt::format("warning: duplicate points: {}. Each place votes once, and they share its result.", repeats));
  }
}

void checkOutputs(const Path& from, const VoteRequest& request, int dimensions) {
  if (!request.mesh.empty() && dimensions != 3) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} has {} dimensions, and a mesh needs 3. Drop --mesh; or, if half the columns are "
                            "directions, add --normals or --tangents.",
                            from.string(), dimensions));
  }
  if (!request.mesh.empty() && tableFormatOf(request.mesh) != TableFormat::Ply) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} cannot hold a mesh. End its name in .ply.", request.mesh.string()));
  }
}

}  // namespace

std::string runVoteTool(Device device, const Path& from, const Path& to, const VoteRequest& request, Console& console) {
  requireReplaceable(to, Content::Other);
  for (const Path& extra : {request.mesh, request.curves, request.junctions, request.grid}) {
    if (!extra.empty()) requireReplaceable(extra, Content::Other);
  }
  const VoteInput input = readVoteInput(from, request.unnamed);
  const int dimensions = input.dimensions();
  checkOutputs(from, request, dimensions);
  warnOfOddRows(input, console);
  StructureOptions options;
  if (request.sigma) options.sigma = static_cast<float>(clampTo(*request.sigma / input.unit, 1e-15, 1e15));
  // Files often have a normal for each point that is all zeros, or NaN.
  const auto isKnown = [](float value) { return value != 0; };
  const bool isOriented = std::ranges::any_of(input.normals, isKnown) || std::ranges::any_of(input.tangents, isKnown);
  const Structure structure = inferStructure(
      {dimensions, upload(device, input.sites)},
      isOriented ? tensorsFromDirections(device, dimensions, input.normals, input.tangents) : Tensors{}, options);

  Tensors tensors = structure.tensors.copyTo(Device::Cpu);
  const std::vector<uint32_t> inlierFlags = structure.inlierFlags.download();
  std::vector<Point> surface;
  if (dimensions == 3) surface = orientSurfacePoints(device, input, inlierFlags, tensors);
  std::string summary = writePoints(to, input, tensors, inlierFlags, structure.voters.sigma * input.unit);
  if (!request.mesh.empty())
    console.line(writeMesh(device, request.mesh, input, std::move(surface), structure.voters.sigma));
  writeDenseResults(request, input, structure.voters, console);
  return summary;
}

}  // namespace resurface
