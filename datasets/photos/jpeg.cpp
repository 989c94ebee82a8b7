#include <fmt/core.h>

#include <csetjmp>
#include <opencv2/imgproc.hpp>

#include "datasets/photos/codecs.h"
#include "datasets/photos/colour_space.h"
#include "datasets/photos/opencv_view.h"

// jerror.h needs jpeglib.h before it.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace resurface {
namespace {

class JpegReader {
 public:
  JpegReader() {
    info_.err = jpeg_std_error(&errors_);
    errors_.error_exit = giveUp;
    errors_.emit_message = judgeWarning;
    jpeg_create_decompress(&info_);
    info_.client_data = this;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() {
    jpeg_destroy_decompress(&info_);
    std::free(profile_);
  }

  // The library leaves by longjmp, so nothing here may need a destructor while it runs.
  bool read(std::string_view bytes, const SizeTest& accepts, Image<Rgb>& pixels) {
    if (setjmp(exit_) != 0) return false;
    jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&info_, JPEG_APP0 + 2, 0xFFFF);
    jpeg_read_header(&info_, TRUE);
    jpeg_read_icc_profile(&info_, &profile_, &profileSize_);
    const auto width = static_cast<int>(info_.image_width);
    if (!accepts(width, static_cast<int>(info_.image_height))) return false;
    const bool isCmyk = info_.num_components == 4;
    info_.out_color_space = isCmyk ? JCS_CMYK : JCS_RGB;
    jpeg_start_decompress(&info_);
    pixels = {Device::Cpu, width, static_cast<int>(info_.image_height)};
    cmykRow_.resize(isCmyk ? width : 0);
    for (int y = 0; y < pixels.height; ++y) {
      Rgb* row = &pixels.view()(0, y);
      auto* samples = isCmyk ? reinterpret_cast<JSAMPLE*>(cmykRow_.data()) : reinterpret_cast<JSAMPLE*>(row);
      jpeg_read_scanlines(&info_, &samples, 1);
      for (size_t x = 0; x < cmykRow_.size(); ++x) row[x] = rgbOfCmyk(cmykRow_[x]);
    }
    return true;
  }

  [[nodiscard]] int storedChannels() const { return info_.num_components; }
  [[nodiscard]] bool ranOutOfMemory() const { return errors_.msg_code == JERR_OUT_OF_MEMORY; }
  [[nodiscard]] std::string_view profile() const { return {reinterpret_cast<const char*>(profile_), profileSize_}; }

  // The text of libjpeg's last error or warning.
  std::string message() {
    std::array<char, JMSG_LENGTH_MAX> text{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), text.data());
    return text.data();
  }

 private:
  [[noreturn]] static void giveUp(j_common_ptr common) {
    std::longjmp(static_cast<JpegReader*>(common->client_data)->exit_, 1);
  }

  // Stray bytes and a missing end marker are common, and do no harm. Only warnings of lost pixels are fatal.
  static void judgeWarning(j_common_ptr common, int /*level*/) {
    const int code = common->err->msg_code;
    if (code == JWRN_HIT_MARKER || code == JWRN_MUST_RESYNC || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_ARITH_BAD_CODE ||
        (code == JWRN_JPEG_EOF && static_cast<JpegReader*>(common->client_data)->info_.progressive_mode != 0))
      giveUp(common);
  }

  // Adobe's files hold the inks inverted.
  [[nodiscard]] Rgb rgbOfCmyk(Rgba inks) const {
    const int inversion = info_.saw_Adobe_marker != 0 ? 0 : 255;
    const auto light = [&](uint8_t ink) {
      return static_cast<uint8_t>(((ink ^ inversion) * (inks.a ^ inversion) + 127) / 255);
    };
    return {light(inks.r), light(inks.g), light(inks.b)};
  }

  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf exit_{};
  std::vector<Rgba> cmykRow_;
  JOCTET* profile_ = nullptr;
  unsigned profileSize_ = 0;
};

}  // namespace

LoadedPhoto decodeJpeg(std::string_view bytes, const SizeTest& accepts) {
  JpegReader reader;
  LoadedPhoto photo;
  if (!reader.read(bytes, accepts, photo.pixels)) {
    if (reader.ranOutOfMemory()) throw std::bad_alloc();
    return {
        {},
        {},
        fmt::format("it is cut off or damaged, and libjpeg says \"{}\"; copy or export it again", reader.message())};
  }
  photo.exif = readExif(bytes, {photo.pixels.width, photo.pixels.height});
  convertToSrgb(photo.pixels, reader.profile());
  if (reader.profile().empty() && photo.exif.isAdobeRgb)
    convertToSrgb(photo.pixels, ColourSpace{ColourSpace::Primaries::AdobeRgb, ColourSpace::Transfer::AdobeRgb});
  return photo;
}

cv::Mat decodeJpegSamples(std::string_view bytes) {
  JpegReader reader;
  Image<Rgb> pixels;
  cv::Mat samples;
  if (!reader.read(bytes, isWithinPixelLimit, pixels)) return samples;
  if (reader.storedChannels() == 1) cv::extractChannel(asMat(pixels, CV_8UC3), samples, 0);
  if (reader.storedChannels() == 3) cv::cvtColor(asMat(pixels, CV_8UC3), samples, cv::COLOR_RGB2BGR);
  return samples;
}

}  // namespace resurface
