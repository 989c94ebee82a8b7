// Depth maps: as the run made them, or in the frames of exported photos.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "datasets/cameras/colmap_writer.h"
#include "datasets/photos/picture_file.h"
#include "pipeline/export/camera_set.h"
#include "pipeline/report/confirmed_depths.h"

namespace resurface {
namespace {

// The depths that the maps agree on, along the axes of the exported cameras, and 0 where there is none.
class ExportedDepths {
 public:
  ExportedDepths(const ExportJob& job, const CameraSet& set) : set_(set), scale_(job.scale), confirmed_(job.run) {}

  [[nodiscard]] Image<float> of(size_t camera) const {
    const Camera exported = set_.model.camera(camera);
    Image<float> depths(Device::Cpu, exported.intrinsics.width, exported.intrinsics.height);
    depths.pixels.fillBytes(0);
    for (size_t view = 0; view < confirmed_.views().size(); ++view) {
      if (confirmed_.views()[view].photo == set_.photoOf(camera)) fill(exported, view, depths);
    }
    return depths;
  }

  [[nodiscard]] double nearest() const {
    float minimum = INFINITY;
    for (size_t view = 0; view < confirmed_.views().size(); ++view) {
      for (const float depth : confirmed_.of(view).pixels.download())
        minimum = depth > 0 ? lesser(minimum, depth) : minimum;
    }
    return minimum * scale_;
  }

 private:
  // Fills what is still empty from one map.
  void fill(const Camera& camera, size_t view, Image<float>& depths) const {
    const Image<float> map = confirmed_.of(view);
    const Camera& mapCamera = confirmed_.views()[view].camera;
    // A given pose is exported as it came, while the map is for the polished one.
    const Mat3d toMap = mapCamera.intrinsics.matrix() * mapCamera.pose.rotation * camera.pose.rotation.transposed();
    for (int y = 0; y < depths.height; ++y) {
      for (int x = 0; x < depths.width; ++x) {
        if (depths.view()(x, y) > 0) continue;
        const Vec3d direction = camera.intrinsics.unproject({1.0 * x, 1.0 * y});
        const Vec3d ray = toMap * direction;
        const Vec2d at{std::round(ray.x / ray.z), std::round(ray.y / ray.z)};
        if (!(ray.z > 0 && at.x >= 0 && at.y >= 0 && at.x < map.width && at.y < map.height)) continue;
        const float depth = map.view()(static_cast<int>(at.x), static_cast<int>(at.y));
        depths.view()(x, y) = static_cast<float>(depth * scale_ * greater(direction.z, 0.0) / ray.z);
      }
    }
  }

  const CameraSet& set_;
  double scale_;
  ConfirmedDepths confirmed_;
};

std::span<float> valuesOf(Image<float>& image) { return {image.pixels.data(), image.pixels.size()}; }

// NumPy's format, version 1.0, whose header ends at a multiple of 64 bytes.
void writeNpy(const Path& path, Image<float>& values) {
  constexpr uint16_t kHeaderBytes = 118;
  std::string start("\x93NUMPY\1\0", 8);
  appendPacked(start, kHeaderBytes);
  const std::string header =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {})}}", values.height, values.width);
  OutputFile file(path);
  file.write(fmt::format("{}{:<{}}\n", start, header, kHeaderBytes - 1));
  file.write(bytesOf(valuesOf(values)));
  file.commit();
}

}  // namespace

// nerfstudio takes depths for thousandths of a unit. In 16 bits those would end at 65 units, so they are floats.
std::vector<std::string> writeNerfstudioDepths(const ExportJob& job, const CameraSet& set, const Path& folder) {
  const ExportedDepths depths(job, set);
  std::vector<std::string> names;
  for (const std::string& name : set.names) names.push_back(Path(name).replace_extension(".npy"));
  const auto write = [&](size_t i) {
    Image<float> map = depths.of(i);
    for (float& depth : valuesOf(map)) depth *= 1000;
    writeNpy(folder / names[i], map);
  };
  gpu::forEachTask(names.size(), write, job.console.progressOf("depths"));
  return names;
}

// As the trainer of Kerbl et al. reads them: the inverse depth is a 16-bit value over 65536, times a scale.
void writeSplattingDepths(const ExportJob& job, const CameraSet& set, const Path& folder, const Path& parametersFile) {
  const ExportedDepths depths(job, set);
  const double nearest = depths.nearest();
  const auto write = [&](size_t i) {
    Picture picture{{}, Picture::Depth::Bits16};
    for (float& value : valuesOf(picture.channels.emplace_back(depths.of(i))))
      value = value > 0 ? static_cast<float>(nearest / value) : 0;
    writePicture((folder / set.names[i]).replace_extension(".png"), picture);
  };
  gpu::forEachTask(set.names.size(), write, job.console.progressOf("depths"));
  nlohmann::json parameters;
  for (const Path name : set.names) parameters[name.stem()] = {{"scale", 65536 / (65535 * nearest)}, {"offset", 0}};
  writeFile(parametersFile, parameters.dump(1) + '\n');
}

std::string exportDepth(ExportJob& job) {
  const ConfirmedDepths confirmed(job.run);
  const std::span<const ViewPlan> views = confirmed.views();
  SparseModel model;
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (size_t i = 0; i < views.size(); ++i) {
    model.shots.push_back({static_cast<uint32_t>(i), views[i].camera.pose});
    model.lenses.push_back({views[i].camera.intrinsics, Lens::Source::Given});
    names.push_back(plainName(viewName(job.run.report().photos.at(views[i].photo).name, views[i].turn), ".pfm", taken));
    Picture picture{{}, Picture::Depth::Float};
    for (float& depth : valuesOf(picture.channels.emplace_back(confirmed.of(i))))
      depth = static_cast<float>(depth * job.scale);
    writePicture(job.output / names.back(), picture);
  }
  transform(model, {job.scale, Mat3d::identity(), job.run.worldFrame().localOrigin * job.scale});
  writeColmapModel(job.output / "sparse", model, names);
  return fmt::format("{} depth maps", views.size());
}

}  // namespace resurface
