#include <fmt/core.h>
#include <libraw/libraw.h>

#include <opencv2/imgproc.hpp>

#include "datasets/io/lazy_library.h"
#include "datasets/photos/codecs.h"

namespace resurface {
namespace {

constexpr LazyLibrary kLibRaw{RESURFACE_LAZY_RAW, "a RAW photo"};
RS_LAZY(kLibRaw, libraw_close);
RS_LAZY(kLibRaw, libraw_dcraw_clear_mem);
RS_LAZY(kLibRaw, libraw_dcraw_make_mem_image);
RS_LAZY(kLibRaw, libraw_dcraw_process);
RS_LAZY(kLibRaw, libraw_init);
RS_LAZY(kLibRaw, libraw_open_buffer);
RS_LAZY(kLibRaw, libraw_set_dataerror_handler);
RS_LAZY(kLibRaw, libraw_strerror);
RS_LAZY(kLibRaw, libraw_unpack);
RS_LAZY(kLibRaw, libraw_version);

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
              libraw_version(), libraw_strerror(status))};
}

}  // namespace

LoadedPhoto decodeRaw(std::string_view bytes, const SizeTest& accepts) {
  const std::shared_ptr<libraw_data_t> raw(libraw_init(0), std::ref(libraw_close));
  if (!raw) throw std::bad_alloc();
  // LibRaw goes on after most damage, and by default only prints it.
  bool isDamaged = false;
  libraw_set_dataerror_handler(
      raw.get(), [](void* flag, auto... /*place*/) { *static_cast<bool*>(flag) = true; }, &isDamaged);
  int status = libraw_open_buffer(raw.get(), const_cast<char*>(bytes.data()), bytes.size());
  if (status != LIBRAW_SUCCESS) return failureOfRaw(status);
  if (!accepts(raw->sizes.width, raw->sizes.height)) return {};
  const Exif exif = exifOfRaw(*raw);
  chooseDevelopment(raw->params);
  status = libraw_unpack(raw.get());
  if (status == LIBRAW_SUCCESS) status = isDamaged ? LIBRAW_DATA_ERROR : libraw_dcraw_process(raw.get());
  if (status != LIBRAW_SUCCESS) return failureOfRaw(status);
  const std::shared_ptr<libraw_processed_image_t> image(libraw_dcraw_make_mem_image(raw.get(), &status),
                                                        std::ref(libraw_dcraw_clear_mem));
  if (!image) return failureOfRaw(status == ENOMEM ? LIBRAW_UNSUFFICIENT_MEMORY : status);
  cv::Mat developed(image->height, image->width, CV_8UC(image->colors), image->data);
  if (image->colors >= 3)
    cv::cvtColor(developed, developed, image->colors == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
  LoadedPhoto photo = photoFrom(developed);
  photo.exif = exif;
  return photo;
}

}  // namespace resurface
