// Points and meshes.
#include <fmt/core.h>

#include "datasets/clouds/las.h"
#include "datasets/meshes/model_files.h"
#include "pipeline/export/job.h"
#include "pipeline/store/product_table.h"

namespace resurface {
namespace {

void moveToExportFrame(PointTable& table, const ExportJob& job, const Path& source) {
  requireProductColumns(table, source);
  for (int axis = 0; axis < 3; ++axis) {
    for (double& value : table.columns[axis].values) value = value * job.scale - job.origin[axis];
  }
}

// Gives the table the column names and the packed colour of PCL's PointXYZRGBNormal.
void adaptToPcl(PointTable& table) {
  Column packedColour{"rgb", Column::Type::Float, {}};
  for (size_t row = 0; row < table.rowCount(); ++row) {
    const Rgb colour = colourAt(table, row);
    packedColour.values.push_back(bitCast<float>(Rgba{colour.b, colour.g, colour.r, 0}));
  }
  table.columns.resize(table.columns.size() - 3);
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

}  // namespace

std::string exportPoints(ExportJob& job) {
  if (job.format == "pcd") job.useLocalOrigin();
  PointTable table = readPointTable(job.run.product("points.ply"));
  moveToExportFrame(table, job, job.run.product("points.ply"));
  if (job.format == "las") {
    std::vector<Vec3d> positions;
    std::vector<Rgb> colours;
    for (size_t row = 0; row < table.rowCount(); ++row) {
      positions.push_back(tripleAt(table, 0, row));
      colours.push_back(colourAt(table, row));
    }
    job.epsg = writeLas(job.output, std::move(positions), colours, job.run.worldFrame().geodeticOrigin);
  } else if (job.format == "pcd") {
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
    writePointTable(job.output, plyFormatOf(job), table, {{}, faces});
    return fmt::format("a mesh of {} triangles", faces.size());
  }
  job.useLocalOrigin();
  const bool isTextured = job.format != "stl" && job.run.has("model.glb");
  const Model model = isTextured ? texturedModelOf(job) : colouredModelOf(job);
  if (job.format == "stl") writeStl(job.output, model[0].mesh);
  if (job.format == "obj") writeObj(job.output, model);
  if (job.format == "glb") {
    job.rotation = rotationToYUp(job.run.worldFrame().up);
    writeFile(job.output, encodeGlb(model, job.run.worldFrame().up));
  }
  size_t faces = 0;
  for (const ModelPart& part : model) faces += part.mesh.faces.size();
  return fmt::format("a {}mesh of {} triangles", isTextured ? "textured " : "", faces);
}

}  // namespace resurface
