#include "densify/texture/bake.h"

#include "densify/texture/bake_math.h"
#include "gpu/cache/steps.h"
#include "gpu/launch/async.h"
#include "gpu/launch/team.h"

namespace resurface {
namespace {

class AtlasPainter {
 public:
  AtlasPainter(Device device, const HostMesh& mesh, const AtlasLayout& layout, const CornerColours& offsets)
      : device_(device),
        mesh_{upload(device, mesh.vertices), upload(device, mesh.faces)},
        pixels_(upload(device, layout.pixels)),
        offsets_(upload(device, offsets)),
        pages_(layout.pageSizes.size()) {
    gpu::forEachTask(pages_.size(), [&](size_t i) {
      pages_[i] = {device, layout.pageSizes[i].x, layout.pageSizes[i].y};
      pages_[i].pixels.fillBytes(128);
    });
  }

  // A GPU needs many charts at once, and a CPU few enough for its cache.
  [[nodiscard]] size_t texelsPerLaunch() const { return device_ == Device::Cpu ? 1 << 17 : 1 << 22; }

  // The charts are all of `view`.
  void paint(std::span<const Chart* const> charts, const kernels::PaintingView& view) {
    while (!charts.empty()) {
      std::vector<kernels::ChartToPaint> launched;
      std::vector<uint32_t> faces;
      uint32_t texels = 0;
      for (; !charts.empty() && texels < texelsPerLaunch(); charts = charts.subspan(1)) {
        const Chart& chart = *charts[0];
        Image<Rgb>& page = pages_[chart.page];
        launched.push_back({&page.view()(chart.corner.x, chart.corner.y), page.width, chart.size(), chart.low,
                            chart.scale, static_cast<uint32_t>(faces.size()), static_cast<uint32_t>(chart.faces.size()),
                            texels});
        faces.insert(faces.end(), chart.faces.begin(), chart.faces.end());
        texels += chart.size().x * chart.size().y;
      }
      const Buffer<kernels::ChartToPaint> list = upload(device_, launched);
      const Buffer<uint32_t> faceLists = upload(device_, faces);
      Buffer<int32_t> owners(device_, texels);
      Buffer<uint8_t> rings(device_, texels);
      gpu::forEachTeam(device_, list.size(),
                       kernels::PaintCharts{list.data(), faceLists.data(), mesh_.vertices.data(), mesh_.faces.data(),
                                            pixels_.data(), offsets_.data(), view, owners.data(), rings.data()});
    }
  }

  Image<Rgb> takePage(size_t page) { return movedTo(Device::Cpu, std::move(pages_[page])); }

 private:
  Device device_;
  Mesh mesh_;
  Buffer<std::array<Vec2f, 3>> pixels_;
  Buffer<std::array<Vec3f, 3>> offsets_;
  std::vector<Image<Rgb>> pages_;
};

// Gives each chart its own copies of its vertices.
TexturedMesh partsWithoutAtlases(const HostMesh& mesh, const AtlasLayout& layout) {
  TexturedMesh parts(layout.pageSizes.size());
  std::vector<std::pair<const Chart*, uint32_t>> copies(mesh.vertices.size());  // each vertex's latest
  for (const Chart& chart : layout.charts) {
    TexturedPart& part = parts[chart.page];
    const Vec2f size = layout.pageSizes[chart.page].as<float>();
    for (const uint32_t face : chart.faces) {
      Face& copy = part.mesh.faces.emplace_back();
      for (int k = 0; k < 3; ++k) {
        auto& [owner, index] = copies[mesh.faces[face][k]];
        if (std::exchange(owner, &chart) != &chart) {
          index = part.uvs.size();
          const Vec2f at = layout.texelsOf(chart, face).at(k) + chart.corner.as<float>();
          part.uvs.push_back({(at.x + 0.5F) / size.x, (at.y + 0.5F) / size.y});
          part.mesh.vertices.push_back(mesh.vertices[mesh.faces[face][k]]);
        }
        copy[k] = index;
      }
    }
  }
  return parts;
}

}  // namespace

TexturedMesh bakeAtlases(const HostMesh& mesh, const AtlasLayout& layout, const CornerColours& offsets,
                         std::span<const TextureView> views, Device device) {
  auto unpainted = gpu::runAsync([&] { return partsWithoutAtlases(mesh, layout); });
  AtlasPainter painter(device, mesh, layout, offsets);
  // Threads take whole views where those are many, so that each reads its own photo, and once.
  const size_t shares = device == Device::Cpu ? 4 * gpu::threadCount() / views.size() + 1 : 1;
  std::vector<std::vector<const Chart*>> batches((views.size() + 1) * shares);
  for (size_t i = 0; i < layout.charts.size(); ++i)
    batches[lesser<size_t>(layout.charts[i].view, views.size()) * shares + i % shares].push_back(&layout.charts[i]);
  std::erase_if(batches, [](const std::vector<const Chart*>& charts) { return charts.empty(); });
  const size_t bytesEach = ViewOnDevice::maxBytes(views) + 8 * painter.texelsPerLaunch();
  forEachThatFits(device, bytesEach, batches.size(), [&](size_t i) {
    const uint32_t view = batches[i][0]->view;
    if (view == kNone) return painter.paint(batches[i], {});
    painter.paint(batches[i], ViewOnDevice(device, views[view]).forKernel());
  });
  TexturedMesh parts = unpainted.get();
  gpu::forEachTask(parts.size(), [&](size_t i) { parts[i].atlas = painter.takePage(i); });
  return parts;
}

}  // namespace resurface
