#include "datasets/modules/raw.h"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "datasets/photos/codecs.h"
#include "datasets/photos/dji_xmp.h"
#include "datasets/photos/gain_map.h"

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

// The factory's calibration is for the camera's JPEG, which may lack a few of the sensor's rows and columns.
std::optional<Intrinsics> calibrationOfRaw(const Xmp& xmp, Vec2<int> size) {
  constexpr int kWidestMargins = 64;  // pixels
  std::optional<Intrinsics> lens = calibrationInXmp(xmp, true);
  if (!lens || magnitude(size.x - lens->width) > kWidestMargins || magnitude(size.y - lens->height) > kWidestMargins)
    return lens;
  return Intrinsics{size.x,
                    size.y,
                    lens->fx,
                    lens->fy,
                    lens->cx + (size.x - lens->width) / 2.0,
                    lens->cy + (size.y - lens->height) / 2.0,
                    lens->distortion};
}

// LibRaw reads no XMP, and its GPS positions are floats. Most RAW files are TIFF structures, whose tags give more.
Exif exifWithTags(const libraw_data_t& raw, std::string_view bytes) {
  Exif exif = exifOfRaw(raw);
  const Vec2<int> size{raw.sizes.width, raw.sizes.height};
  const std::string_view xmp(raw.idata.xmpdata, raw.idata.xmpdata == nullptr ? 0 : raw.idata.xmplen);
  const Exif tagged = readBareExif(bytes, false, size, xmp);
  if (tagged.position || !exif.position) {
    exif.position = tagged.position;
    exif.sensors = tagged.sensors;
  }
  exif.isSpherical = tagged.isSpherical;
  exif.isFisheye = tagged.isFisheye;
  exif.captureTime = tagged.captureTime;
  exif.calibration = calibrationOfRaw(Xmp(xmp), size);
  return exif;
}

// The gains are smooth, so those that are meant for the demosaiced image serve each colour of the mosaic as well.
void applyGainMaps(const std::vector<GainMap>& maps, libraw_data_t& raw) {
  const libraw_rawdata_t& data = raw.rawdata;
  const bool isMosaic = data.raw_image != nullptr;
  const int samplesPerPixel = isMosaic ? 1 : (data.color4_image != nullptr ? 4 : 3);
  auto* samples = static_cast<uint16_t*>(data.raw_alloc);
  if (maps.empty() || samples == nullptr || (!isMosaic && data.color4_image == nullptr && data.color3_image == nullptr))
    return;
  const Vec2<int> size{data.sizes.width, data.sizes.height};
  const unsigned* blacks = data.color.cblack;  // per colour, then a pattern's height, width and values
  for (int y = 0; y < size.y; ++y) {
    uint16_t* row = samples + size_t{data.sizes.raw_pitch} / 2 * (y + data.sizes.top_margin);
    for (int x = 0; x < size.x; ++x) {
      const unsigned ofPattern = blacks[4] * blacks[5] == 0 ? 0 : blacks[6 + y % blacks[4] * blacks[5] + x % blacks[5]];
      for (int plane = 0; plane < lesser(samplesPerPixel, 3); ++plane) {
        const int colour = isMosaic ? libRaw().libraw_COLOR(&raw, y, x) % 4 : plane;  // 3 is the second green
        double gain = 1;
        for (const GainMap& map : maps)
          gain *= map.gainAt({x, y}, map.isAfterDemosaicing ? (colour == 3 ? 1 : colour) : plane, size);
        const double black = data.color.black + blacks[colour] + ofPattern;
        uint16_t& sample = row[(x + data.sizes.left_margin) * samplesPerPixel + plane];
        sample = static_cast<uint16_t>(
            clampTo(black + (sample - black) * gain + 0.5, 0.0, lesser<double>(data.color.maximum, UINT16_MAX)));
      }
    }
  }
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
              libRaw().libraw_version(), libRaw().libraw_strerror(status))};
}

}  // namespace

LoadedPhoto decodeRaw(std::string_view bytes, const SizeTest& accepts) {
  const std::shared_ptr<libraw_data_t> raw(libRaw().libraw_init(0), libRaw().libraw_close);
  if (!raw) throw std::bad_alloc();
  // LibRaw goes on after most damage, and by default only prints it.
  bool isDamaged = false;
  libRaw().libraw_set_dataerror_handler(
      raw.get(), [](void* flag, auto... /*place*/) { *static_cast<bool*>(flag) = true; }, &isDamaged);
  int status = libRaw().libraw_open_buffer(raw.get(), const_cast<char*>(bytes.data()), bytes.size());
  if (status != LIBRAW_SUCCESS) return failureOfRaw(status);
  const Exif exif = exifWithTags(*raw, bytes);
  if (!accepts(raw->sizes.width, raw->sizes.height)) return {{}, exif, ""};
  chooseDevelopment(raw->params);
  status = libRaw().libraw_unpack(raw.get());
  if (status == LIBRAW_SUCCESS) applyGainMaps(gainMapsOf(bytes), *raw);
  if (status == LIBRAW_SUCCESS) status = isDamaged ? LIBRAW_DATA_ERROR : libRaw().libraw_dcraw_process(raw.get());
  if (status != LIBRAW_SUCCESS) return failureOfRaw(status);
  const std::shared_ptr<libraw_processed_image_t> image(libRaw().libraw_dcraw_make_mem_image(raw.get(), &status),
                                                        libRaw().libraw_dcraw_clear_mem);
  if (!image) return failureOfRaw(status == ENOMEM ? LIBRAW_UNSUFFICIENT_MEMORY : status);
  cv::Mat developed(image->height, image->width, CV_8UC(image->colors), image->data);
  if (image->colors >= 3)
    cv::cvtColor(developed, developed, image->colors == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
  LoadedPhoto photo = photoFrom(developed);
  photo.exif = exif;
  return photo;
}

}  // namespace resurface
