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

}  // namespace

Exif readExif(std::string_view fileBytes) {
  const Tags tags(fileBytes);
  return {tags.text(EXIF_IFD_0, EXIF_TAG_MAKE) + '\n' + tags.text(EXIF_IFD_0, EXIF_TAG_MODEL) + '\n' +
              std::to_string(tags.number(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH)) + '\n' +
              std::to_string(tags.number(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM)),
          relativeFocalOf(tags)};
}

}  // namespace resurface
