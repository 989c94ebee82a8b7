#include <fmt/core.h>
#include <libraw/libraw.h>

#include "datasets/photos/codecs.h"

namespace resurface {
namespace {

Exif exifOfRaw(const libraw_data_t& raw) {
  // LibRaw numbers the orientations differently from EXIF.
  const int orientation = raw.sizes.flip == 5 ? 8 : (raw.sizes.flip == 3 || raw.sizes.flip == 6 ? raw.sizes.flip : 1);
  const libraw_gps_info_t& gps = raw.other.parsed_gps;
  const auto degrees = [](const float* parts) { return 1.0 * parts[0] + parts[1] / 60.0 + parts[2] / 3600.0; };
  const int equivalent = raw.lens.FocalLengthIn35mmFormat;
  return {fmt::format("{}\n{}\n{}\n{}", raw.idata.make, raw.idata.model, raw.other.focal_len, equivalent),
          relativeFocalOf(equivalent, {raw.sizes.width, raw.sizes.height}),
          upOfOrientation(orientation),
          fixOf({degrees(gps.latitude), degrees(gps.longitude), gps.altitude}, gps.latref, gps.longref, gps.altref),
          orientation,
          false,
          {.heightError = gps.altitude == 0 ? INFINITY : 0.0}};
}

// No setting adapts to a photo's content, so that a surface looks the same in all photos.
void chooseDevelopment(libraw_output_params_t& settings) {
  settings.user_flip = 0;
  settings.use_camera_wb = 1;
  settings.no_auto_bright = 1;
  settings.adjust_maximum_thr = 0;
  // Cameras underexpose RAW data by about a stop, so the exposure is doubled, with the highlights rolled off.
  settings.exp_correc = 1;
  settings.exp_shift = 2;
  settings.exp_preser = 1;
  // sRGB's curve
  settings.gamm[0] = 1 / 2.4;
  settings.gamm[1] = 12.92;
}

LoadedPhoto failureOfRaw(int status) {
  if (status == LIBRAW_UNSUFFICIENT_MEMORY) throw std::bad_alloc();
  return {{},
          {},
          fmt::format(
              "LibRaw {} says \"{}\"; copy it again, or if the camera is newer than that, convert it to DNG or JPEG",
              LibRaw::version(), libraw_strerror(status))};
}

}  // namespace

LoadedPhoto decodeRaw(std::string_view bytes, const SizeTest& accepts) {
  const auto raw = std::make_unique<LibRaw>();
  raw->set_dataerror_handler(nullptr, nullptr);  // or it would print
  int status = raw->open_buffer(const_cast<char*>(bytes.data()), bytes.size());
  if (status != LIBRAW_SUCCESS) return failureOfRaw(status);
  if (!accepts(raw->imgdata.sizes.width, raw->imgdata.sizes.height)) return {};
  const Exif exif = exifOfRaw(raw->imgdata);
  chooseDevelopment(raw->imgdata.params);
  status = raw->unpack();
  if (status == LIBRAW_SUCCESS) status = raw->error_count() > 0 ? LIBRAW_DATA_ERROR : raw->dcraw_process();
  if (status != LIBRAW_SUCCESS) return failureOfRaw(status);
  int width = 0;
  int height = 0;
  int channels = 0;
  int bits = 0;
  raw->get_mem_image_format(&width, &height, &channels, &bits);
  cv::Mat developed(height, width, CV_8UC(channels));
  status = raw->copy_mem_image(developed.data, static_cast<int>(developed.step), 1);
  if (status != LIBRAW_SUCCESS) return failureOfRaw(status);
  LoadedPhoto photo = photoFrom(developed);
  photo.exif = exif;
  return photo;
}

}  // namespace resurface
