// Units, USDZ, 3MF and --max-size, through the command line. The built-in scene is in metres, with z up.
#include <Model/COM/NMR_DLLInterfaces.h>

#include "datasets/clouds/point_table.h"
#include "datasets/meshes/model_files.h"
#include "geometry/statistics.h"
#include "resurface/reconstruction.h"
#include "tests/pipeline/glb_reader.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

using testing::Not;

struct ThreeMfContent {
  DWORD unit = 0;
  BOOL isSolid = 0;
  HostMesh mesh;
  Vec3f shift{};  // of the build item
};

// By the 3MF Consortium's library, in its strict mode.
ThreeMfContent readByLib3mf(const Path& file) {
  using namespace NMR;
  std::vector<std::unique_ptr<PLib3MFBase, decltype(&lib3mf_release)>> handles;
  const auto check = [](LIB3MFRESULT result) {
    if (result != LIB3MF_OK) throw std::runtime_error("lib3mf says " + std::to_string(result));
  };
  const auto handleFrom = [&](auto function, auto... arguments) {
    PLib3MFBase* handle = nullptr;
    check(function(arguments..., &handle));
    return handles.emplace_back(handle, lib3mf_release).get();
  };
  PLib3MFModel* model = handleFrom(lib3mf_createmodel);
  PLib3MFModelReader* reader = handleFrom(lib3mf_model_queryreader, model, "3mf");
  check(lib3mf_reader_setstrictmodeactive(reader, 1));
  check(lib3mf_reader_readfromfileutf8(reader, file.c_str()));
  PLib3MFModelBuildItemIterator* items = handleFrom(lib3mf_model_getbuilditems, model);
  BOOL hasItem = 0;
  check(lib3mf_builditemiterator_movenext(items, &hasItem));
  PLib3MFModelBuildItem* item = handleFrom(lib3mf_builditemiterator_getcurrent, items);
  PLib3MFModelMeshObject* object = handleFrom(lib3mf_builditem_getobjectresource, item);

  ThreeMfContent content;
  check(lib3mf_model_getunit(model, &content.unit));
  check(lib3mf_meshobject_ismanifoldandoriented(object, &content.isSolid));
  MODELTRANSFORM transform{};
  check(lib3mf_builditem_getobjecttransform(item, &transform));
  content.shift = {transform.m_fFields[0][3], transform.m_fFields[1][3], transform.m_fFields[2][3]};
  MODELMESHVERTEX vertex{};
  for (DWORD i = 0; lib3mf_meshobject_getvertex(object, i, &vertex) == LIB3MF_OK; ++i)
    content.mesh.vertices.push_back({bitCast<Vec3f>(vertex), {}});
  MODELMESHTRIANGLE face{};
  for (DWORD i = 0; lib3mf_meshobject_gettriangle(object, i, &face) == LIB3MF_OK; ++i)
    content.mesh.faces.push_back(bitCast<Face>(face));
  return content;
}

class ModelExport : public Run {
 protected:
  CommandResult tryExport(const std::string& name, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"export", scratch_ / "out", scratch_ / name});
    return runProgram(flags);
  }

  // Both return what the program says.
  std::string write(const std::string& name, const std::vector<std::string>& flags = {}) {
    const CommandResult result = tryExport(name, flags);
    EXPECT_EQ(result.status, 0) << result.output;
    return result.output;
  }
  std::string refused(const std::string& name, const std::vector<std::string>& flags = {}) {
    const CommandResult result = tryExport(name, flags);
    EXPECT_EQ(result.status, 2) << result.output;
    EXPECT_FALSE(fs::exists(scratch_ / name));
    return result.output;
  }

  // The first x of a file of points or of a binary STL file.
  double firstX(const std::string& name) {
    if (!name.ends_with(".stl")) return readPointTable(scratch_ / name).columns[0].values.at(0);
    float x = 0;
    memcpy(&x, &readFile(scratch_ / name).at(96), sizeof(x));
    return x;
  }

  // As if the run had reported these units.
  void stateUnits(const std::string& units) {
    nlohmann::json json = report();
    json["frame"]["units"] = units;
    writeFile(scratch_ / "out/report.json", json.dump());
  }

  // The faces must lie on the scene, look outward, and have the colours that a photo shows there.
  void expectTheScene(const std::vector<Face>& faces, const std::vector<Vec3f>& positions,
                      const std::vector<Vec3f>& normals, const std::vector<Vec2f>& uvs, const Image<Rgb>& atlas) {
    const Image<Rgb> photo = scene::render(cameras_[2]);
    std::vector<double> distances, rises, colourErrors;
    for (const Face& face : faces) {
      const Vec3d point = toZUp(atFaceCentre(positions, face)).as<double>();
      const Vec3d normal = toZUp(atFaceCentre(normals, face)).as<double>();
      distances.push_back(magnitude(scene::distanceToSurface(point)));
      rises.push_back((scene::distanceToSurface(point + normal * 0.01) - scene::distanceToSurface(point)) / 0.01);
      colourErrors.push_back(norm(colourAtUv(atlas, atFaceCentre(uvs, face)) -
                                  sampleColour(photo.view(), cameras_[2].project(point).value().as<float>())));
    }
    EXPECT_LT(median(distances), 0.01);
    EXPECT_GT(median(rises), 0.9);
    EXPECT_LT(median(colourErrors), 18);  // some faces are hidden in this photo
  }

  void expectValidGlbOfTheScene(const std::string& name) {
    const CommandResult result =
        runCommand({"node", Path(RESURFACE_SOURCE_DIR) / "tests/validate_glb.mjs", scratch_ / name});
    EXPECT_EQ(result.output, "");
    const GlbFile glb(readFile(scratch_ / name));
    expectTheScene(glb.faces(), glb.attribute<Vec3f>("POSITION"), glb.attribute<Vec3f>("NORMAL"),
                   glb.attribute<Vec2f>("TEXCOORD_0"), glb.colours());
  }

  static Path openUsd() { return programPath().parent_path() / "openusd/bin"; }

  nlohmann::json expectValidUsdzOfTheScene(const std::string& name) {
    const CommandResult checked = runCommand({openUsd() / "usdchecker", "--arkit", "--strict", scratch_ / name});
    EXPECT_THAT(runCommand({"unzip", "-Z1", scratch_ / name}).output, testing::StartsWith("model.usdc"));
    EXPECT_EQ(checked.status, 0) << checked.output;
    auto usd = nlohmann::json::parse(
        runCommand({openUsd() / "python", Path(RESURFACE_SOURCE_DIR) / "tests/read_usdz.py", scratch_ / name}).output);
    EXPECT_EQ(usd["up"], "Y");
    std::vector<Face> faces;
    std::vector<Vec3f> positions, normals;
    std::vector<Vec2f> uvs;
    for (size_t i = 0; i < usd["counts"].size(); ++i)
      faces.push_back({usd["indices"][3 * i], usd["indices"][3 * i + 1], usd["indices"][3 * i + 2]});
    for (size_t i = 0; i < usd["points"].size(); ++i) {
      const auto vectorIn = [&](const char* list) { return bitCast<Vec3f>(usd[list][i].get<std::array<float, 3>>()); };
      positions.push_back(vectorIn("points") * usd["metres_per_unit"].get<float>());
      normals.push_back(vectorIn("normals"));
      uvs.push_back({usd["st"][i][0], 1 - usd["st"][i][1].get<float>()});
    }
    const std::string texture = usd["textures"]["diffuseColor"];
    EXPECT_EQ(runCommand({"unzip", "-o", scratch_ / name, texture, "-d", scratch_ / "unzipped"}).status, 0);
    expectTheScene(faces, positions, normals, uvs, decodePhoto(readFile(scratch_ / "unzipped" / texture)).pixels);
    return usd;
  }
};

TEST_F(ModelExport, GlbHasNormalsAndMeetsASize) {
  go();
  write("full.glb");
  expectValidGlbOfTheScene("full.glb");
  const size_t full = fs::file_size(scratch_ / "full.glb");
  write("same.glb", {"--max-size", std::to_string(full)});
  EXPECT_TRUE(readFile(scratch_ / "same.glb") == readFile(scratch_ / "full.glb"));

  EXPECT_THAT(write("small.glb", {"--max-size", "0.1MB"}), HasSubstr("with a normal map"));
  EXPECT_THAT(fs::file_size(scratch_ / "small.glb"), AllOf(testing::Le(100'000U), testing::Gt(80'000U)));
  expectValidGlbOfTheScene("small.glb");
  Reconstruction(scratch_ / "out").exportTo(scratch_ / "library.glb", {.units = "m", .maxSize = 100'000});
  EXPECT_TRUE(readFile(scratch_ / "library.glb") == readFile(scratch_ / "small.glb"));

  EXPECT_THAT(refused("a.glb", {"--max-size", "3kB"}), AllOf(HasSubstr("a.glb"), HasSubstr("larger --max-size")));
  for (const char* format : {"usdz", "3mf"}) {
    for (const char* kept : {"out/model.glb", "in/visualize/00000000.jpg"})
      EXPECT_THAT(tryExport(kept, {"--format", format}).output, HasSubstr("must stay")) << format << ' ' << kept;
  }
  EXPECT_THAT(refused("a.obj", {"--max-size", "1M"}), HasSubstr("is for GLB and USDZ"));
  for (const char* size : {"0", "MB", "-1", "3 parsecs", "nan"})
    EXPECT_THAT(refused("a.glb", {"--max-size", size}), HasSubstr("2.5MB")) << size;
}

TEST_F(ModelExport, GivesTheFacesAndTheAtlasThatAreAskedFor) {
  go();
  const std::vector<std::string> flags{"--faces", "1500", "--atlas", "500", "--textures", "png"};
  write("few.glb", flags);
  expectValidGlbOfTheScene("few.glb");
  const GlbFile glb(readFile(scratch_ / "few.glb"));
  EXPECT_THAT(glb.faces().size(), AllOf(testing::Le(1500U), testing::Gt(1450U)));
  write("few.obj", flags);
  EXPECT_THAT(runCommand({"assimp", "info", scratch_ / "few.obj"}).output,
              AllOf(HasSubstr("few_0.png"), HasSubstr("few_0_normals.png")));
  for (const char* map : {"few_0.png", "few_0_normals.png"})
    EXPECT_EQ(runCommand({"identify", "-format", "%m %wx%h", scratch_ / map}).output, "PNG 500x500");
  EXPECT_THAT(refused("a.stl", {"--faces", "100"}), HasSubstr("are for GLB, USDZ and OBJ"));
  EXPECT_THAT(refused("a.glb", {"--atlas", "256", "--max-size", "1MB"}), HasSubstr("Drop --max-size"));
}

TEST_F(ModelExport, AMeshThatComesBackIsTexturedOnItsOwnUvsOrOnNewOnes) {
  go();
  write("few.obj", {"--faces", "1500", "--atlas", "256"});
  write("few.glb", {"--faces", "1500", "--atlas", "256"});
  write("millimetres.obj", {"--faces", "1500", "--atlas", "256", "--units", "mm"});
  const auto given = [&](const char* name) {
    request_.config.project.mesh = scratch_ / name;
    EXPECT_EQ(computed(), "---------t");
    write("back.glb");
    expectValidGlbOfTheScene("back.glb");
    const GlbFile back(readFile(scratch_ / "back.glb"));
    const GlbFile sent(readFile(scratch_ / "few.glb"));
    EXPECT_NEAR(back.faces().size(), sent.faces().size(), 4);
    return norm(atFaceCentre(back.attribute<Vec2f>("TEXCOORD_0"), back.faces()[700]) -
                atFaceCentre(sent.attribute<Vec2f>("TEXCOORD_0"), sent.faces()[700]));
  };
  EXPECT_LT(given("few.glb"), 1e-5);
  EXPECT_LT(given("few.obj"), 1e-3);
  // STL holds no UVs.
  ASSERT_EQ(runCommand({"assimp", "export", scratch_ / "millimetres.obj", scratch_ / "few.stl"}).status, 0);
  ASSERT_EQ(runCommand({"assimp", "export", scratch_ / "few.stl", scratch_ / "few.ply"}).status, 0);
  given("few.ply");

  const auto refusalOf = [&](const std::string& name, const std::string& text) {
    writeFile(request_.config.project.mesh = scratch_ / name, text);
    return errorOf(Error::Kind::BadInput, [&] { go(); });
  };
  const std::string corners = "v 7 7 7\nv 8 7 8\nv 7 8 9\n";
  EXPECT_THAT(refusalOf("a.obj", corners + "f 1 2 3\n"), HasSubstr("a.obj does not lie on this model"));
  EXPECT_THAT(refusalOf("a.obj", corners + "f 1 2 9\n"), HasSubstr("a.obj cannot be textured"));
  EXPECT_THAT(refusalOf("a.obj", corners + "vt 0 0\nvt 2 0\nvt 0 1\nf 1/1 2/2 3/3\n"), HasSubstr("unit square"));
  EXPECT_THAT(refusalOf("a.obj", ""), HasSubstr("it is empty"));
  EXPECT_THAT(refusalOf("a.fbx", ""), HasSubstr("OBJ, PLY or GLB"));
  request_.config.project.mesh.clear();
  EXPECT_EQ(computed(), "----------");
  request_.config.project.mesh = "none";
  EXPECT_EQ(computed(), "---------t");
}

TEST_F(ModelExport, AHeightGivesTheScaleOfExports) {
  request_.until = "sparse";
  request_.height = 0.21;
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { go(); }), HasSubstr("--until"));
  request_.until = "mesh";
  go();
  write("scaled.ply", {"--units", "mm"});
  const auto [lowest, highest] = std::ranges::minmax(readPointTable(scratch_ / "scaled.ply").columns[2].values);
  EXPECT_NEAR(highest - lowest, 210, 0.001);
}

TEST_F(ModelExport, UsdzOpensInOpenUsdAtItsTrueSize) {
  if (!fs::exists(openUsd())) GTEST_SKIP() << "tools/check installs OpenUSD only where micromamba is";
  go();
  write("full \"1\" <é>.usdz");
  EXPECT_EQ(expectValidUsdzOfTheScene("full \"1\" <é>.usdz")["metres_per_unit"], 1);
  write("small.usdz", {"--units", "cm", "--max-size", "150k"});
  EXPECT_LE(fs::file_size(scratch_ / "small.usdz"), 150'000U);
  const nlohmann::json small = expectValidUsdzOfTheScene("small.usdz");
  EXPECT_EQ(small["metres_per_unit"], 0.01);
  EXPECT_TRUE(small["textures"].contains("normal"));
}

TEST_F(ModelExport, ThreeMfIsASolidOnTheBedInMillimetres) {
  request_.until = "mesh";
  request_.config.mesh.watertight = true;
  go();
  stateUnits("metres");
  EXPECT_THAT(write("a.3mf"), AllOf(HasSubstr("in mm"), Not(HasSubstr("warning"))));
  const ThreeMfContent read = readByLib3mf(scratch_ / "a.3mf");
  const auto [table, faces] = readPlyMesh(scratch_ / "out/mesh.ply");
  EXPECT_EQ(read.unit, NMR::MODELUNIT_MILLIMETER);
  EXPECT_TRUE(read.isSolid);
  EXPECT_TRUE(read.mesh.faces == faces);
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& metres = table.columns[axis].values;
    EXPECT_NEAR(read.mesh.vertices.back().position[axis], 1000 * metres.back(), 1e-3);
    EXPECT_NEAR(read.shift[axis], -1000 * std::ranges::min(metres), 1e-3);
  }

  write("inches.3mf", {"--units", "in"});
  const ThreeMfContent inches = readByLib3mf(scratch_ / "inches.3mf");
  EXPECT_EQ(inches.unit, NMR::MODELUNIT_INCH);
  EXPECT_NEAR(25.4 * inches.mesh.vertices.back().position.x, read.mesh.vertices.back().position.x, 1e-3);
  EXPECT_THAT(runCommand({"unzip", "-ZT", scratch_ / "a.3mf"}).output, HasSubstr("19800101.000000 3D/3dmodel.model"));
  EXPECT_THAT(refused("a.usdz"), AllOf(HasSubstr("model.glb"), HasSubstr("--until")));
}

TEST(Glb, IsRefusedWhereItsLengthWouldWrap) {
  Model model(1);
  model[0].mesh = {std::vector<Vertex>(3), {{0, 1, 2}}};
  model[0].uvs.resize(3);
  model[0].texture.resize(UINT32_MAX - 50);
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { encodeGlb(model, {0, 0, 1}); }), HasSubstr("4 GiB"));
}

TEST(ThreeMf, StandsUpWhicheverAxisWasUp) {
  const Scratch scratch;
  const HostMesh mesh{{{{0, -3, 0}, {}}, {{1, 0, 0}, {}}, {{0, 0, 2}, {}}}, {{0, 1, 2}}};
  writeFile(scratch / "a.3mf", encode3mf(mesh, {0, -1, 0}, kMillimetre));
  const auto [apex, b, c] = readByLib3mf(scratch / "a.3mf").mesh.cornersOf(0);
  EXPECT_EQ(apex.z, 3);
  EXPECT_EQ(dot(apex, cross(b, c)), 6) << "it is mirrored";
}

TEST_F(ModelExport, StlIsInMillimetresAndOtherUnitsNeedAFlagAndATrueScale) {
  request_.until = "mesh";
  go();
  EXPECT_THAT(write("given.ply", {"--units", "cm"}), HasSubstr("taken to be in metres"));
  stateUnits("metres");
  for (const std::string suffix : {".stl", ".ply", ".xyz"}) {
    write("m" + suffix, suffix == ".stl" ? std::vector<std::string>{"--units", "m"} : std::vector<std::string>{});
    write("mm" + suffix, {"--units", "mm"});
    EXPECT_NEAR(firstX("mm" + suffix) / firstX("m" + suffix), 1000, 0.01) << suffix;
  }
  EXPECT_EQ(firstX("m.ply"), firstX("out/mesh.ply"));
  const auto [table, faces] = readPlyMesh(scratch_ / "out/mesh.ply");
  EXPECT_EQ(firstX("m.stl"), table.columns[0].values[faces[0][0]]);
  EXPECT_THAT(write("default.stl"), HasSubstr("in mm"));
  EXPECT_EQ(firstX("default.stl"), firstX("mm.stl"));
  EXPECT_THAT(refused("a.glb", {"--units", "mm"}), HasSubstr("GLB is always in metres"));
  EXPECT_THAT(runProgram({"--complete", "export", "--units", "m"}).output, HasSubstr("mm"));

  stateUnits("arbitrary");
  EXPECT_THAT(refused("a.stl", {"--units", "mm"}), AllOf(HasSubstr("arbitrary"), HasSubstr("--scale")));
  EXPECT_THAT(write("a.stl"), HasSubstr("becomes a millimetre"));
  EXPECT_EQ(firstX("a.stl"), firstX("m.stl"));
  EXPECT_THAT(write("a.3mf"), AllOf(HasSubstr("true size is not known"), HasSubstr("--watertight")));
  EXPECT_EQ(readByLib3mf(scratch_ / "a.3mf").mesh.vertices[0].position.x, firstX("m.ply"));
  const std::string twice = std::to_string(2 * norm(cameras_[0].pose.centre - cameras_[4].pose.centre));
  write("scaled.ply", {"--units", "cm", "--scale", "00000000.jpg", "00000004.jpg", twice});
  EXPECT_NEAR(firstX("scaled.ply") / firstX("m.ply"), 200, 0.01);
}

}  // namespace
}  // namespace resurface
