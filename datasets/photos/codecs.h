// The image libraries, with our errors. Only for this folder.
#pragma once

#include <functional>
#include <opencv2/imgcodecs.hpp>

#include "datasets/photos/photo_file.h"

namespace resurface {

// A decoder asks this once it has read the header, before it takes any memory, and gives up if the answer is no.
using SizeTest = std::function<bool(int width, int height)>;
bool isWithinPixelLimit(int width, int height);

// OpenCV's. Empty if the bytes are no image.
cv::Mat decodeImage(std::string_view bytes, int flags, const SizeTest& accepts = isWithinPixelLimit);

// These give no pixels if they fail, and perhaps the library's reason. OpenCV has no HEIC, and makes up the rest of a
// JPEG that is cut off.
LoadedPhoto decodeJpeg(std::string_view bytes, const SizeTest& accepts);
LoadedPhoto decodeHeif(std::string_view bytes, const SizeTest& accepts);
LoadedPhoto decodeRaw(std::string_view bytes, const SizeTest& accepts);

// From one, three or four channels of any depth, in OpenCV's order.
LoadedPhoto photoFrom(cv::Mat decoded);
// The same for a file whose profile says what its 16 bits mean, however dark it is.
LoadedPhoto photoFrom(cv::Mat decoded, std::string_view profile);

// The format follows the suffix.
void writeImage(const Path& path, const cv::Mat& pixels);

}  // namespace resurface
