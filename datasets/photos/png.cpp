#include <png.h>
#include <zlib.h>

#include <cstring>

#include "datasets/photos/codecs.h"

namespace resurface {
namespace {

// libpng's own handlers would print.
[[noreturn]] void leavePng(png_structp png, png_const_charp /*message*/) { png_longjmp(png, 1); }
void ignorePngWarning(png_structp /*png*/, png_const_charp /*message*/) {}

class PngReader {
 public:
  explicit PngReader(std::string_view bytes) : unread_(bytes) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  // The library leaves by longjmp, so nothing here may need a destructor while it runs.
  bool read(cv::Mat& pixels) {
    if (info_ == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_read_fn(png_, &unread_, take);
    png_read_info(png_, info_);
    chooseLayout();
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    pixels.create(static_cast<int>(png_get_image_height(png_, info_)),
                  static_cast<int>(png_get_image_width(png_, info_)),
                  CV_MAKETYPE(png_get_bit_depth(png_, info_) == 16 ? CV_16U : CV_8U, png_get_channels(png_, info_)));
    for (int row = 0; row < passes * pixels.rows; ++row) png_read_row(png_, pixels.ptr(row % pixels.rows), nullptr);
    png_read_end(png_, nullptr);
    return true;
  }

 private:
  static void take(png_structp png, png_bytep target, size_t count) {
    auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (count > unread.size()) png_error(png, "cut off");
    std::memcpy(target, unread.data(), count);
    unread.remove_prefix(count);
  }

  // OpenCV's: plain grey keeps its one channel even if a level is marked transparent, and grey with alpha gets four.
  void chooseLayout() {
    if (png_get_color_type(png_, info_) == PNG_COLOR_TYPE_GRAY) {
      png_set_expand_gray_1_2_4_to_8(png_);
    } else {
      png_set_expand(png_);
      png_set_gray_to_rgb(png_);
      png_set_bgr(png_);
    }
    png_set_swap(png_);
  }

  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, leavePng, ignorePngWarning);
  png_infop info_ = png_create_info_struct(png_);
  std::string_view unread_;
};

class PngWriter {
 public:
  PngWriter() = default;
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;
  ~PngWriter() { png_destroy_write_struct(&png_, &info_); }

  bool write(const cv::Mat& pixels, std::string& bytes) {
    if (info_ == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_write_fn(png_, &bytes, append, [](png_structp /*png*/) {});
    // For speed rather than size.
    png_set_filter(png_, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_level(png_, Z_BEST_SPEED);
    png_set_compression_strategy(png_, Z_RLE);
    png_set_IHDR(png_, info_, pixels.cols, pixels.rows, pixels.depth() == CV_16U ? 16 : 8, colourTypeOf(pixels),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png_, info_);
    png_set_bgr(png_);
    png_set_swap(png_);
    for (int y = 0; y < pixels.rows; ++y) png_write_row(png_, pixels.ptr(y));
    png_write_end(png_, info_);
    return true;
  }

 private:
  static void append(png_structp png, png_bytep data, size_t count) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(data), count);
  }

  static int colourTypeOf(const cv::Mat& pixels) {
    if (pixels.channels() == 1) return PNG_COLOR_TYPE_GRAY;
    return pixels.channels() == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGB_ALPHA;
  }

  png_structp png_ = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, leavePng, ignorePngWarning);
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

cv::Mat decodePngSamples(std::string_view bytes) {
  cv::Mat pixels;
  return PngReader(bytes).read(pixels) ? pixels : cv::Mat();
}

std::string encodePngSamples(const cv::Mat& pixels) {
  std::string bytes;
  if (!PngWriter().write(pixels, bytes)) return {};
  return bytes;
}

}  // namespace resurface
