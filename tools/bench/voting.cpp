// Tensor voting: the paper's table, ten million points, and the bunny, beside PCL.
#include <fmt/core.h>
#include <pcl/features/normal_3d_omp.h>
#include <pcl/filters/statistical_outlier_removal.h>

#include <numeric>

#include "geometry/voting/structure.h"
#include "geometry/voting/vec_n.h"
#include "tools/bench/bench.h"
#include "tools/bench/bunny.h"

namespace resurface::bench {
namespace {

using PclCloud = pcl::PointCloud<pcl::PointXYZ>;

PclCloud::Ptr pclCloudOf(const std::vector<float>& coordinates) {
  auto cloud = std::make_shared<PclCloud>();
  for (size_t i = 0; i < coordinates.size(); i += 3)
    cloud->emplace_back(coordinates[i], coordinates[i + 1], coordinates[i + 2]);
  return cloud;
}

// Either `neighbours` or `radius` must be 0.
pcl::PointCloud<pcl::Normal> pclNormals(const PclCloud::Ptr& cloud, int neighbours, double radius,
                                        const PclCloud::Ptr& searched) {
  pcl::NormalEstimationOMP<pcl::PointXYZ, pcl::Normal> estimation(gpu::threadCount());
  estimation.setInputCloud(cloud);
  estimation.setSearchSurface(searched);
  estimation.setKSearch(neighbours);
  estimation.setRadiusSearch(radius);
  pcl::PointCloud<pcl::Normal> normals;
  estimation.compute(normals);
  return normals;
}

// The mean, within the reach of votes.
double neighboursAt(int dimensions, const std::vector<float>& coordinates, float sigma) {
  constexpr size_t kSample = 1000;
  const OrderedSites ordered = sortInMortonOrder({dimensions, upload(Device::Cpu, coordinates)});
  double count = 0;
  for (const uint32_t i : evenIndices(Device::Cpu, ordered.sites.size(), kSample).download()) {
    ordered.tree.view().forEachWithin(ordered.tree.view().point(i), square(1.5F * sigma),
                                      [&](uint32_t, float) { ++count; });
  }
  return count / kSample - 1;
}

// The paper's eigenvalues, on random directions: all 1 for the ball, two 1s for the plate, or any.
Tensors tableTensors(size_t count, const std::string& kind) {
  Random random(2);
  std::vector<float> matrices;
  for (size_t i = 0; i < count; ++i) {
    std::array<std::array<float, 5>, 5> root{};
    for (int row = 0; row < 5; ++row) {
      for (float& value : root.at(row)) value = static_cast<float>(random.uniform(-1, 1));
      for (int column = 0; column <= row; ++column) {
        matrices.push_back(std::inner_product(root.at(row).begin(), root.at(row).end(), root.at(column).begin(), 0.0F));
      }
    }
  }
  Tensors tensors = decompose(5, upload(Device::Cpu, matrices));

  for (size_t i = 0; i < count && kind != "arbitrary"; ++i) {
    for (int k = 0; k < 5; ++k) tensors.values.data()[i * tensorSize(5) + k] = k == (kind == "ball" ? 4 : 1) ? 1 : 0;
  }
  return tensors;
}

// The points fill all five dimensions, which is the hardest case for the search. Host to host.
void timeTableCell(benchmark::State& state, Device device, const std::string& kind, float sigma) {
  constexpr size_t kPoints = 38919;
  Random random(1);
  std::vector<float> coordinates(kPoints * 5);
  for (float& value : coordinates) value = static_cast<float>(random.uniform(0, 56));
  const Tensors tensors = tableTensors(kPoints, kind);
  time(state, [&] {
    const OrderedSites ordered = sortInMortonOrder({5, upload(device, coordinates)});
    const Tensors votes = collectVotes(ordered, tensors.copyTo(device).at(ordered.origins), ordered.sites, {sigma});
    benchmark::DoNotOptimize(votes.values.download());
  });
  state.counters["neighbours"] = neighboursAt(5, coordinates, sigma);
}

constexpr float kWaveSigma = 2.6F;

// Ten million points in random order on a noisy, wavy sheet.
std::vector<float> waves() {
  Random random(3);
  std::vector<float> coordinates;
  for (int i = 0; i < 10'000'000; ++i) {
    const double x = random.uniform(-1500, 1500);
    const double y = random.uniform(-1500, 1500);
    const double z = 20 * sineCosine(x / 40).sine * sineCosine(y / 50).sine + random.uniform(-0.2, 0.2);
    for (const double value : {x, y, z}) coordinates.push_back(static_cast<float>(value));
  }
  return coordinates;
}

void addWaves() {
  for (const Device device : devices()) {
    for (const std::string extent : {"one_pass", "two_passes", "with_inliers"}) {
      add(fmt::format("voting/10M/{}/{}", extent, gpu::nameOf(device)), [=](benchmark::State& state) {
        const std::vector<float> coordinates = waves();
        const Sites sites{3, upload(device, coordinates)};
        time(state, [&] {
          if (extent == "with_inliers") return static_cast<void>(inferStructure(sites, {}, {kWaveSigma}));
          const OrderedSites ordered = sortInMortonOrder(sites);
          Tensors votes = collectVotes(ordered, ballTensors(device, 3, sites.size()), ordered.sites, {kWaveSigma});
          if (extent == "two_passes")
            collectVotes(ordered, likeliestStructures(std::move(votes)), ordered.sites, {kWaveSigma});
        });
        state.counters["neighbours"] = neighboursAt(3, coordinates, kWaveSigma);
      });
    }
  }
  add("voting/10M/pcl_normals", [](benchmark::State& state) {
    const PclCloud::Ptr cloud = pclCloudOf(waves());
    while (state.KeepRunning()) pclNormals(cloud, 0, 1.5 * kWaveSigma, cloud);
  });
}

// PCL gets its best setting for each measure, and for normals also the cloud that its best filter leaves.
void scorePcl(benchmark::State& state, const Bunny& bunny) {
  const PclCloud::Ptr cloud = pclCloudOf(bunny.coordinates());
  double bestScore = 0;
  pcl::Indices bestKept;
  for (const int neighbours : {2, 3, 4, 5, 6, 8, 16}) {
    for (int step = 0; step <= 30; ++step) {
      pcl::StatisticalOutlierRemoval<pcl::PointXYZ> filter;
      filter.setInputCloud(cloud);
      filter.setMeanK(neighbours);
      filter.setStddevMulThresh(-0.7 + 0.025 * step);
      pcl::Indices kept;
      filter.filter(kept);
      const double score = bunny.fScore({kept.begin(), kept.end()});
      if (score > bestScore) std::tie(bestScore, bestKept) = std::pair(score, kept);
    }
  }
  state.counters["f_score"] = bestScore;
  for (const bool filtered : {false, true}) {
    double minimum = 90;
    const PclCloud::Ptr searched = filtered ? std::make_shared<PclCloud>(*cloud, bestKept) : cloud;
    for (int step = 0; step < 24; ++step) {
      const auto normals =
          step < 12 ? pclNormals(cloud, 5 + step, 0, searched) : pclNormals(cloud, 0, 1e-4 * (step - 3), searched);

      minimum = std::min(minimum, bunny.normalError([&](size_t i) {
        return Vec3f{normals[i].normal_x, normals[i].normal_y, normals[i].normal_z};
      }));
    }
    state.counters[filtered ? "degrees_after_filter" : "degrees"] = minimum;
  }
}

void addBunny(const Path& file) {
  addOnce("voting/bunny/pcl", [=](benchmark::State& state) { scorePcl(state, Bunny(file)); });
  for (const Device device : devices()) {
    add(fmt::format("voting/bunny/{}", gpu::nameOf(device)), [=](benchmark::State& state) {
      const Bunny bunny(file);
      Structure structure;
      time(state, [&] { structure = inferStructure({3, upload(device, bunny.coordinates())}); });
      const Tensors tensors = structure.tensors.copyTo(Device::Cpu);
      state.counters["f_score"] = bunny.fScore(gpu::indicesOf(std::move(structure.inlierFlags)).download());
      state.counters["sigma_mm"] = 1e3 * structure.voters.sigma;
      state.counters["degrees"] = bunny.normalError([&](size_t i) { return vectorAt(tensors[i].direction(0)); });
    });
  }
}

}  // namespace

void addVoting(const Path& data) {
  for (const Device device : devices()) {
    for (const std::string kind : {"ball", "plate", "arbitrary"}) {
      for (const float sigma : {5.0F, 7.5F, 10.0F, 12.5F, 15.0F}) {
        add(fmt::format("voting/table/{}/{}/{}", kind, sigma, gpu::nameOf(device)),
            [=](benchmark::State& state) { timeTableCell(state, device, kind, sigma); });
      }
    }
  }
  addWaves();
  if (std::filesystem::exists(data / "scans/bun000.ply")) addBunny(data / "scans/bun000.ply");
}

}  // namespace resurface::bench
