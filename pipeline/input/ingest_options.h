// The options of the ingest stage.
#pragma once

#include "gpu/base/options.h"

namespace resurface {

struct IngestOptions {
  bool maskOverlays = true;
  bool skipBands = true;
  std::string lens = "auto";

  void fields(OptionVisitor& field) {
    field("lens", lens, {"auto", "ordinary", "fisheye", "spherical"}, "as --lens");
    field("mask_overlays", maskOverlays, "leave out margins, timestamps and logos that are the same in every photo");
    field("skip_bands", skipBands,
          "leave out the single bands that a multispectral camera saves with each colour photo");
  }
};

}  // namespace resurface
