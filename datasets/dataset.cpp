#include "datasets/dataset.h"

#include <fmt/core.h>

#include "datasets/photo_folder.h"
#include "datasets/pmvs_set.h"
#include "gpu/error.h"

namespace resurface {

Dataset openDataset(const DatasetRequest& request) {
  const Path& input = request.input;
  try {
    if (!std::filesystem::is_directory(input)) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("{} {}. Give the folder that holds the photos.", input.string(),
                              std::filesystem::exists(input) ? "is not a folder" : "does not exist"));
    }
    return isPmvsSet(input) ? readPmvsSet(request) : readPhotoFolder(request);
  } catch (const std::filesystem::filesystem_error& problem) {
    throw Error(Error::Kind::BadInput,
                fmt::format("cannot read {}: {}. Check its permissions.",
                            (problem.path1().empty() ? input : problem.path1()).string(), problem.code().message()));
  }
}

}  // namespace resurface
