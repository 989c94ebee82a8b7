// Interactive segmentation (Vineet and Narayanan): a small copy of the photo is cut at once, and the photo itself
// behind.
#pragma once

#include <condition_variable>
#include <future>
#include <optional>
#include <thread>

#include "densify/labelling/segmentation.h"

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

  // The mask at display size. If only strokes were added since the last call, that takes one dynamic cut.
  const Image<uint8_t>& update(const Marks& marks);

  // The full-size mask for the latest marks. The future has no value without marks, and breaks if later ones overtake
  // it.
  [[nodiscard]] std::shared_future<Image<uint8_t>> fullSize() const { return fullSize_; }

 private:
  void workBehind(const std::stop_token& stop);

  Image<Rgb> photo_;
  Image<Rgb> small_;
  Segmenter segmenter_;
  std::optional<Marks> marks_;
  std::shared_future<Image<uint8_t>> fullSize_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::packaged_task<Image<uint8_t>()> waiting_;
  std::jthread worker_;
};

}  // namespace resurface
