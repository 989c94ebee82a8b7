// `--max-size`: shares a number of bytes between faces and texels, and searches for the most of each that fit.
#pragma once

#include <functional>
#include <optional>

#include "datasets/meshes/model_files.h"

namespace resurface {

using ModelEncoder = std::function<std::string(const ShadedModel&)>;

// Returns a coarser `model` that encodes to at most `maxBytes`, with the normals of `shape` in its normal maps; or
// nothing, if even the coarsest is too large.
std::optional<ShadedModel> shrinkToFit(Model model, HostMesh shape, size_t maxBytes, const ModelEncoder& encode);

}  // namespace resurface
