// Writes cameras as Bundler's bundle.out and as nerfstudio's transforms.json.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/sparse_model.h"

namespace resurface {

// Whether Bundler's model holds the lens: one focal length, a central principal point, and k1 and k2.
bool fitsBundler(const Intrinsics& lens);
// Every photo must be registered, with a lens that fits.
void writeBundlerFile(const Path& path, const SparseModel& model);

// nerfstudio reads one camera model for a whole file, so a lens must fit one of these together with all the others.
bool fitsNerfstudioPerspective(const Intrinsics& lens);
bool fitsNerfstudioFisheye(const Intrinsics& lens);
// Every photo must be registered, and all lenses fit one model. The files are named relative to `path`. `maskFiles` and
// `depthFiles` each have a name for every photo, or are empty.
void writeNerfstudioFile(const Path& path, const SparseModel& model, std::span<const std::string> photoFiles,
                         const std::string& pointsFile, std::span<const std::string> maskFiles = {},
                         std::span<const std::string> depthFiles = {});

}  // namespace resurface
