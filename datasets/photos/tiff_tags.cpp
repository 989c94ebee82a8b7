#include "datasets/photos/tiff_tags.h"

#include <algorithm>
#include <array>
#include <bit>

namespace resurface {
namespace {

// Bytes per value, indexed by a field's type code; 0 for codes that no standard has.
constexpr std::array<size_t, 19> kTypeSizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
constexpr uint64_t kRational = 5;
constexpr uint64_t kSignedRational = 10;
constexpr uint64_t kFloat = 11;
constexpr std::array<uint64_t, 7> kUnsignedTypes{1, 3, 4, 7, 13, 16, 18};

constexpr int kSubImagePointers = 330;
constexpr size_t kMaxSubImages = 8;
constexpr int kExifPointer = 0x8769;
constexpr int kGpsPointer = 0x8825;
constexpr int kInteroperabilityPointer = 0xA005;
constexpr int kMakerNote = 0x927C;

}  // namespace

TiffTags::TiffTags(std::string_view bytes) : file_(bytes), isBigEndian_(bytes.starts_with("MM")) {
  const uint64_t version = wordAt(file_, 2, 2);
  if ((!isBigEndian_ && !bytes.starts_with("II")) || (version != 42 && version != 43)) return;
  offsetSize_ = version == 43 ? 8 : 4;
  readDirectory(Directory::Image, wordAt(file_, offsetSize_, offsetSize_));
  const auto pointer = [&](Directory from, int tag) {
    const std::string_view value = entry(from, tag).values;
    return wordAt(value, 0, std::min<size_t>(value.size(), 8));
  };
  for (size_t i = 0; i < kMaxSubImages; ++i) {
    const Entry pointers = entry(Directory::Image, kSubImagePointers);
    const size_t size = kTypeSizes.at(pointers.type);
    readDirectory(Directory::SubImage, wordAt(pointers.values, i * size, size));
  }
  readDirectory(Directory::Exif, pointer(Directory::Image, kExifPointer));
  readDirectory(Directory::Gps, pointer(Directory::Image, kGpsPointer));
  readDirectory(Directory::Interoperability, pointer(Directory::Exif, kInteroperabilityPointer));
  const std::string_view notes = entry(Directory::Exif, kMakerNote).values;
  if (constexpr size_t kAppleHeader = 14; notes.starts_with("Apple iOS") && notes.size() > kAppleHeader) {
    const uint64_t start = notes.data() - file_.data();
    areNotesSwapped_ = notes.substr(kAppleHeader - 2).starts_with("MM") != isBigEndian_;
    readDirectory(Directory::MakerNote, start + kAppleHeader, start);
    return;
  }
  // An editor that changes the byte order copies the maker notes as they are. They have fewer than 256 entries.
  areNotesSwapped_ = wordAt(notes, 0, 2) % 256 == 0;
  if (!notes.empty()) readDirectory(Directory::MakerNote, notes.data() - file_.data());
}

uint64_t TiffTags::wordAt(std::string_view bytes, uint64_t offset, size_t size, Directory directory) const {
  const bool isBigEndian = isBigEndian_ != (directory == Directory::MakerNote && areNotesSwapped_);
  if (offset > bytes.size() || size > bytes.size() - offset) return 0;
  uint64_t word = 0;
  for (size_t i = 0; i < size; ++i)
    word = word << 8U | static_cast<uint8_t>(bytes[offset + (isBigEndian ? i : size - 1 - i)]);
  return word;
}

// A directory (IFD) is a count, then its entries. Each has a tag, a type, a number of values, and the values themselves
// or, if they do not fit, their offset.
void TiffTags::readDirectory(Directory directory, uint64_t offset, uint64_t base) {
  if (offset == 0 || offset > file_.size()) return;
  const size_t countSize = offsetSize_ == 8 ? 8 : 2;
  const size_t entrySize = 4 + 2 * offsetSize_;
  const auto word = [&](uint64_t at, size_t size) { return wordAt(file_, at, size, directory); };
  uint64_t left = std::min<uint64_t>(word(offset, countSize), UINT16_MAX);
  for (uint64_t at = offset + countSize; left > 0 && at + entrySize <= file_.size(); --left, at += entrySize) {
    const uint64_t type = word(at + 2, 2);
    const uint64_t count = word(at + 4, offsetSize_);
    if (type >= kTypeSizes.size() || count > file_.size()) continue;
    const uint64_t size = count * kTypeSizes.at(type);
    const uint64_t field = at + 4 + offsetSize_;
    const uint64_t start = size <= offsetSize_ ? field : base + word(field, offsetSize_);
    if (start <= file_.size() && size <= file_.size() - start)
      entries_.try_emplace({directory, static_cast<int>(word(at, 2))}, Entry{type, file_.substr(start, size)});
  }
}

TiffTags::Entry TiffTags::entry(Directory directory, int tag) const {
  const auto found = entries_.find({directory, tag});
  return found == entries_.end() ? Entry{} : found->second;
}

std::string_view TiffTags::bytes(Directory directory, int tag) const { return entry(directory, tag).values; }

std::string_view TiffTags::text(Directory directory, int tag) const {
  const std::string_view all = bytes(directory, tag);
  return all.substr(0, all.find('\0'));
}

double TiffTags::number(Directory directory, int tag, size_t index) const {
  const auto [type, values] = entry(directory, tag);
  const size_t size = kTypeSizes.at(type);
  if (std::ranges::count(kUnsignedTypes, type) > 0)
    return static_cast<double>(wordAt(values, index * size, size, directory));
  if (type == kFloat) return std::bit_cast<float>(static_cast<uint32_t>(wordAt(values, index * size, size, directory)));
  if (type != kRational && type != kSignedRational) return 0;
  const auto part = [this, directory, isSigned = type == kSignedRational, ratios = values](size_t offset) {
    const auto word = static_cast<uint32_t>(wordAt(ratios, offset, 4, directory));
    return isSigned ? static_cast<double>(static_cast<int32_t>(word)) : static_cast<double>(word);
  };
  const double denominator = part(index * size + 4);
  return denominator == 0 ? 0 : part(index * size) / denominator;
}

}  // namespace resurface
