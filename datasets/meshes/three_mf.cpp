// The 3D Manufacturing Format, after its Core Specification: an XML mesh in a ZIP package.
#include <fmt/format.h>

#include "datasets/meshes/model_files.h"
#include "datasets/meshes/zip_archive.h"
#include "geometry/model/box.h"

namespace resurface {
namespace {

constexpr std::string_view kContentTypes = R"(<?xml version="1.0" encoding="UTF-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>
)";

constexpr std::string_view kRelationships = R"(<?xml version="1.0" encoding="UTF-8"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="model" Target="/3D/3dmodel.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>
)";

constexpr std::string_view kModelStart = R"(<?xml version="1.0" encoding="UTF-8"?>
<model unit="{}" xml:lang="en" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">
<metadata name="Application">resurface</metadata>
<resources><object id="1" type="model"><mesh><vertices>
)";

constexpr std::string_view kModelEnd = R"(</triangles></mesh></object></resources>
<build><item objectid="1" transform="1 0 0 0 1 0 0 0 1 {} {} {}"/></build>
</model>
)";

std::string modelXmlOf(const HostMesh& mesh, const Mat3f& rotation, const LengthUnit& unit) {
  std::string xml = fmt::format(kModelStart, unit.name);
  Box box = Box::empty();
  for (const Vertex& vertex : mesh.vertices) {
    const Vec3f at = rotation * vertex.position;
    box.include(at);
    xml += fmt::format("<vertex x=\"{}\" y=\"{}\" z=\"{}\"/>\n", at.x, at.y, at.z);
  }
  xml += "</vertices><triangles>\n";
  for (const auto& [a, b, c] : mesh.faces) xml += fmt::format("<triangle v1=\"{}\" v2=\"{}\" v3=\"{}\"/>\n", a, b, c);
  xml += fmt::format(kModelEnd, -box.low.x, -box.low.y, -box.low.z);
  return xml;
}

}  // namespace

Mat3d rotationToZUp(const Vec3d& up) { return rotationToYUp({0, 0, 1}).transposed() * rotationToYUp(up); }

std::string encode3mf(const HostMesh& mesh, const Vec3d& up, const LengthUnit& unit) {
  const std::string model = modelXmlOf(mesh, rotationToZUp(up).as<float>(), unit);
  const std::vector<ZipEntry> entries{
      {"[Content_Types].xml", kContentTypes}, {"_rels/.rels", kRelationships}, {"3D/3dmodel.model", model}};
  return encodeZip(entries, ZipLayout::Deflated);
}

}  // namespace resurface
