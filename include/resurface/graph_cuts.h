// Graph cuts on lattices and on any graph; see docs/graph-cuts.md.
//   max_flow.h         minimum cuts, by push-relabel on the GPU and Boykov-Kolmogorov on the CPU
//   moves.h            minimiseEnergy: alpha-expansion and swap moves
//   segmentation.h     foreground from strokes
//   pixel_labelling.h  the costs of stereo and of denoising
#pragma once

#include "densify/graphcut/max_flow.h"
#include "densify/graphcut/moves.h"
#include "densify/labelling/pixel_labelling.h"
#include "densify/labelling/segmentation.h"
