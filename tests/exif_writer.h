#pragma once

#include <libexif/exif-data.h>

#include <vector>

#include "datasets/io/files.h"

namespace resurface {

// Adds tags to a JPEG file, through libexif.
class ExifWriter {
 public:
  ExifWriter() { exif_data_set_byte_order(data_.get(), EXIF_BYTE_ORDER_INTEL); }

  ExifWriter& text(ExifIfd folder, int tag, const std::string& value) {
    return add(folder, tag, EXIF_FORMAT_ASCII, std::span(value.c_str(), value.size() + 1));
  }
  ExifWriter& whole(ExifIfd folder, int tag, const uint16_t value) {
    return add(folder, tag, EXIF_FORMAT_SHORT, std::span(&value, 1));
  }
  ExifWriter& ratios(ExifIfd folder, int tag, const std::vector<ExifRational>& values) {
    return add(folder, tag, EXIF_FORMAT_RATIONAL, std::span(values));
  }

  // In the northern and western halves.
  ExifWriter& position(double north, double west, double altitude) {
    const auto sexagesimal = [](double degrees) {
      const auto whole = static_cast<ExifLong>(degrees);
      return std::vector<ExifRational>{{whole, 1}, {0, 1}, {static_cast<ExifLong>((degrees - whole) * 3600e5), 100000}};
    };
    text(EXIF_IFD_GPS, EXIF_TAG_GPS_LATITUDE_REF, "N").ratios(EXIF_IFD_GPS, EXIF_TAG_GPS_LATITUDE, sexagesimal(north));
    text(EXIF_IFD_GPS, EXIF_TAG_GPS_LONGITUDE_REF, "W").ratios(EXIF_IFD_GPS, EXIF_TAG_GPS_LONGITUDE, sexagesimal(west));
    return ratios(EXIF_IFD_GPS, EXIF_TAG_GPS_ALTITUDE, {{static_cast<ExifLong>(altitude * 1000), 1000}});
  }

  [[nodiscard]] std::string insertInto(std::string jpeg) const {
    unsigned char* bytes = nullptr;
    unsigned size = 0;
    exif_data_save_data(data_.get(), &bytes, &size);
    const std::string marker{'\xFF', '\xE1', static_cast<char>((size + 2) >> 8U), static_cast<char>(size + 2)};
    jpeg.insert(2, marker + std::string(bytesOf(std::span(bytes, size))));
    free(bytes);
    return jpeg;
  }

 private:
  template <class T>
  ExifWriter& add(ExifIfd folder, int tag, ExifFormat format, std::span<const T> values) {
    ExifEntry* entry = exif_entry_new();
    entry->tag = static_cast<ExifTag>(tag);
    entry->format = format;
    entry->components = values.size();
    entry->size = values.size_bytes();
    entry->data = static_cast<unsigned char*>(memcpy(malloc(entry->size), values.data(), entry->size));
    exif_content_add_entry(data_->ifd[folder], entry);
    exif_entry_unref(entry);
    return *this;
  }

  std::unique_ptr<ExifData, void (*)(ExifData*)> data_{exif_data_new(), exif_data_unref};
};

}  // namespace resurface
