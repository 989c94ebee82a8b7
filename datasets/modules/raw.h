// The functions of LibRaw that we call.
#pragma once

#include <libraw/libraw.h>

#include "datasets/io/module.h"

namespace resurface {

struct RawFunctions {
  RS_IMPORT(libraw_COLOR);
  RS_IMPORT(libraw_close);
  RS_IMPORT(libraw_dcraw_clear_mem);
  RS_IMPORT(libraw_dcraw_make_mem_image);
  RS_IMPORT(libraw_dcraw_process);
  RS_IMPORT(libraw_init);
  RS_IMPORT(libraw_open_buffer);
  RS_IMPORT(libraw_set_dataerror_handler);
  RS_IMPORT(libraw_strerror);
  RS_IMPORT(libraw_unpack);
  RS_IMPORT(libraw_version);
};

inline const RawFunctions& libRaw() {
  static const auto& kFunctions = loadModule<RawFunctions>("raw", "a RAW photo");
  return kFunctions;
}

}  // namespace resurface
