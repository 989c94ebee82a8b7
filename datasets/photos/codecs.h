// The image libraries, with our errors. Only for this folder.
#pragma once

#include <functional>
#include <opencv2/imgcodecs.hpp>

#include "datasets/photos/photo_file.h"

namespace resurface {

// A decoder asks this once it has read the header, before it takes any memory, and gives up if the answer is no.
using SizeTest = std::function<bool(int width, int height)>;
bool isWithinPixelLimit(int width, int height);

// As cv::imdecode. Empty if the bytes are no image.
cv::Mat decodeImage(std::string_view bytes, int flags, const SizeTest& accepts = isWithinPixelLimit);

// These give no pixels if they fail, and perhaps the library's reason. OpenCV has no HEIC, and makes up the rest of a
// JPEG that is cut off.
LoadedPhoto decodeJpeg(std::string_view bytes, const SizeTest& accepts);
LoadedPhoto decodeHeif(std::string_view bytes, const SizeTest& accepts);
LoadedPhoto decodeRaw(std::string_view bytes, const SizeTest& accepts);

// JPEG and PNG as OpenCV's codecs read and write them, so that these two formats do not load those. The pixels have
// one, three or four channels in OpenCV's order, of 8 bits or for PNG 16. All give nothing if they fail.
cv::Mat decodeJpegSamples(std::string_view bytes);  // but not CMYK
cv::Mat decodePngSamples(std::string_view bytes);
std::string encodeJpegSamples(const cv::Mat& pixels, int quality);
std::string encodePngSamples(const cv::Mat& pixels);

// From one, three or four channels of any depth, in OpenCV's order.
LoadedPhoto photoFrom(cv::Mat decoded);
// The same for a file whose profile says what its 16 bits mean, however dark it is.
LoadedPhoto photoFrom(cv::Mat decoded, std::string_view profile);

// The format follows the suffix.
void writeImage(const Path& path, const cv::Mat& pixels);

}  // namespace resurface
