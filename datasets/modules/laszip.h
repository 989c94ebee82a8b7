// The functions of LASzip that we call.
#pragma once

#include <laszip/laszip_api.h>

#include <ostream>

#include "datasets/io/module.h"

namespace resurface {

struct LaszipFunctions {
  RS_IMPORT(laszip_add_vlr);
  RS_IMPORT(laszip_close_writer);
  RS_IMPORT(laszip_create);
  RS_IMPORT(laszip_destroy);
  RS_IMPORT(laszip_get_error);
  RS_IMPORT(laszip_get_header_pointer);
  RS_IMPORT(laszip_get_point_pointer);
  RS_IMPORT(laszip_open_writer_stream);
  RS_IMPORT(laszip_preserve_generating_software);
  RS_IMPORT(laszip_request_native_extension);
  RS_IMPORT(laszip_write_point);
};

inline const LaszipFunctions& libLaszip() {
  static const auto& kFunctions = loadModule<LaszipFunctions>("laszip", "LAZ");
  return kFunctions;
}

}  // namespace resurface
