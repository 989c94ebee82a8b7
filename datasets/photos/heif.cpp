#include <fmt/core.h>
#include <libheif/heif_cxx.h>

#include <opencv2/imgproc.hpp>

#include "datasets/photos/codecs.h"
#include "datasets/photos/colour_space.h"

namespace resurface {
namespace {

// The block starts with four bytes that say where its TIFF header is.
Exif exifOf(const heif::ImageHandle& handle) {
  for (const heif_item_id id : handle.get_list_of_metadata_block_IDs("Exif")) {
    const std::vector<uint8_t> block = handle.get_metadata(id);
    if (block.size() > 4 && block.size() > size_t{4} + block[3])
      return readBareExif(bytesOf(std::span(block)).substr(4 + block[3]), false,
                          {handle.get_width(), handle.get_height()});
  }
  return {};
}

std::string profileOf(const heif::ImageHandle& handle) {
  std::string profile(heif_image_handle_get_raw_color_profile_size(handle.get_raw_image_handle()), '\0');
  if (!profile.empty()) heif_image_handle_get_raw_color_profile(handle.get_raw_image_handle(), profile.data());
  return profile;
}

ColourSpace namedSpaceOf(const heif::ImageHandle& handle) {
  heif_color_profile_nclx* codes = nullptr;
  if (heif_image_handle_get_nclx_color_profile(handle.get_raw_image_handle(), &codes).code != heif_error_Ok) return {};
  const ColourSpace space = ColourSpace::ofCodePoints(codes->color_primaries, codes->transfer_characteristics);
  heif_nclx_color_profile_free(codes);
  return space;
}

// `image` owns the pixels.
cv::Mat pixelsOfHeif(heif::Image& image, int type) {
  int stride = 0;
  uint8_t* rows = image.get_plane(heif_channel_interleaved, &stride);
  return {image.get_height(heif_channel_interleaved), image.get_width(heif_channel_interleaved), type, rows,
          static_cast<size_t>(stride)};
}

LoadedPhoto decodeHdr(heif::ImageHandle& handle, const ColourSpace& space) {
  heif::Image image = handle.decode_image(heif_colorspace_RGB, heif_chroma_interleaved_RRGGBB_LE);
  const cv::Mat_<cv::Vec3w> samples = pixelsOfHeif(image, CV_16UC3);
  const SrgbConverter convert(space, clampTo(image.get_bits_per_pixel_range(heif_channel_interleaved), 8, 16));
  LoadedPhoto photo{{Device::Cpu, samples.cols, samples.rows}, {}, ""};
  std::transform(samples.begin(), samples.end(), photo.pixels.pixels.data(),
                 [&](const cv::Vec3w& pixel) { return convert(pixel[0], pixel[1], pixel[2]); });
  return photo;
}

LoadedPhoto decodeOrdinary(heif::ImageHandle& handle, const ColourSpace& space) {
  heif::Image image = handle.decode_image(heif_colorspace_RGB, heif_chroma_interleaved_RGBA);
  cv::Mat decoded;
  cv::cvtColor(pixelsOfHeif(image, CV_8UC4), decoded, cv::COLOR_RGBA2BGRA);
  LoadedPhoto photo = photoFrom(decoded);
  const std::string profile = profileOf(handle);
  convertToSrgb(photo.pixels, profile);
  if (profile.empty()) convertToSrgb(photo.pixels, space);
  return photo;
}

}  // namespace

LoadedPhoto decodeHeif(std::string_view bytes, const SizeTest& accepts) try {
  heif::Context context;
  context.read_from_memory_without_copy(bytes.data(), bytes.size());
  heif::ImageHandle handle = context.get_primary_image_handle();
  if (!accepts(handle.get_width(), handle.get_height())) return {};
  const ColourSpace space = namedSpaceOf(handle);
  const bool isDeep = handle.get_luma_bits_per_pixel() > 8;
  LoadedPhoto photo = space.isHdr() && isDeep ? decodeHdr(handle, space) : decodeOrdinary(handle, space);
  photo.exif = exifOf(handle);
  return photo;
} catch (const heif::Error& error) {
  const bool isOld = heif_get_version_number_major() == 1 && heif_get_version_number_minor() < 18;
  return {{},
          {},
          fmt::format("libheif {} says \"{}\"; {}copy it again, or export it as JPEG", heif_get_version(),
                      printable(error.get_message()),
                      isOld ? "photos from iOS 18 on need libheif 1.18, so install that, or else " : "")};
}

}  // namespace resurface
