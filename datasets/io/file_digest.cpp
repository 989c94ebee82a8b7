#include "datasets/io/file_digest.h"

#include <fstream>

#include "gpu/base/digest.h"

namespace resurface {
namespace {

// The digest is chained over pieces of this size, so changing it changes every stored digest.
constexpr size_t kPieceBytes = size_t{1} << 20;

}  // namespace

uint64_t digestOfFile(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string piece(kPieceBytes, '\0');
  uint64_t digest = 1;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
    digest = digestOf(std::string_view(piece).substr(0, file.gcount()), digest);
  return file.eof() ? digest : digestOfContents(readFile(path));  // readFile throws with the cause
}

uint64_t digestOfContents(std::string_view bytes) {
  uint64_t digest = 1;
  for (size_t at = 0; at < bytes.size(); at += kPieceBytes) digest = digestOf(bytes.substr(at, kPieceBytes), digest);
  return digest;
}

}  // namespace resurface
