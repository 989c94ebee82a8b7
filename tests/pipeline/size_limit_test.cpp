// Coarse models are checked against surfaces that have a formula.
#include "pipeline/export/size_limit.h"

#include "densify/texture/normals.h"
#include "densify/texture/rebake.h"
#include "geometry/statistics.h"
#include "resurface/context.h"
#include "tests/densify/sheets.h"
#include "tests/pipeline/glb_reader.h"
#include "tests/support.h"

namespace resurface {
namespace {

// A ball with bumps some 15 degrees steep, and without its poles. Its colour is its position.
double bumpyRadius(const Vec3d& direction) {
  return 1 + 0.006 * (std::sin(40 * direction.x) + std::sin(36 * direction.y) + std::sin(44 * direction.z));
}

Vec3f bumpyNormal(const Vec3f& point) {
  const auto slope = [&](const Vec3d& step) {
    const auto height = [](const Vec3d& at) { return norm(at) - bumpyRadius(normalized(at)); };
    return height(point.as<double>() + step) - height(point.as<double>() - step);
  };
  return normalized(Vec3d{slope({1e-5, 0, 0}), slope({0, 1e-5, 0}), slope({0, 0, 1e-5})}).as<float>();
}

Vec3f bumpyColour(const Vec3f& point) { return normalized(point) * 100 + Vec3f{128, 128, 128}; }

HostMesh bumpyBall() {
  return sheetOf(400, 160, [](double u, double v) {
    const double latitude = 2.4 * v - 1.2;
    const double longitude = 2 * kPi * std::fmod(u, 1);
    const Vec3d direction{std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
                          std::sin(latitude)};
    const auto [r, g, b] = toColour(bumpyColour(direction.as<float>()));
    return Vertex{(direction * bumpyRadius(direction)).as<float>(), {r, g, b, 255}};
  });
}

std::string glbWithin(const HostMesh& mesh, size_t bytes) {
  const ModelEncoder encode = [](const ShadedModel& model) { return encodeShadedGlb(model, {0, 0, 1}); };
  return encode(shrinkToFit({{mesh, {}, {}}}, mesh, bytes, encode).value());
}

TEST(SizeLimit, TheNormalMapGivesBackTheBumpsThatTheFacesLost) {
  const std::string bytes = glbWithin(bumpyBall(), 200'000);
  EXPECT_LE(bytes.size(), 200'000U);
  EXPECT_GT(bytes.size(), 180'000U);
  const GlbFile glb(bytes);
  EXPECT_FALSE(glb.material().contains("extensions")) << "an unlit material would not show the map";
  const auto positions = glb.attribute<Vec3f>("POSITION");
  const auto normals = glb.attribute<Vec3f>("NORMAL");
  const auto uvs = glb.attribute<Vec2f>("TEXCOORD_0");
  const auto stored = glb.attribute<std::array<float, 4>>("TANGENT");
  std::vector<Vec3f> tangents(stored.size());
  std::ranges::transform(stored, tangents.begin(), [](const auto& t) { return Vec3f{t[0], t[1], t[2]}; });
  const Image<Rgb> normalMap = glb.normalMap();
  const Image<Rgb> colours = glb.colours();
  std::vector<double> plain, mapped, derived, colourErrors;
  for (const Face& face : glb.faces()) {
    const Vec3f point = toZUp(atFaceCentre(positions, face));
    const auto degreesOff = [&](const Vec3f& normal) {
      return angleBetween(toZUp(normal), bumpyNormal(point)) / radians(1);
    };
    const Vec3f texel = colourAtUv(normalMap, atFaceCentre(uvs, face)) / 127.5F - Vec3f{1, 1, 1};
    const Vec3f normal = normalized(atFaceCentre(normals, face));
    const Vec3f tangent = normalized(atFaceCentre(tangents, face));
    plain.push_back(degreesOff(normal));
    mapped.push_back(
        degreesOff(tangent * texel.x + cross(normal, tangent) * stored[face[0]][3] * texel.y + normal * texel.z));
    // USD has no tangents, so a viewer takes the direction in which u grows, and green for up in the image.
    const Vec2f first = uvs[face[1]] - uvs[face[0]];
    const Vec2f second = uvs[face[2]] - uvs[face[0]];
    const Vec3f alongU =
        ((positions[face[1]] - positions[face[0]]) * second.y - (positions[face[2]] - positions[face[0]]) * first.y) /
        (first.x * second.y - first.y * second.x);
    const Vec3f green = normalized(cross(normal, alongU)) * (first.x * second.y < first.y * second.x ? 1.0F : -1.0F);
    derived.push_back(
        degreesOff(normalized(alongU - normal * dot(alongU, normal)) * texel.x + green * texel.y + normal * texel.z));
    colourErrors.push_back(norm(colourAtUv(colours, atFaceCentre(uvs, face)) - bumpyColour(point)));
  }
  EXPECT_GT(median(plain), 10);
  EXPECT_LT(median(mapped), 3.5);
  EXPECT_LT(quantile(mapped, 0.95), 7);
  EXPECT_LT(quantile(derived, 0.95), 7);
  EXPECT_LT(quantile(colourErrors, 0.99), 6);
}

TEST(SizeLimit, TheBytesDoNotDependOnTheThreads) {
  const HostMesh ball = bumpyBall();
  const auto onThreads = [&](int threads) {
    const Context::Scope scope(Context({.threads = threads}));
    return glbWithin(ball, 30'000);
  };
  EXPECT_TRUE(onThreads(1) == onThreads(3));
}

TEST(SizeLimit, EachSideOfAThinPlateKeepsItsColour) {
  // Simplifying moves each side by more than the plate is thick.
  const auto side = [](double sign, Rgba colour) {
    return sheetOf(100, 100, [=](double u, double v) {
      const double height = 0.02 * std::sin(20 * sign * (u - 0.5)) * std::sin(20 * v) + 0.0005 * sign;
      return Vertex{Vec3d{sign * (u - 0.5), v, height}.as<float>(), colour};
    });
  };
  HostMesh plate = side(1, {255, 255, 255, 255});
  appendMesh(plate, side(-1, {0, 0, 0, 255}));
  const GlbFile glb(glbWithin(plate, 40'000));
  const auto normals = glb.attribute<Vec3f>("NORMAL");
  const auto uvs = glb.attribute<Vec2f>("TEXCOORD_0");
  const Image<Rgb> colours = glb.colours();
  std::vector<float> errors;
  for (const Face& face : glb.faces()) {
    const float truth = atFaceCentre(normals, face).y > 0 ? 255 : 0;
    errors.push_back(magnitude(colourAtUv(colours, atFaceCentre(uvs, face)).y - truth));
  }
  EXPECT_LT(quantile(errors, 0.97), 20);
}

TEST(SizeLimit, EachAtlasOfTheFineModelIsRead) {
  // Two squares side by side, whose atlases are ramps along x: one red and one green.
  HostMesh whole;
  TexturedMesh halves(2);
  for (int half = 0; half < 2; ++half) {
    TexturedPart& part = halves[half];
    part.mesh = sheetOf(8, 8, [&](double u, double v) { return Vertex{Vec3d{u + half, v, 0}.as<float>(), {}}; });
    for (const Vertex& vertex : part.mesh.vertices)
      part.uvs.push_back({vertex.position.x - static_cast<float>(half), vertex.position.y});
    part.atlas = {Device::Cpu, 256, 64 << half};
    for (size_t i = 0; i < part.atlas.pixels.size(); ++i) {
      const auto level = static_cast<uint8_t>(i % 256);
      part.atlas.pixels.data()[i] = half == 0 ? Rgb{level, 0, 0} : Rgb{0, level, 0};
    }
    appendMesh(whole, part.mesh);
  }
  const FineSurface fine(whole, std::move(halves));
  FineSurface::Sampler sampler(fine);
  EXPECT_LT(norm(sampler.colourAt({{0.25F, 0.3F, 0.1F}}, 4) - Vec3f{63.5F, 0, 0}), 0.1);
  EXPECT_LT(norm(sampler.colourAt({{1.75F, 0.6F, 0.1F}}, 1) - Vec3f{0, 191.5F, 0}), 0.1);
  EXPECT_NEAR(fine.densityAt({{0.25F, 0.3F, 0}}), 128, 0.1);
}

TEST(SizeLimit, TheNearestFaceIsAsNearAsTheFormulaSays) {
  const HostMesh square = sheetOf(30, 20, [](double u, double v) { return Vertex{Vec3d{u, v, 0}.as<float>(), {}}; });
  const FaceBvh tree(square);
  Random random(2);
  for (int i = 0; i < 300; ++i) {
    const Vec3f point = (randomVector(random, 0.8) + Vec3d{0.5, 0.5, 0}).as<float>();
    const auto [face, weights] = tree.nearest({point}, random.below(square.faces.size()));
    const Vec3f truth{clampTo(point.x, 0.0F, 1.0F), clampTo(point.y, 0.0F, 1.0F), 0};
    ASSERT_LT(norm(blend(square.cornersOf(face), weights) - truth), 1e-3);
  }
}

}  // namespace
}  // namespace resurface
