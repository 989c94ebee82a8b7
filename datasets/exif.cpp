#include "datasets/exif.h"

#include <libexif/exif-data.h>

#include <algorithm>
#include <memory>

namespace resurface {
namespace {

class Tags {
 public:
  explicit Tags(std::string_view bytes)
      : data_(exif_data_new_from_data(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()),
              exif_data_unref) {}

  [[nodiscard]] std::string text(ExifIfd folder, int tag) const {
    const ExifEntry* entry = find(folder, tag);
    return entry == nullptr ? "" : std::string(entry->data, std::find(entry->data, entry->data + entry->size, 0));
  }

  // 0 if absent.
  [[nodiscard]] double number(ExifIfd folder, int tag, unsigned index = 0) const {
    const ExifEntry* entry = find(folder, tag);
    if (entry == nullptr || (index + 1) * exif_format_get_size(entry->format) > entry->size) return 0;
    const unsigned char* bytes = entry->data + size_t{index} * exif_format_get_size(entry->format);
    const ExifByteOrder order = exif_data_get_byte_order(data_.get());
    if (entry->format == EXIF_FORMAT_BYTE) return *bytes;
    if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(bytes, order);
    if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(bytes, order);
    if (entry->format != EXIF_FORMAT_RATIONAL) return 0;
    const ExifRational ratio = exif_get_rational(bytes, order);
    return ratio.denominator == 0 ? 0 : static_cast<double>(ratio.numerator) / ratio.denominator;
  }

 private:
  [[nodiscard]] const ExifEntry* find(ExifIfd folder, int tag) const {
    return data_ ? exif_content_get_entry(data_->ifd[folder], static_cast<ExifTag>(tag)) : nullptr;
  }

  std::unique_ptr<ExifData, void (*)(ExifData*)> data_;
};

std::optional<double> relativeFocalOf(const Tags& tags) {
  const auto number = [&](int tag) { return tags.number(EXIF_IFD_EXIF, tag); };
  const double unit = number(EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT);
  const double millimetresPerUnit = unit == 3 ? 10 : (unit == 4 ? 1 : 25.4);
  const double sensorPixels = std::max(number(EXIF_TAG_PIXEL_X_DIMENSION), number(EXIF_TAG_PIXEL_Y_DIMENSION));
  const double focalPixels =
      number(EXIF_TAG_FOCAL_LENGTH) * number(EXIF_TAG_FOCAL_PLANE_X_RESOLUTION) / millimetresPerUnit;
  for (const double relative : {number(EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM) / 36, focalPixels / sensorPixels}) {
    if (relative > 0.2 && relative < 30) return relative;
  }
  return std::nullopt;
}

Vec2d upOf(const Tags& tags) {
  const double orientation = tags.number(EXIF_IFD_0, EXIF_TAG_ORIENTATION);
  if (orientation == 3 || orientation == 4) return {0, 1};
  if (orientation == 5 || orientation == 6) return {-1, 0};
  if (orientation == 7 || orientation == 8) return {1, 0};
  return {0, -1};
}

std::optional<GeoPosition> positionOf(const Tags& tags) {
  const auto number = [&](int tag, unsigned index = 0) { return tags.number(EXIF_IFD_GPS, tag, index); };
  const auto degrees = [&](int tag, int sideTag, std::string_view negativeSide) {
    return (number(tag, 0) + number(tag, 1) / 60 + number(tag, 2) / 3600) *
           (tags.text(EXIF_IFD_GPS, sideTag) == negativeSide ? -1 : 1);
  };
  const GeoPosition position{degrees(EXIF_TAG_GPS_LATITUDE, EXIF_TAG_GPS_LATITUDE_REF, "S"),
                             degrees(EXIF_TAG_GPS_LONGITUDE, EXIF_TAG_GPS_LONGITUDE_REF, "W"),
                             number(EXIF_TAG_GPS_ALTITUDE) * (number(EXIF_TAG_GPS_ALTITUDE_REF) == 1 ? -1 : 1)};
  // Cameras without a fix write zeros.
  if (position.latitude == 0 && position.longitude == 0) return std::nullopt;
  return position;
}

}  // namespace

Exif readBareExif(std::string_view bytes, bool withOrientation) {
  constexpr size_t kLongestBlock = 0xFFF0;
  const Exif exif = readExif(std::string("Exif\0\0", 6).append(bytes.substr(0, kLongestBlock)));
  return withOrientation ? exif : Exif{exif.cameraAndZoom, exif.relativeFocal, Exif().up, exif.position};
}

Exif readExif(std::string_view fileBytes) {
  const Tags tags(fileBytes);
  return {tags.text(EXIF_IFD_0, EXIF_TAG_MAKE) + '\n' + tags.text(EXIF_IFD_0, EXIF_TAG_MODEL) + '\n' +
              std::to_string(tags.number(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH)) + '\n' +
              std::to_string(tags.number(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM)),
          relativeFocalOf(tags), upOf(tags), positionOf(tags),
          static_cast<int>(clampTo(tags.number(EXIF_IFD_0, EXIF_TAG_ORIENTATION), 1.0, 8.0))};
}

}  // namespace resurface
