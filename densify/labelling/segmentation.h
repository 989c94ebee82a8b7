// An object cut from its background by colour and contrast (Rother, Kolmogorov and Blake, "GrabCut", 2004).
#pragma once

#include "densify/graphcut/max_flow.h"
#include "densify/labelling/segmentation_math.h"

namespace resurface {

// The graph of one photo. The object is the source's side.
class SegmentationGraph {
 public:
  // The grid must have 8 neighbours and the photo's size, and outlive this.
  SegmentationGraph(const Lattice& grid, const Image<Rgb>& photo);

  void setTerminals(const ColourModels& models, const Image<Hint>& hints);
  [[nodiscard]] const Capacities& capacities() const { return capacities_; }

 private:
  const Lattice& grid_;
  Image<Rgb> photo_;
  Capacities capacities_;
};

// Fits both GMMs. A hinted pixel belongs to its hint's class; any other is object where `mask` is above 0. With neither
// a mask nor hints of the object, the object's colours are guessed from the unknown pixels.
ColourModels learnColours(const Image<Rgb>& photo, const Image<Hint>& hints, const Image<uint8_t>& mask = {});

// Images are on the host, and all of one size. Masks are 255 on the object and 0 elsewhere.
class Segmenter {
 public:
  Segmenter(Device device, int width, int height);

  // Learns colours and cuts in turn; each cut after the first is dynamic. Some hint must say Background.
  const Image<uint8_t>& segment(const Image<Rgb>& photo, const Image<Hint>& hints);

  // Segments the photo of the last call again, with more hints. The colours are learnt once more, for one dynamic cut.
  const Image<uint8_t>& amend(const Image<Rgb>& photo, const Image<Hint>& hints);

  // Makes one pyramid cut, with colours that were learnt on a smaller copy.
  const Image<uint8_t>& cutWith(const ColourModels& models, const Image<Rgb>& photo, const Image<Hint>& hints);
  [[nodiscard]] const ColourModels& models() const { return models_; }

  // Finds the same object in the next frame of a video, near where it was last seen. The cut starts from the last flow.
  const Image<uint8_t>& follow(const Image<Rgb>& frame);

 private:
  // Returns how many pixels changed side.
  size_t cut(const SegmentationGraph& graph);
  void learnAndCut(const Image<Rgb>& photo, const Image<Hint>& hints, int maxRounds);

  Lattice grid_;
  MaxFlow<Lattice> solver_;
  Flows flows_;
  ColourModels models_;
  Image<uint8_t> mask_;
};

}  // namespace resurface
