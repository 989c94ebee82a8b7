// Keyframe selection: which frames of a video to reconstruct from, by image motion and sharpness.
#pragma once

#include "gpu/memory/image.h"

namespace resurface {

class FrameChooser {
 public:
  // Takes the next frame, which must be on the host.
  void add(const Image<Rgb>& frame);

  // Returns the sharpest frame of each stretch in which the picture moves by a few percent, however long that takes.
  [[nodiscard]] std::vector<size_t> choice() const;

 private:
  struct Frame {
    double travel;  // since the start, in widths of the picture
    double sharpness;
  };

  std::vector<Frame> frames_;
  Image<uint8_t> anchor_;  // a small copy of a recent frame
  double anchorTravel_ = 0;
};

}  // namespace resurface
