#include "pipeline/inspect/mask_editor.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "datasets/photos/picture_file.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

constexpr int kDisplaySide = 640;

void paintSegment(Vec2f from, Vec2f to, float radius, Hint hint, const ImageView<Hint>& hints) {
  const Vec2f along = to - from;
  const auto bound = [](float value, int size) {
    return static_cast<int>(clampTo(value, 0.0F, static_cast<float>(size)));
  };
  for (int y = bound(lesser(from.y, to.y) - radius, hints.height);
       y < bound(greater(from.y, to.y) + radius + 1, hints.height); ++y) {
    for (int x = bound(lesser(from.x, to.x) - radius, hints.width);
         x < bound(greater(from.x, to.x) + radius + 1, hints.width); ++x) {
      const Vec2f offset = Vec2<int>{x, y}.as<float>() + Vec2f{0.5F, 0.5F} - from;
      if (norm(offset - along * clampTo(dot(offset, along) / dot(along, along), 0.0F, 1.0F)) <= radius)
        hints(x, y) = hint;
    }
  }
}

// Strokes of one kind alone are taken against the photo's border.
Image<Hint> hintsOf(const Marks& marks, int width, int height) {
  const auto scale = static_cast<float>(width);
  const auto hasStroke = [&](bool keeps) {
    return std::ranges::count(marks.strokes, keeps, &Marks::Stroke::keeps) > 0;
  };
  const Hint border =
      !hasStroke(false) ? Hint::Background : (!marks.box && !hasStroke(true) ? Hint::Object : Hint::Unknown);
  const auto [left, top, right, bottom] = marks.box.value_or(std::array{0.0F, 0.0F, INFINITY, INFINITY});
  Image<Hint> hints(Device::Cpu, width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Vec2f at = (Vec2<int>{x, y}.as<float>() + Vec2f{0.5F, 0.5F}) * (1 / scale);
      hints.view()(x, y) =
          at.x < left || at.y < top || at.x > right || at.y > bottom ? Hint::Background : Hint::Unknown;
    }
  }
  const bool hasOutside =
      std::count(hints.pixels.data(), hints.pixels.data() + hints.pixels.size(), Hint::Background) > 0;
  for (int i = 0; i < width * height && !hasOutside; ++i) {
    if (i < width || i >= width * (height - 1) || (i + 1) % width < 2) hints.pixels.data()[i] = border;
  }
  for (const auto& [keeps, radius, points] : marks.strokes) {
    for (size_t i = 0; i < points.size(); ++i) {
      paintSegment(points[i == 0 ? 0 : i - 1] * scale, points[i] * scale, greater(radius * scale, 0.8F),
                   keeps ? Hint::Object : Hint::Background, hints.view());
    }
  }
  return hints;
}

// Learning takes several cuts, so it works on a still smaller copy.
ColourModels roughColours(const Image<Rgb>& photo, const Marks& marks) {
  const Image<Rgb> tiny = shrunk(photo, kDisplaySide / 3);
  Segmenter segmenter(Device::Cpu, tiny.width, tiny.height);
  segmenter.segment(tiny, hintsOf(marks, tiny.width, tiny.height));
  return segmenter.models();
}

// Only a band along the small mask's outline is left open, so the result is what the user saw, but sharp.
Image<Hint> hintsAlong(const Image<uint8_t>& small, int width, int height) {
  constexpr int kReach = 2;
  Image<Hint> band(Device::Cpu, small.width, small.height);
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x) {
      const uint8_t own = small.view()(x, y);
      bool isMixed = false;
      for (int k = 0; k < square(2 * kReach + 1); ++k)
        isMixed |= small.view().clamped(x + k % (2 * kReach + 1) - kReach, y + k / (2 * kReach + 1) - kReach) != own;
      band.view()(x, y) = isMixed ? Hint::Unknown : (own != 0 ? Hint::Object : Hint::Background);
    }
  }
  Image<Hint> hints(Device::Cpu, width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x)
      hints.view()(x, y) = band.view()(x * small.width / width, y * small.height / height);
  }
  return hints;
}

}  // namespace

MaskEditor::MaskEditor(Image<Rgb> photo)
    : photo_(std::move(photo)),
      small_(shrunk(photo_, kDisplaySide)),
      segmenter_(Device::Cpu, small_.width, small_.height),
      worker_(std::bind_front(&MaskEditor::workBehind, this)) {}

const Image<uint8_t>& MaskEditor::update(const Marks& marks) {
  if (!marks.box && marks.strokes.empty())
    throw Error(Error::Kind::BadInput, "nothing is drawn. Draw a box or a stroke.");
  const Image<Hint> hints = hintsOf(marks, small_.width, small_.height);
  const bool amends = marks_ && marks_->box == marks.box && marks.strokes.size() > marks_->strokes.size();
  const Image<uint8_t>& mask =
      amends ? segmenter_.amend(small_, hints) : segmenter_.cutWith(roughColours(small_, marks), small_, hints);
  marks_ = marks;
  std::packaged_task<Image<uint8_t>()> task([this, small = mask.copyTo(Device::Cpu), models = segmenter_.models()] {
    if (small.width == photo_.width) return small.copyTo(Device::Cpu);
    Segmenter full(Device::Cpu, photo_.width, photo_.height);
    return full.cutWith(models, photo_, hintsAlong(small, photo_.width, photo_.height)).copyTo(Device::Cpu);
  });
  fullSize_ = task.get_future();
  const std::scoped_lock lock(mutex_);
  waiting_ = std::move(task);
  posted_.notify_one();
  return mask;
}

void MaskEditor::workBehind(const std::stop_token& stop) {
  setpriority(PRIO_PROCESS, gettid(), 19);  // the next stroke comes first
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [&] { return waiting_.valid(); }) && !stop.stop_requested()) {
    std::packaged_task<Image<uint8_t>()> task = std::move(waiting_);
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace resurface
