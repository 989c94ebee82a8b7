// Interactive segmentation (Vineet and Narayanan): a small copy of the photo is cut at once, and the photo itself
// behind.
#pragma once

#include <condition_variable>
#include <future>
#include <optional>
#include <thread>

#include "densify/labelling/segmentation.h"
#include "gpu/cache/item_source.h"
#include "gpu/context.h"

namespace resurface {

// What the user has drawn. Positions and radii are shares of the photo's width, from its corner.
struct Marks {
  struct Stroke {
    bool keeps;
    float radius;
    std::vector<Vec2f> points;
  };

  std::optional<std::array<float, 4>> box;  // left, top, right, bottom
  std::vector<Stroke> strokes;
};

// For one thread at a time.
class MaskEditor {
 public:
  explicit MaskEditor(Image<Rgb> photo);
  // Cancels the cut at full size, whose future then throws.
  ~MaskEditor() { behind_.cancel(); }

  // A mask of the photo's size for strokes to touch up: without a box, each changes it only nearby. An empty image
  // means none.
  void startFrom(Image<uint8_t> mask);

  // The mask at display size. It depends on the marks alone, not on earlier calls; but a stroke that was added since
  // the last call takes only one dynamic cut, and one that was taken back takes none.
  const Image<uint8_t>& update(const Marks& marks);

  // The full-size mask for the latest marks. The future has no value without marks, and throws if later ones overtake
  // it.
  [[nodiscard]] std::shared_future<Image<uint8_t>> fullSize() const { return fullSize_; }

  // The same mask, made on this thread unless it is ready. For after update().
  [[nodiscard]] Image<uint8_t> fullSizeNow() const;

 private:
  struct Cut {
    Image<uint8_t> mask;
    ColourModels models;
    Image<uint8_t> reach{};  // of a touch-up, above 0 where it may differ from the start
  };

  Held<Cut> cutOneByOne(const Marks& marks);
  Held<Cut> touchUp(const Marks& marks);
  [[nodiscard]] Image<uint8_t> sharpened(const Cut& cut, const Image<uint8_t>& start) const;
  void workBehind(const std::stop_token& stop);

  Image<Rgb> photo_;
  Image<Rgb> small_;
  Segmenter segmenter_;
  Held<Image<uint8_t>> start_ = std::make_shared<Image<uint8_t>>();
  Marks replayed_;
  std::vector<Held<Cut>> cuts_;  // after the first of those marks, the first two, and so on; a box comes first
  Held<Cut> inSegmenter_;
  Marks marks_;  // the latest
  Held<Cut> latest_;
  std::shared_future<Image<uint8_t>> fullSize_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::packaged_task<Image<uint8_t>()> waiting_;
  Context behind_;
  std::jthread worker_;
};

}  // namespace resurface
