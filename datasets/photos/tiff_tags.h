// Reads the tags of a TIFF structure, which an EXIF block is too. EXIF libraries read only the first 64 KiB, and a TIFF
// file often has its tags after its pixels.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace resurface {

class TiffTags {
 public:
  // Maker notes are read as a bare directory, as DJI's are, or after Apple's header. Other makes' may give nonsense.
  // SubImage joins the first few SubIFDs, among which a DNG has its raw data.
  enum class Directory { Image, SubImage, Exif, Gps, Interoperability, MakerNote };

  // `bytes` start with a TIFF or BigTIFF header, and must outlive this object. A damaged tag counts as absent.
  explicit TiffTags(std::string_view bytes);

  // Empty if absent.
  [[nodiscard]] std::string_view bytes(Directory directory, int tag) const;
  [[nodiscard]] std::string_view text(Directory directory, int tag) const;
  // 0 if absent.
  [[nodiscard]] double number(Directory directory, int tag, size_t index = 0) const;

 private:
  struct Entry {
    uint64_t type = 0;
    std::string_view values;
  };

  // An unsigned integer of `size` bytes in the directory's byte order, or 0 if it runs past the end of `bytes`.
  [[nodiscard]] uint64_t wordAt(std::string_view bytes, uint64_t offset, size_t size,
                                Directory directory = Directory::Image) const;
  [[nodiscard]] Entry entry(Directory directory, int tag) const;
  // The offsets of its values count from `base`.
  void readDirectory(Directory directory, uint64_t offset, uint64_t base = 0);

  std::string_view file_;
  bool isBigEndian_;
  bool areNotesSwapped_ = false;
  size_t offsetSize_ = 4;
  std::map<std::pair<Directory, int>, Entry> entries_;
};

}  // namespace resurface
