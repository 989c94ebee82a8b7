#include "densify/texture/bake.h"

#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

class ChartPainter {
 public:
  ChartPainter(const Chart& chart, ImageView<Rgb> page)
      : chart_(chart), size_(chart.size()), page_(page), rings_(size_t{1} * size_.x * size_.y, kUnpainted) {}

  // Paints each texel of a face with colourAt(barycentric weights).
  template <class ColourAt>
  void paint(const std::array<Vec2f, 3>& texels, const ColourAt& colourAt) {
    const auto set = [&](int x, int y, const Vec3f& weights) {
      texel(x, y) = toColour(colourAt(weights));
      rings_[y * size_.x + x] = 0;
    };
    forEachPixelIn(texels, size_.x, size_.y, set);
    // A sliver may hold no texel's centre.
    for (const Vec3f& corner : {Vec3f{1, 0, 0}, Vec3f{0, 1, 0}, Vec3f{0, 0, 1}}) {
      const Vec2<int> at = (blend(texels, corner) + Vec2f{0.5F, 0.5F}).as<int>();
      if (rings_[at.y * size_.x + at.x] != 0) set(at.x, at.y, corner);
    }
  }

  // Filters and mipmaps reach beyond the faces: the nearest colours fill the padding, and the mean the rest.
  void pad() {
    std::vector<Vec2<int>> queue;
    Vec3d sum{};
    double count = 0;
    for (int y = 1; y < size_.y - 1; ++y) {
      for (int x = 1; x < size_.x - 1; ++x) {
        const uint8_t* ring = &rings_[y * size_.x + x];
        if (*ring != 0) continue;
        if ((ring[-1] | ring[1] | ring[-size_.x] | ring[size_.x]) == 0) continue;
        queue.push_back({x, y});
        sum += toVector(texel(x, y)).as<double>();
        ++count;
      }
    }
    for (size_t next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows
      const Vec2<int> from = queue[next];
      const int ring = rings_[from.y * size_.x + from.x] + 1;
      for (const Vec2<int>& step : {Vec2<int>{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
        const Vec2<int> to{clampTo(from.x + step.x, 0, size_.x - 1), clampTo(from.y + step.y, 0, size_.y - 1)};
        if (rings_[to.y * size_.x + to.x] != kUnpainted) continue;
        rings_[to.y * size_.x + to.x] = ring;
        texel(to.x, to.y) = texel(from.x, from.y);
        if (ring < 2 * kChartPadding) queue.push_back(to);
      }
    }
    const Rgb mean = toColour((sum / count).as<float>());
    for (int y = 0; y < size_.y; ++y) {
      for (int x = 0; x < size_.x; ++x) texel(x, y) = rings_[y * size_.x + x] == kUnpainted ? mean : texel(x, y);
    }
  }

 private:
  static constexpr uint8_t kUnpainted = 255;

  Rgb& texel(int x, int y) { return page_(chart_.corner.x + x, chart_.corner.y + y); }

  const Chart& chart_;
  Vec2<int> size_;
  ImageView<Rgb> page_;
  std::vector<uint8_t> rings_;  // per texel: its distance from the nearest face, in steps
};

// Returns the mean over a texel, which may span several pixels. Samples lie at most 1.5 pixels apart, against aliasing.
Vec3f sampleTexel(const ImageView<const Rgb>& photo, const Vec2f& at, float scale) {
  const int taps = static_cast<int>(std::ceil(0.67F / scale));
  if (taps == 1) return sampleColour(photo, at);
  Vec3f sum{};
  for (int k = 0; k < taps * taps; ++k) {
    const Vec2<int> tap{k % taps * 2 + 1 - taps, k / taps * 2 + 1 - taps};
    sum += sampleColour(photo, at + tap.as<float>() * (0.5F / (scale * static_cast<float>(taps))));
  }
  return sum / static_cast<float>(taps * taps);
}

void paintChart(const HostMesh& mesh, const AtlasLayout& layout, const Chart& chart, const CornerColours& offsets,
                std::span<const TextureView> views, Image<Rgb>& page) {
  ChartPainter painter(chart, page.view());
  const HeldPhoto photo = chart.view == kNone ? HeldPhoto{} : views[chart.view].photo();
  for (const uint32_t face : chart.faces) {
    const std::array<Vec3f, 3> corners = mesh.cornersOf(face);
    painter.paint(layout.texelsOf(chart, face), [&](const Vec3f& weights) {
      const Vec3f offset = blend(offsets[face], weights);
      if (chart.view == kNone) return offset;
      const TextureView& view = views[chart.view];
      return offset +
             view.levelled(sampleTexel(photo.pixels->view(), view.pixelOf(blend(corners, weights)), chart.scale));
    });
  }
  painter.pad();
}

}  // namespace

TexturedMesh bakeAtlases(const HostMesh& mesh, const AtlasLayout& layout, const CornerColours& offsets,
                         std::span<const TextureView> views) {
  TexturedMesh parts(layout.pageSizes.size());
  gpu::forEachTask(parts.size(), [&](size_t i) {
    parts[i].atlas = {Device::Cpu, layout.pageSizes[i].x, layout.pageSizes[i].y};
    parts[i].atlas.pixels.fillBytes(128);
  });
  // Threads take whole views where those are many, so that each reads its own photo, and once.
  std::vector<std::vector<const Chart*>> batches(views.size() + 1);
  for (const Chart& chart : layout.charts) batches[lesser<size_t>(chart.view, views.size())].push_back(&chart);
  const size_t shares = 4 * gpu::threadCount() / views.size() + 1;
  gpu::forEachTask(batches.size() * shares, [&](size_t task) {
    const std::vector<const Chart*>& charts = batches[task / shares];
    for (size_t i = task % shares; i < charts.size(); i += shares)
      paintChart(mesh, layout, *charts[i], offsets, views, parts[charts[i]->page].atlas);
  });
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

}  // namespace resurface
