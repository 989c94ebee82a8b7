#include "pipeline/inspect/mask_editor.h"

#include <sys/resource.h>

#include <algorithm>
#include <functional>

#include "datasets/photos/picture_file.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

constexpr int kDisplaySide = 640;
constexpr float kReachInRadii = 6;  // of a stroke that touches up a mask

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

void paintStroke(const Marks::Stroke& stroke, float radius, Image<Hint>& hints) {
  const auto scale = static_cast<float>(hints.width);
  for (size_t i = 0; i < stroke.points.size(); ++i) {
    paintSegment(stroke.points[i == 0 ? 0 : i - 1] * scale, stroke.points[i] * scale, greater(radius * scale, 0.8F),
                 stroke.keeps ? Hint::Object : Hint::Background, hints.view());
  }
}

void paintStrokes(const Marks& marks, Image<Hint>& hints) {
  for (const Marks::Stroke& stroke : marks.strokes) paintStroke(stroke, stroke.radius, hints);
}

// If all strokes are of one kind, the photo's border serves as the other kind.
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
  paintStrokes(marks, hints);
  return hints;
}

// Learning takes several cuts, so it works on a still smaller copy.
ColourModels roughColours(const Image<Rgb>& photo, const Marks& marks) {
  const Image<Rgb> tiny = shrunk(photo, kDisplaySide / 3);
  Segmenter segmenter(Device::Cpu, tiny.width, tiny.height);
  segmenter.segment(tiny, hintsOf(marks, tiny.width, tiny.height));
  return segmenter.models();
}

Hint hintOf(uint8_t maskValue) { return maskValue != 0 ? Hint::Object : Hint::Background; }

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
      band.view()(x, y) = isMixed ? Hint::Unknown : hintOf(own);
    }
  }
  Image<Hint> hints(Device::Cpu, width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x)
      hints.view()(x, y) = band.view()(x * small.width / width, y * small.height / height);
  }
  return hints;
}

// The mask, sampled at the size of `hints`.
void fillFrom(const Image<uint8_t>& mask, Image<Hint>& hints) {
  const auto centreOf = [](int at, int size, int otherSize) { return (2 * at + 1) * otherSize / (2 * size); };
  for (int y = 0; y < hints.height; ++y) {
    for (int x = 0; x < hints.width; ++x) {
      hints.view()(x, y) =
          hintOf(mask.view()(centreOf(x, hints.width, mask.width), centreOf(y, hints.height, mask.height)));
    }
  }
}

size_t countOf(const Marks& marks) { return (marks.box ? 1 : 0) + marks.strokes.size(); }

Marks firstOf(Marks marks, size_t count) {
  marks.strokes.resize(count - (marks.box ? 1 : 0));
  return marks;
}

// How many marks both begin with.
size_t countInCommon(const Marks& a, const Marks& b) {
  const auto isSame = [](const Marks::Stroke& one, const Marks::Stroke& other) {
    return one.keeps == other.keeps && one.radius == other.radius &&
           bytesOf(std::span(one.points)) == bytesOf(std::span(other.points));
  };
  if (a.box != b.box) return 0;
  return (a.box ? 1 : 0) + (std::ranges::mismatch(a.strokes, b.strokes, isSame).in1 - a.strokes.begin());
}

}  // namespace

MaskEditor::MaskEditor(Image<Rgb> photo)
    : photo_(std::move(photo)),
      small_(shrunk(photo_, kDisplaySide)),
      segmenter_(Device::Cpu, small_.width, small_.height),
      worker_(std::bind_front(&MaskEditor::workBehind, this)) {}

void MaskEditor::startFrom(Image<uint8_t> mask) {
  start_ = std::make_shared<Image<uint8_t>>(std::move(mask));
  latest_ = nullptr;
}

const Image<uint8_t>& MaskEditor::update(const Marks& marks) {
  if (countOf(marks) == 0) throw Error(Error::Kind::BadInput, "nothing is drawn. Draw a box or a stroke.");
  if (latest_ && countOf(marks) == countOf(marks_) && countInCommon(marks, marks_) == countOf(marks))
    return latest_->mask;
  latest_ = marks.box || start_->pixels.empty() ? cutOneByOne(marks) : touchUp(marks);
  marks_ = marks;
  std::packaged_task<Image<uint8_t>()> task([this, cut = latest_, start = start_] { return sharpened(*cut, *start); });
  fullSize_ = task.get_future();
  const std::scoped_lock lock(mutex_);
  waiting_ = std::move(task);
  posted_.notify_one();
  return latest_->mask;
}

Image<uint8_t> MaskEditor::fullSizeNow() const {
  // The worker thread has the lowest priority, so on a busy machine it is not worth waiting for.
  const bool isReady = fullSize_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  return isReady ? fullSize_.get().copyTo(Device::Cpu) : sharpened(*latest_, *start_);
}

// The colour models are learnt stroke by stroke. Learnt from all at once, one small stroke would define the object.
Held<MaskEditor::Cut> MaskEditor::cutOneByOne(const Marks& marks) {
  const size_t known = std::min(countInCommon(marks, replayed_), cuts_.size());
  if (known < countOf(marks)) {
    cuts_.resize(known);
    replayed_ = marks;
  }
  while (cuts_.size() < countOf(marks)) {
    const Marks first = firstOf(marks, cuts_.size() + 1);
    const Image<Hint> hints = hintsOf(first, small_.width, small_.height);
    const auto colours = [&] {
      if (cuts_.empty()) return roughColours(small_, first);
      const ColourModels learnt = learnColours(small_, hints, cuts_.back()->mask);
      return learnt.object.count > 0 && learnt.background.count > 0 ? learnt : cuts_.back()->models;
    };
    const bool amends = !cuts_.empty() && cuts_.back() == inSegmenter_;
    const Image<uint8_t>& mask =
        amends ? segmenter_.amend(small_, hints) : segmenter_.cutWith(colours(), small_, hints);
    inSegmenter_ = cuts_.emplace_back(std::make_shared<Cut>(Cut{mask.copyTo(Device::Cpu), segmenter_.models()}));
  }
  return cuts_[countOf(marks) - 1];
}

// A pixel is left open only if a stroke near it says otherwise than the start does.
Held<MaskEditor::Cut> MaskEditor::touchUp(const Marks& marks) {
  Image<Hint> hints(Device::Cpu, small_.width, small_.height);
  fillFrom(*start_, hints);
  Image<Hint> near = hints.copyTo(Device::Cpu);
  Image<uint8_t> reach(Device::Cpu, small_.width, small_.height);
  reach.pixels.fillBytes(0);
  for (const Marks::Stroke& stroke : marks.strokes) {
    paintStroke(stroke, kReachInRadii * stroke.radius, near);
    for (size_t i = 0; i < hints.pixels.size(); ++i) {
      if (near.pixels.data()[i] == hints.pixels.data()[i]) continue;
      hints.pixels.data()[i] = Hint::Unknown;
      reach.pixels.data()[i] = 1;
    }
  }
  paintStrokes(marks, hints);
  const Image<uint8_t>& mask = segmenter_.cutWith(learnColours(small_, hints), small_, hints);
  return inSegmenter_ = std::make_shared<Cut>(Cut{mask.copyTo(Device::Cpu), segmenter_.models(), std::move(reach)});
}

Image<uint8_t> MaskEditor::sharpened(const Cut& cut, const Image<uint8_t>& start) const {
  const int width = photo_.width;
  const int height = photo_.height;
  if (cut.mask.width == width) return cut.mask.copyTo(Device::Cpu);
  Image<Hint> hints = hintsAlong(cut.mask, width, height);
  for (int y = 0; y < height && !cut.reach.pixels.empty(); ++y) {
    for (int x = 0; x < width; ++x) {
      if (cut.reach.view()(x * cut.reach.width / width, y * cut.reach.height / height) == 0)
        hints.view()(x, y) = hintOf(start.view()(x, y));
    }
  }
  return Segmenter(Device::Cpu, width, height).cutWith(cut.models, photo_, hints).copyTo(Device::Cpu);
}

void MaskEditor::workBehind(const std::stop_token& stop) {
  setpriority(PRIO_PROCESS, 0, 19);  // on Linux, this thread alone; the next stroke comes first
  const Context::Scope scope(behind_);
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [&] { return waiting_.valid(); }) && !stop.stop_requested()) {
    std::packaged_task<Image<uint8_t>()> task = std::move(waiting_);
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace resurface
