#include "datasets/meshes/zip_archive.h"

#include <zip.h>

#include <array>
#include <memory>
#include <new>

namespace resurface {
namespace {

constexpr size_t kZipAlignment = 64;
constexpr size_t kLocalHeaderBytes = 30 + 4;  // with the header of one extra field, but without the name
constexpr uint16_t kPaddingField = 0x1986;    // the one that OpenUSD pads with
constexpr uint16_t kFirstDosDate = 0x21;      // 1 January 1980
constexpr uint32_t kDeflateLevel = 6;         // libzip's default is 9, which is slow on text

// No file is involved, so only memory can run out.
void requireZipped(bool succeeded) {
  if (!succeeded) throw std::bad_alloc();
}

zip_uint64_t addEntry(zip_t* archive, const ZipEntry& entry, ZipLayout layout) {
  zip_source_t* source = zip_source_buffer(archive, entry.bytes.data(), entry.bytes.size(), 0);
  const zip_int64_t index = zip_file_add(archive, entry.name.c_str(), source, 0);
  if (index < 0) zip_source_free(source);
  const bool isStored = layout == ZipLayout::Aligned;
  requireZipped(index >= 0 && zip_file_set_dostime(archive, index, 0, kFirstDosDate, 0) == 0 &&
                zip_set_file_compression(archive, index, isStored ? ZIP_CM_STORE : ZIP_CM_DEFLATE,
                                         isStored ? 0 : kDeflateLevel) == 0);
  return index;
}

// Pads the header of an entry that starts at `offset`, and returns where the entry ends.
size_t alignEntry(zip_t* archive, zip_uint64_t index, const ZipEntry& entry, size_t offset) {
  constexpr std::array<uint8_t, kZipAlignment> kZeros{};
  const size_t unpadded = offset + kLocalHeaderBytes + entry.name.size();
  const size_t padding = kZipAlignment - unpadded % kZipAlignment;
  requireZipped(zip_file_extra_field_set(archive, index, kPaddingField, ZIP_EXTRA_FIELD_NEW, kZeros.data(), padding,
                                         ZIP_FL_LOCAL) == 0);
  return unpadded + padding + entry.bytes.size();
}

std::string contentOf(zip_source_t* source) {
  zip_stat_t status;
  requireZipped(zip_source_stat(source, &status) == 0 && zip_source_open(source) == 0);
  std::string bytes(status.size, '\0');
  requireZipped(zip_source_read(source, bytes.data(), bytes.size()) == std::ssize(bytes));
  return bytes;
}

}  // namespace

std::string encodeZip(std::span<const ZipEntry> entries, ZipLayout layout) {
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr),
                                                         zip_discard);
  requireZipped(archive != nullptr);
  zip_source_keep(memory.get());  // the archive frees it too
  size_t offset = 0;
  for (const ZipEntry& entry : entries) {
    const zip_uint64_t index = addEntry(archive.get(), entry, layout);
    if (layout == ZipLayout::Aligned) offset = alignEntry(archive.get(), index, entry, offset);
  }
  requireZipped(zip_close(archive.get()) == 0);
  static_cast<void>(archive.release());  // closing has freed it
  return contentOf(memory.get());
}

}  // namespace resurface
