#include "datasets/modules/heif.h"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "datasets/photos/codecs.h"
#include "datasets/photos/colour_space.h"

namespace resurface {
namespace {

using HeifHandle = const heif_image_handle*;

// Thrown within this file alone. libheif's own message lasts no longer than its context.
struct HeifFailure {
  std::string message;
  bool lacksDecoder;
};

void requireHeif(const heif_error& error) {
  constexpr int kPluginLoadingError = 11;  // which older headers do not name
  if (error.code == heif_error_Ok) return;
  throw HeifFailure{error.message,
                    error.subcode == heif_suberror_Unsupported_codec || error.code == kPluginLoadingError};
}

Vec2<int> sizeOfHeif(HeifHandle handle) {
  return {libHeif().heif_image_handle_get_width(handle), libHeif().heif_image_handle_get_height(handle)};
}

// The first of its type, or nothing.
std::string metadataBlockOf(HeifHandle handle, const char* type) {
  heif_item_id id = 0;
  if (libHeif().heif_image_handle_get_list_of_metadata_block_IDs(handle, type, &id, 1) < 1) return {};
  std::string block(libHeif().heif_image_handle_get_metadata_size(handle, id), '\0');
  if (!block.empty()) requireHeif(libHeif().heif_image_handle_get_metadata(handle, id, block.data()));
  return block;
}

// EXIF's block starts with four bytes that say where its TIFF header is. XMP's is of the type "mime".
Exif exifOf(HeifHandle handle) {
  const std::string block = metadataBlockOf(handle, "Exif");
  const size_t header = block.size() > 4 ? 4 + static_cast<uint8_t>(block[3]) : 0;
  return readBareExif(std::string_view(block).substr(std::min(header, block.size())), false, sizeOfHeif(handle),
                      metadataBlockOf(handle, "mime"));
}

std::string profileOf(HeifHandle handle) {
  std::string profile(libHeif().heif_image_handle_get_raw_color_profile_size(handle), '\0');
  if (!profile.empty()) libHeif().heif_image_handle_get_raw_color_profile(handle, profile.data());
  return profile;
}

ColourSpace namedSpaceOf(HeifHandle handle) {
  heif_color_profile_nclx* codes = nullptr;
  if (libHeif().heif_image_handle_get_nclx_color_profile(handle, &codes).code != heif_error_Ok) return {};
  const ColourSpace space = ColourSpace::ofCodePoints(codes->color_primaries, codes->transfer_characteristics);
  libHeif().heif_nclx_color_profile_free(codes);
  return space;
}

std::shared_ptr<heif_image> imageOfHeif(HeifHandle handle, heif_chroma layout) {
  heif_image* image = nullptr;
  requireHeif(libHeif().heif_decode_image(handle, &image, heif_colorspace_RGB, layout, nullptr));
  return {image, libHeif().heif_image_release};
}

// `image` owns the pixels.
cv::Mat pixelsOfHeif(heif_image* image, int type) {
  int stride = 0;
  uint8_t* rows = libHeif().heif_image_get_plane(image, heif_channel_interleaved, &stride);
  return {libHeif().heif_image_get_height(image, heif_channel_interleaved),
          libHeif().heif_image_get_width(image, heif_channel_interleaved), type, rows, static_cast<size_t>(stride)};
}

LoadedPhoto decodeHdr(HeifHandle handle, const ColourSpace& space) {
  const std::shared_ptr<heif_image> image = imageOfHeif(handle, heif_chroma_interleaved_RRGGBB_LE);
  const cv::Mat_<cv::Vec3w> samples = pixelsOfHeif(image.get(), CV_16UC3);
  const SrgbConverter convert(
      space, clampTo(libHeif().heif_image_get_bits_per_pixel_range(image.get(), heif_channel_interleaved), 8, 16));
  LoadedPhoto photo{{Device::Cpu, samples.cols, samples.rows}, {}, ""};
  std::transform(samples.begin(), samples.end(), photo.pixels.pixels.data(),
                 [&](const cv::Vec3w& pixel) { return convert(pixel[0], pixel[1], pixel[2]); });
  return photo;
}

LoadedPhoto decodeOrdinary(HeifHandle handle, const ColourSpace& space) {
  cv::Mat decoded;
  cv::cvtColor(pixelsOfHeif(imageOfHeif(handle, heif_chroma_interleaved_RGBA).get(), CV_8UC4), decoded,
               cv::COLOR_RGBA2BGRA);
  LoadedPhoto photo = photoFrom(decoded);
  const std::string profile = profileOf(handle);
  convertToSrgb(photo.pixels, profile);
  if (profile.empty()) convertToSrgb(photo.pixels, space);
  return photo;
}

}  // namespace

LoadedPhoto decodeHeif(std::string_view bytes, const SizeTest& accepts) try {
  const std::shared_ptr<heif_context> context(libHeif().heif_context_alloc(), libHeif().heif_context_free);
  requireHeif(libHeif().heif_context_read_from_memory_without_copy(context.get(), bytes.data(), bytes.size(), nullptr));
  heif_image_handle* handle = nullptr;
  requireHeif(libHeif().heif_context_get_primary_image_handle(context.get(), &handle));
  const std::shared_ptr<heif_image_handle> owner(handle, libHeif().heif_image_handle_release);
  if (const auto [width, height] = sizeOfHeif(handle); !accepts(width, height)) return {{}, exifOf(handle), ""};
  const ColourSpace space = namedSpaceOf(handle);
  const bool isDeep = libHeif().heif_image_handle_get_luma_bits_per_pixel(handle) > 8;
  LoadedPhoto photo = space.isHdr() && isDeep ? decodeHdr(handle, space) : decodeOrdinary(handle, space);
  photo.exif = exifOf(handle);
  return photo;
} catch (const HeifFailure& failure) {
  if (failure.lacksDecoder)
    return {{}, {}, "libheif has no decoder for it; install one, which on Ubuntu is libheif-plugin-libde265"};
  const bool isOld = libHeif().heif_get_version_number_major() == 1 && libHeif().heif_get_version_number_minor() < 18;
  return {{},
          {},
          fmt::format("libheif {} says \"{}\"; {}copy it again, or export it as JPEG", libHeif().heif_get_version(),
                      printable(failure.message),
                      isOld ? "photos from iOS 18 on need libheif 1.18, so install that, or else " : "")};
}

}  // namespace resurface
