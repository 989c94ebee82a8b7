#include <csetjmp>
#include <cstdio>

#include "datasets/photos/codecs.h"

// jerror.h needs jpeglib.h before it.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace resurface {
namespace {

class JpegWriter {
 public:
  JpegWriter() {
    info_.err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr common) { std::longjmp(writerOf(common).exit_, 1); };
    info_.client_data = this;
    // Not jpeg_mem_dest, whose buffer cannot be freed safely after an error.
    target_.init_destination = [](j_compress_ptr info) { writerOf(info).grow(); };
    target_.empty_output_buffer = [](j_compress_ptr info) { return writerOf(info).grow(); };
    target_.term_destination = [](j_compress_ptr /*info*/) {};
  }
  JpegWriter(const JpegWriter&) = delete;
  JpegWriter& operator=(const JpegWriter&) = delete;
  ~JpegWriter() { jpeg_destroy_compress(&info_); }

  // The library leaves by longjmp, so nothing here may need a destructor while it runs.
  std::string write(const cv::Mat& pixels, int quality) {
    if (setjmp(exit_) != 0) {
      if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
      return {};
    }
    jpeg_create_compress(&info_);
    info_.dest = &target_;
    info_.image_width = pixels.cols;
    info_.image_height = pixels.rows;
    info_.input_components = pixels.channels();
    info_.in_color_space =
        pixels.channels() == 1 ? JCS_GRAYSCALE : (pixels.channels() == 3 ? JCS_EXT_BGR : JCS_EXT_BGRX);
    jpeg_set_defaults(&info_);
    jpeg_set_quality(&info_, quality, TRUE);
    jpeg_start_compress(&info_, TRUE);
    for (int y = 0; y < pixels.rows; ++y) {
      auto* row = const_cast<JSAMPLE*>(pixels.ptr(y));
      jpeg_write_scanlines(&info_, &row, 1);
    }
    jpeg_finish_compress(&info_);
    return bytes_.substr(0, bytes_.size() - target_.free_in_buffer);
  }

 private:
  static JpegWriter& writerOf(auto* info) { return *static_cast<JpegWriter*>(info->client_data); }

  boolean grow() {
    const size_t used = bytes_.size();
    bytes_.resize(2 * used + 65536);
    target_.next_output_byte = reinterpret_cast<JOCTET*>(bytes_.data() + used);
    target_.free_in_buffer = bytes_.size() - used;
    return TRUE;
  }

  jpeg_compress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr target_{};
  std::jmp_buf exit_{};
  std::string bytes_;
};

}  // namespace

std::string encodeJpegSamples(const cv::Mat& pixels, int quality) { return JpegWriter().write(pixels, quality); }

}  // namespace resurface
