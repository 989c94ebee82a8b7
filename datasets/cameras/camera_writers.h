// Cameras for Bundler's readers and for nerfstudio.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

// One focal length, a central principal point, and k1 and k2.
bool fitsBundler(const Intrinsics& lens);
// Every photo must be registered, with a lens that fits.
void writeBundlerFile(const Path& path, const SparseModel& model);

bool fitsNerfstudio(const Intrinsics& lens);
// The same holds. The files are named relative to `path`; there is a mask or a depth map for each photo, or none.
void writeNerfstudioFile(const Path& path, const SparseModel& model, std::span<const std::string> photoFiles,
                         const std::string& pointsFile, std::span<const std::string> maskFiles = {},
                         std::span<const std::string> depthFiles = {});

}  // namespace resurface
