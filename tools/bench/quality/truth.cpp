#include "tools/bench/quality/truth.h"

#include <numeric>
#include <random>
#include <sstream>
#include <unsupported/Eigen/BVH>

#include "datasets/clouds/point_table.h"
#include "datasets/io/child_process.h"
#include "gpu/launch/tasks.h"

namespace resurface::bench {
namespace {

constexpr size_t kSampleCount = 200000;
constexpr float kCentimetre = 0.01F;

Vec3f areaNormalOf(const std::array<Vec3f, 3>& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

float distanceToTriangle(const Vec3f& point, const std::array<Vec3f, 3>& corners) {
  const Vec3f normal = areaNormalOf(corners);
  bool isAbove = true;
  float minimum = INFINITY;
  for (int k = 0; k < 3; ++k) {
    const Vec3f edge = corners.at((k + 1) % 3) - corners.at(k);
    const Vec3f offset = point - corners.at(k);
    isAbove = isAbove && dot(cross(edge, offset), normal) > 0;
    minimum =
        lesser(minimum, norm(offset - edge * clampTo(dot(offset, edge) / (dot(edge, edge) + 1e-30F), 0.0F, 1.0F)));
  }
  return isAbove ? magnitude(dot(point - corners[0], normal)) / norm(normal) : minimum;
}

// Finds the nearest triangle of a mesh. The points of a cloud count as triangles without area.
class SurfaceIndex {
 public:
  struct Nearest {
    float distance = INFINITY;
    Vec3f normal{};  // not of unit length
  };

  explicit SurfaceIndex(const HostMesh& surface) : surface_(surface) {
    std::vector<int> items(surface.faces.empty() ? surface.vertices.size() : surface.faces.size());
    std::iota(items.begin(), items.end(), 0);
    std::vector<Eigen::AlignedBox3f> boxes(items.size());
    for (const int item : items) {
      for (const auto& [x, y, z] : cornersOf(item)) boxes[item].extend(Eigen::Vector3f(x, y, z));
    }
    tree_.init(items.begin(), items.end(), boxes.begin(), boxes.end());
  }

  [[nodiscard]] std::vector<Nearest> nearestTo(std::span<const Vec3f> points) const {
    return gpu::collect<Nearest>(points.size(), [&](size_t i, std::vector<Nearest>& found) {
      Search search{*this, points[i], {}};
      Eigen::BVMinimize(tree_, search);
      found.push_back(search.best);
    });
  }

 private:
  struct Search {
    using Scalar = float;

    const SurfaceIndex& index;
    Vec3f point;
    Nearest best;

    [[nodiscard]] float minimumOnVolume(const Eigen::AlignedBox3f& box) const {
      return box.exteriorDistance(Eigen::Vector3f(point.x, point.y, point.z));
    }
    float minimumOnObject(int item) {
      const std::array<Vec3f, 3> corners = index.cornersOf(item);
      const float distance = distanceToTriangle(point, corners);
      if (distance < best.distance) best = {distance, areaNormalOf(corners)};
      return distance;
    }
  };

  [[nodiscard]] std::array<Vec3f, 3> cornersOf(int item) const {
    if (!surface_.faces.empty()) return surface_.cornersOf(item);
    const Vec3f& point = surface_.vertices[item].position;
    return {point, point, point};
  }

  const HostMesh& surface_;
  Eigen::KdBVH<float, 3, int> tree_;
};

struct Samples {
  std::vector<Vec3f> points;
  std::vector<Vec3f> normals;  // of a mesh
};

Samples samplesByArea(const HostMesh& mesh, std::mt19937& random) {
  std::vector<double> areas(mesh.faces.size());
  for (size_t face = 0; face < areas.size(); ++face) areas[face] = norm(areaNormalOf(mesh.cornersOf(face)));
  std::discrete_distribution<size_t> anyFace(areas.begin(), areas.end());
  std::uniform_real_distribution<float> anyShare;
  Samples samples;
  while (samples.points.size() < kSampleCount) {
    const auto [u, v] = std::array{anyShare(random), anyShare(random)};
    if (u + v > 1) continue;
    const auto [a, b, c] = mesh.cornersOf(anyFace(random));
    samples.points.push_back(a + (b - a) * u + (c - a) * v);
    samples.normals.push_back(areaNormalOf({a, b, c}));
  }
  return samples;
}

// Every occupied cube of a centimetre counts alike, so that density earns nothing.
Samples samplesByCube(const HostMesh& cloud, std::mt19937& random) {
  std::map<std::array<float, 3>, std::vector<Vec3f>> byCube;
  for (const Vertex& vertex : cloud.vertices) {
    const Vec3f at = vertex.position / kCentimetre;
    byCube[{std::floor(at.x), std::floor(at.y), std::floor(at.z)}].push_back(vertex.position);
  }
  const std::vector cubes(byCube.begin(), byCube.end());
  Samples samples;
  while (samples.points.size() < kSampleCount) {
    const std::vector<Vec3f>& points = cubes[random() % cubes.size()].second;
    samples.points.push_back(points[random() % points.size()]);
  }
  return samples;
}

// The values of a NumPy file follow the line of its header, which starts after ten bytes of any value.
template <class T>
std::vector<T> valuesOfNpy(std::string_view bytes) {
  bytes.remove_prefix(bytes.find('\n', 10) + 1);
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

std::map<std::string, std::vector<uint8_t>> readParts(const Path& npz) {
  std::map<std::string, std::vector<uint8_t>> parts;
  if (!std::filesystem::exists(npz)) return parts;
  const auto unzip = [&](std::vector<std::string> words) {
    ChildProcess process(std::move(words));
    std::string output = process.readAll();
    if (!process.finish()) throw std::runtime_error("unzip, which must be installed, could not read " + npz.string());
    return output;
  };
  std::istringstream names(unzip({"unzip", "-Z1", npz}));
  for (std::string name; std::getline(names, name);)
    parts[Path(name).stem()] = valuesOfNpy<uint8_t>(unzip({"unzip", "-p", npz, name}));
  return parts;
}

// Of those that `mask` sets, or of all.
double percentWithin(std::span<const SurfaceIndex::Nearest> found, int millimetres,
                     std::span<const uint8_t> mask = {}) {
  double all = 0;
  double near = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    if (!mask.empty() && mask[i] == 0) continue;
    ++all;
    near += 1000.0 * found[i].distance < millimetres ? 1 : 0;
  }
  return 100 * near / all;
}

double meanNormalError(std::span<const Vec3f> normals, std::span<const SurfaceIndex::Nearest> onTruth) {
  double sum = 0;
  double count = 0;
  for (size_t i = 0; i < normals.size(); ++i) {
    if (onTruth[i].distance >= kCentimetre) continue;
    const Vec3d own = normals[i].as<double>();
    const Vec3d wanted = onTruth[i].normal.as<double>();
    sum += std::atan2(norm(cross(own, wanted)), dot(own, wanted));
    ++count;
  }
  return sum / count * 180 / kPi;
}

}  // namespace

HostMesh readMesh(const Path& ply) {
  auto [table, faces] = readPlyMesh(ply);
  const std::array axes{table.find("x"), table.find("y"), table.find("z")};
  if (std::ranges::count(axes, nullptr) > 0) throw std::runtime_error(ply.string() + " lacks x, y or z");
  HostMesh mesh{std::vector<Vertex>(table.rowCount()), std::move(faces)};
  for (size_t i = 0; i < table.rowCount(); ++i)
    mesh.vertices[i].position = Vec3d{axes[0]->values[i], axes[1]->values[i], axes[2]->values[i]}.as<float>();
  return mesh;
}

TruthScore scoreAgainstTruth(const HostMesh& result, const Path& truth) {
  const HostMesh surface = readMesh(truth / "surface.ply");
  std::mt19937 random;
  const Samples samples = result.faces.empty() ? samplesByCube(result, random) : samplesByArea(result, random);
  const auto onTruth = SurfaceIndex(surface).nearestTo(samples.points);
  const auto onResult = SurfaceIndex(result).nearestTo(valuesOfNpy<Vec3f>(readFile(truth / "seen.npy")));
  const auto parts = readParts(truth / "parts.npz");

  TruthScore score;
  std::istringstream tolerances(readFile(truth / "tolerances_mm.txt"));
  for (int millimetres = 0; tolerances >> millimetres;) {
    score.tolerances.push_back(
        {millimetres, percentWithin(onTruth, millimetres), percentWithin(onResult, millimetres)});
    for (const auto& [name, mask] : parts)
      score.tolerances.back().recallOfParts[name] = percentWithin(onResult, millimetres, mask);
  }
  if (!result.faces.empty() && !surface.faces.empty()) score.normalError = meanNormalError(samples.normals, onTruth);
  return score;
}

}  // namespace resurface::bench
