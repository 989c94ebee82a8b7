#include "tools/viewer/present_mask.h"

#include "datasets/photos/mask_file.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

// The report names only the mask that the run took, which may have been a saved one, so the input is searched.
Path maskInInput(const ShownRun& run, const DatasetPhoto& photo) try {
  Dataset dataset{"", {photo}, {}, {}};
  findMasks({run.input(), run.folder().path(), false, run.config.input.masks}, dataset);
  return dataset.photos.empty() ? Path() : dataset.photos[0].mask;
} catch (const Error&) {
  return {};  // --masks has none for this photo
}

}  // namespace

std::optional<PresentMask> presentMaskOf(const ShownRun& run, size_t photo) {
  const Path& folder = run.folder().path();
  const DatasetPhoto& entry = run.folder().report().photos.at(photo);
  const Path saved = savedMaskPath(folder, entry.name);
  const Path subject = folder / "stages/sparse/masks" / saved.lexically_relative(folder / "masks");
  const Path given = run.input().empty() ? entry.mask : maskInInput(run, entry);
  for (const PresentMask& mask : {PresentMask{saved, "saved"}, {given, "input"}, {subject, "subject"}}) {
    if (std::filesystem::exists(mask.file)) return mask;
  }
  return std::nullopt;
}

}  // namespace resurface
