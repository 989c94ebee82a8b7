// The functions of libheif that we call.
#pragma once

#include <libheif/heif.h>

#include "datasets/io/module.h"

namespace resurface {

struct HeifFunctions {
  RS_IMPORT(heif_context_alloc);
  RS_IMPORT(heif_context_free);
  RS_IMPORT(heif_context_get_primary_image_handle);
  RS_IMPORT(heif_context_read_from_memory_without_copy);
  RS_IMPORT(heif_decode_image);
  RS_IMPORT(heif_get_version);
  RS_IMPORT(heif_get_version_number_major);
  RS_IMPORT(heif_get_version_number_minor);
  RS_IMPORT(heif_image_get_bits_per_pixel_range);
  RS_IMPORT(heif_image_get_height);
  RS_IMPORT(heif_image_get_plane);
  RS_IMPORT(heif_image_get_width);
  RS_IMPORT(heif_image_handle_get_height);
  RS_IMPORT(heif_image_handle_get_list_of_metadata_block_IDs);
  RS_IMPORT(heif_image_handle_get_luma_bits_per_pixel);
  RS_IMPORT(heif_image_handle_get_metadata);
  RS_IMPORT(heif_image_handle_get_metadata_size);
  RS_IMPORT(heif_image_handle_get_nclx_color_profile);
  RS_IMPORT(heif_image_handle_get_raw_color_profile);
  RS_IMPORT(heif_image_handle_get_raw_color_profile_size);
  RS_IMPORT(heif_image_handle_get_width);
  RS_IMPORT(heif_image_handle_release);
  RS_IMPORT(heif_image_release);
  RS_IMPORT(heif_nclx_color_profile_free);
};

inline const HeifFunctions& libHeif() {
  static const auto& kFunctions = loadModule<HeifFunctions>("heif", "a HEIC photo");
  return kFunctions;
}

}  // namespace resurface
