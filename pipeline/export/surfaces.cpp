// Points and meshes.
#include <fmt/core.h>

#include "datasets/meshes/model_files.h"
#include "datasets/photos/photo_file.h"
#include "densify/texture/normals.h"
#include "densify/texture/photo_choice.h"
#include "geometry/model/box.h"
#include "pipeline/export/atlases.h"
#include "pipeline/export/georeference.h"
#include "pipeline/export/one_atlas.h"
#include "pipeline/export/size_limit.h"
#include "pipeline/store/product_table.h"

namespace resurface {
namespace {

void moveToExportFrame(PointTable& table, const ExportJob& job, const Path& source) {
  requireProductColumns(table, source);
  for (int axis = 0; axis < 3; ++axis) {
    for (double& value : table.columns[axis].values) value = value * job.scale - job.origin[axis];
  }
}

// Over one site, the system's axes are turned alike everywhere against the run's.
Mat3d turnOfAxes(const Reprojection& way, const Vec3d& place) {
  std::array probes{place, place + Vec3d{1, 0, 0}, place + Vec3d{0, 1, 0}, place + Vec3d{0, 0, 1}};
  way.apply(probes);
  const Vec3d& unit = way.metresPerUnit();
  const auto axis = [&](int i) {
    const Vec3d step = probes.at(i) - probes[0];
    return normalized(Vec3d{step.x * unit.x, step.y * unit.y, step.z * unit.z});
  };
  return Mat3d{axis(1), axis(2), axis(3)}.transposed();
}

void moveToCoordinateSystem(PointTable& table, ExportJob& job) {
  const std::optional<Reprojection> way = enterCoordinateSystem(job);
  if (!way || table.rowCount() == 0) return;
  const Mat3d turn = turnOfAxes(*way, tripleAt(table, 0, 0));
  std::vector<Vec3d> positions(table.rowCount());
  for (size_t row = 0; row < positions.size(); ++row) positions[row] = tripleAt(table, 0, row);
  way->apply(positions);
  const auto put = [&](size_t firstColumn, size_t row, const Vec3d& triple) {
    for (int axis = 0; axis < 3; ++axis) table.columns[firstColumn + axis].values[row] = triple[axis];
  };
  const bool hasNormals = table.columns[3].name == "nx";
  for (size_t row = 0; row < positions.size(); ++row) {
    put(0, row, positions[row]);
    if (hasNormals) put(3, row, turn * tripleAt(table, 3, row));
  }
  for (int axis = 0; axis < 3; ++axis) table.columns[axis].type = Column::Type::Double;
}

// Gives the table the column names and the packed colour of PCL's PointXYZRGBNormal.
void adaptToPcl(PointTable& table) {
  Column packedColour{"rgb", Column::Type::Float, {}};
  for (size_t row = 0; row < table.rowCount(); ++row) {
    const Rgb colour = colourAt(table, row);
    packedColour.values.push_back(bitCast<float>(Rgba{colour.b, colour.g, colour.r, 0}));
  }
  table.columns.resize(redColumnOf(table));
  for (Column& column : table.columns) {
    column.type = Column::Type::Float;
    if (column.name.starts_with('n')) column.name = "normal_" + column.name.substr(1);
  }
  table.columns.push_back(std::move(packedColour));
}

TableFormat plyFormatOf(const ExportJob& job) { return job.format == "ply" ? TableFormat::Ply : TableFormat::AsciiPly; }

Model texturedModelOf(const ExportJob& job) {
  Model model = readGlb(job.run.product("model.glb"), job.run.worldFrame().up);
  for (ModelPart& part : model) {
    for (Vertex& vertex : part.mesh.vertices) vertex.position = (vertex.position.as<double>() * job.scale).as<float>();
  }
  return model;
}

Model colouredModelOf(const ExportJob& job) {
  auto [table, faces] = readPlyMesh(job.run.product("mesh.ply"));
  moveToExportFrame(table, job, job.run.product("mesh.ply"));
  Model model(1);
  model[0].mesh.faces = std::move(faces);
  for (size_t row = 0; row < table.rowCount(); ++row) {
    const auto [r, g, b] = colourAt(table, row);
    model[0].mesh.vertices.push_back({tripleAt(table, 0, row).as<float>(), {r, g, b, 255}});
  }
  return model;
}

Model bestModelOf(const ExportJob& job) {
  // Phones show no vertex colours in USDZ.
  return job.format == "usdz" || job.run.has("model.glb") ? texturedModelOf(job) : colouredModelOf(job);
}

template <class Parts>
std::string summaryOf(const Parts& parts) {
  size_t faces = 0;
  for (const ModelPart& part : parts) faces += part.mesh.faces.size();
  return fmt::format("a {}mesh of {} triangles", parts[0].texture.empty() ? "" : "textured ", faces);
}

ShadedModel withoutNormals(Model model) {
  ShadedModel shaded;
  for (ModelPart& part : model) shaded.push_back({std::move(part), {}});
  return shaded;
}

ShadedModel withNormals(Model model) {
  HostMesh whole;
  for (const ModelPart& part : model) appendMesh(whole, part.mesh);
  const std::vector<Vec3f> normals = vertexNormals(whole);
  ShadedModel shaded = withoutNormals(std::move(model));
  auto next = normals.begin();
  for (ShadedPart& part : shaded) {
    part.normals.assign(next, next + std::ssize(part.mesh.vertices));
    next += std::ssize(part.mesh.vertices);
  }
  return shaded;
}

// With a few words on it.
std::pair<ShadedModel, std::string> shadedModelOf(const ExportJob& job, Model model) {
  const RebakeOptions& options = job.request.rebake;
  if (options.faces != 0 || options.atlas != 0) {
    OneAtlasModel baked = rebakeIntoOneAtlas(std::move(model), std::move(colouredModelOf(job)[0].mesh), options);
    std::string summary =
        fmt::format("a mesh of {} triangles in {} charts, with a texture and a normal map of {} pixels",
                    baked.part.mesh.faces.size(), baked.charts, baked.side);
    return {ShadedModel{std::move(baked.part)}, std::move(summary)};
  }
  if (options.textures == "png") {
    if (model[0].texture.empty()) model = texturedModelOf(job);  // says why there is no texture
    const TexturedMesh decoded = decodeAtlases(model);
    for (size_t i = 0; i < model.size(); ++i) model[i].texture = encodePng(decoded[i].atlas);
  }
  std::string summary = summaryOf(model);
  return {job.format == "obj" ? withoutNormals(std::move(model)) : withNormals(std::move(model)), std::move(summary)};
}

std::string exportForViewing(ExportJob& job) {
  const Vec3d up = job.run.worldFrame().up;
  job.rotation = rotationToYUp(up);
  const ModelEncoder encode = [&](const ShadedModel& model) {
    return job.format == "glb" ? encodeShadedGlb(model, up) : encodeUsdz(model, up, job.unit.value_or(kMetre));
  };
  const size_t limit = job.request.maxSize;
  const auto [whole, summary] = shadedModelOf(job, bestModelOf(job));
  if (const std::string bytes = encode(whole); limit == 0 || bytes.size() <= limit) {
    writeFile(job.output, bytes);
    return summary;
  }
  const std::optional<ShadedModel> shrunk =
      shrinkToFit(bestModelOf(job), std::move(colouredModelOf(job)[0].mesh), limit, encode);
  if (!shrunk) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} cannot be made as small as {} bytes. Give a larger --max-size, such as 3MB.",
                            job.request.output.string(), limit));
  }
  writeFile(job.output, encode(*shrunk));
  return summaryOf(*shrunk) + " with a normal map";
}

bool hasOpenEdge(const HostMesh& mesh) {
  return std::ranges::any_of(neighboursOf(mesh),
                             [](const auto& across) { return std::ranges::count(across, kNone) > 0; });
}

std::string exportForPrinting(ExportJob& job) {
  const Model model = colouredModelOf(job);
  const HostMesh& mesh = model[0].mesh;
  if (job.format == "stl") {
    writeStl(job.output, mesh);
  } else {
    if (hasOpenEdge(mesh))
      job.console.line("warning: the mesh is open, and 3MF is meant for solids. To print it, run with --watertight.");
    job.rotation = rotationToZUp(job.run.worldFrame().up);
    writeFile(job.output, encode3mf(mesh, job.run.worldFrame().up, job.unit.value_or(kMillimetre)));
  }
  if (!job.unit) return summaryOf(model);
  // The size shows at once if a scale was not given in metres.
  Box box = Box::empty();
  for (const Vertex& vertex : mesh.vertices) box.include(job.rotation.as<float>() * vertex.position);
  const Vec3f size = box.high - box.low;
  return fmt::format("{} that measures {:g} x {:g} x {:g}", summaryOf(model), size.x, size.y, size.z);
}

}  // namespace

std::string exportPoints(ExportJob& job) {
  if (job.format == "las" || job.format == "laz") return exportLas(job);
  if (job.format == "pcd") job.useLocalOrigin();
  PointTable table = readPointTable(job.run.product("points.ply"));
  moveToExportFrame(table, job, job.run.product("points.ply"));
  moveToCoordinateSystem(table, job);
  if (job.format == "pcd") {
    adaptToPcl(table);
    writePointTable(job.output, TableFormat::Pcd, table);
  } else if (job.format == "xyz") {
    table.columns.resize(3);
    writePointTable(job.output, TableFormat::BareText, table);
  } else {
    writePointTable(job.output, plyFormatOf(job), table);
  }
  return fmt::format("{} points", table.rowCount());
}

std::string exportMesh(ExportJob& job) {
  if (job.format.starts_with("ply")) {
    auto [table, faces] = readPlyMesh(job.run.product("mesh.ply"));
    moveToExportFrame(table, job, job.run.product("mesh.ply"));
    moveToCoordinateSystem(table, job);
    writePointTable(job.output, plyFormatOf(job), table, {{}, faces});
    return fmt::format("a mesh of {} triangles", faces.size());
  }
  job.useLocalOrigin();
  if (job.format == "stl" || job.format == "3mf") return exportForPrinting(job);
  if (job.format != "obj") return exportForViewing(job);
  const auto [model, summary] = shadedModelOf(job, bestModelOf(job));
  writeObj(job.output, model);
  return summary;
}

}  // namespace resurface
