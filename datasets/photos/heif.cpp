#include <fmt/core.h>
#include <libheif/heif.h>

#include <opencv2/imgproc.hpp>

#include "datasets/io/lazy_library.h"
#include "datasets/photos/codecs.h"
#include "datasets/photos/colour_space.h"

namespace resurface {
namespace {

constexpr LazyLibrary kLibHeif{RESURFACE_LAZY_HEIF, "a HEIC photo"};
RS_LAZY(kLibHeif, heif_context_alloc);
RS_LAZY(kLibHeif, heif_context_free);
RS_LAZY(kLibHeif, heif_context_get_primary_image_handle);
RS_LAZY(kLibHeif, heif_context_read_from_memory_without_copy);
RS_LAZY(kLibHeif, heif_decode_image);
RS_LAZY(kLibHeif, heif_get_version);
RS_LAZY(kLibHeif, heif_get_version_number_major);
RS_LAZY(kLibHeif, heif_get_version_number_minor);
RS_LAZY(kLibHeif, heif_image_get_bits_per_pixel_range);
RS_LAZY(kLibHeif, heif_image_get_height);
RS_LAZY(kLibHeif, heif_image_get_plane);
RS_LAZY(kLibHeif, heif_image_get_width);
RS_LAZY(kLibHeif, heif_image_handle_get_height);
RS_LAZY(kLibHeif, heif_image_handle_get_list_of_metadata_block_IDs);
RS_LAZY(kLibHeif, heif_image_handle_get_luma_bits_per_pixel);
RS_LAZY(kLibHeif, heif_image_handle_get_metadata);
RS_LAZY(kLibHeif, heif_image_handle_get_metadata_size);
RS_LAZY(kLibHeif, heif_image_handle_get_nclx_color_profile);
RS_LAZY(kLibHeif, heif_image_handle_get_raw_color_profile);
RS_LAZY(kLibHeif, heif_image_handle_get_raw_color_profile_size);
RS_LAZY(kLibHeif, heif_image_handle_get_width);
RS_LAZY(kLibHeif, heif_image_handle_release);
RS_LAZY(kLibHeif, heif_image_release);
RS_LAZY(kLibHeif, heif_nclx_color_profile_free);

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
  return {heif_image_handle_get_width(handle), heif_image_handle_get_height(handle)};
}

// The first of its type, or nothing.
std::string metadataBlockOf(HeifHandle handle, const char* type) {
  heif_item_id id = 0;
  if (heif_image_handle_get_list_of_metadata_block_IDs(handle, type, &id, 1) < 1) return {};
  std::string block(heif_image_handle_get_metadata_size(handle, id), '\0');
  if (!block.empty()) requireHeif(heif_image_handle_get_metadata(handle, id, block.data()));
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
  std::string profile(heif_image_handle_get_raw_color_profile_size(handle), '\0');
  if (!profile.empty()) heif_image_handle_get_raw_color_profile(handle, profile.data());
  return profile;
}

ColourSpace namedSpaceOf(HeifHandle handle) {
  heif_color_profile_nclx* codes = nullptr;
  if (heif_image_handle_get_nclx_color_profile(handle, &codes).code != heif_error_Ok) return {};
  const ColourSpace space = ColourSpace::ofCodePoints(codes->color_primaries, codes->transfer_characteristics);
  heif_nclx_color_profile_free(codes);
  return space;
}

std::shared_ptr<heif_image> imageOfHeif(HeifHandle handle, heif_chroma layout) {
  heif_image* image = nullptr;
  requireHeif(heif_decode_image(handle, &image, heif_colorspace_RGB, layout, nullptr));
  return {image, std::ref(heif_image_release)};
}

// `image` owns the pixels.
cv::Mat pixelsOfHeif(heif_image* image, int type) {
  int stride = 0;
  uint8_t* rows = heif_image_get_plane(image, heif_channel_interleaved, &stride);
  return {heif_image_get_height(image, heif_channel_interleaved), heif_image_get_width(image, heif_channel_interleaved),
          type, rows, static_cast<size_t>(stride)};
}

LoadedPhoto decodeHdr(HeifHandle handle, const ColourSpace& space) {
  const std::shared_ptr<heif_image> image = imageOfHeif(handle, heif_chroma_interleaved_RRGGBB_LE);
  const cv::Mat_<cv::Vec3w> samples = pixelsOfHeif(image.get(), CV_16UC3);
  const SrgbConverter convert(
      space, clampTo(heif_image_get_bits_per_pixel_range(image.get(), heif_channel_interleaved), 8, 16));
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
  const std::shared_ptr<heif_context> context(heif_context_alloc(), std::ref(heif_context_free));
  requireHeif(heif_context_read_from_memory_without_copy(context.get(), bytes.data(), bytes.size(), nullptr));
  heif_image_handle* handle = nullptr;
  requireHeif(heif_context_get_primary_image_handle(context.get(), &handle));
  const std::shared_ptr<heif_image_handle> owner(handle, std::ref(heif_image_handle_release));
  if (const auto [width, height] = sizeOfHeif(handle); !accepts(width, height)) return {{}, exifOf(handle), ""};
  const ColourSpace space = namedSpaceOf(handle);
  const bool isDeep = heif_image_handle_get_luma_bits_per_pixel(handle) > 8;
  LoadedPhoto photo = space.isHdr() && isDeep ? decodeHdr(handle, space) : decodeOrdinary(handle, space);
  photo.exif = exifOf(handle);
  return photo;
} catch (const HeifFailure& failure) {
  if (failure.lacksDecoder)
    return {{}, {}, "libheif has no decoder for it; install one, which on Ubuntu is libheif-plugin-libde265"};
  const bool isOld = heif_get_version_number_major() == 1 && heif_get_version_number_minor() < 18;
  return {{},
          {},
          fmt::format("libheif {} says \"{}\"; {}copy it again, or export it as JPEG", heif_get_version(),
                      printable(failure.message),
                      isOld ? "photos from iOS 18 on need libheif 1.18, so install that, or else " : "")};
}

}  // namespace resurface
