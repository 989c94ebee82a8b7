#include <libheif/heif_cxx.h>

#include <opencv2/imgproc.hpp>

#include "datasets/codecs.h"

namespace resurface {
namespace {

// The block starts with four bytes that say where its TIFF header is.
Exif exifOf(const heif::ImageHandle& handle) {
  for (const heif_item_id id : handle.get_list_of_metadata_block_IDs("Exif")) {
    const std::vector<uint8_t> block = handle.get_metadata(id);
    if (block.size() > 4 && block.size() > size_t{4} + block[3])
      return readBareExif(bytesOf(std::span(block)).substr(4 + block[3]), false);
  }
  return {};
}

}  // namespace

LoadedPhoto decodeHeif(std::string_view bytes, const SizeTest& accepts) try {
  heif::Context context;
  context.read_from_memory_without_copy(bytes.data(), bytes.size());
  heif::ImageHandle handle = context.get_primary_image_handle();
  if (!accepts(handle.get_width(), handle.get_height())) return {};
  heif::Image image = handle.decode_image(heif_colorspace_RGB, heif_chroma_interleaved_RGBA);
  int stride = 0;
  uint8_t* rows = image.get_plane(heif_channel_interleaved, &stride);
  cv::Mat decoded;
  cv::cvtColor(cv::Mat(image.get_height(heif_channel_interleaved), image.get_width(heif_channel_interleaved), CV_8UC4,
                       rows, stride),
               decoded, cv::COLOR_RGBA2BGRA);
  LoadedPhoto photo = photoFrom(decoded);
  photo.exif = exifOf(handle);
  return photo;
} catch (const heif::Error&) {
  return {};
}

}  // namespace resurface
