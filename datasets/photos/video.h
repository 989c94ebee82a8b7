// Frames of a video, through the ffmpeg program.
#pragma once

#include <functional>

#include "datasets/io/files.h"
#include "gpu/base/error.h"
#include "gpu/memory/image.h"

namespace resurface {

// Judges by the suffix, in upper or lower case.
bool looksLikeVideo(const Path& path);

class UnreadableVideo : public Error {
 public:
  explicit UnreadableVideo(const std::string& message) : Error(Kind::BadInput, message) {}
};

// The mean, a second. NaN if the file does not say.
double frameRateOf(const Path& video);

// Calls use(index, frame) for every frame in turn, as it is displayed, in sRGB, and no wider than `maxWidth`.
void forEachFrame(const Path& video, int maxWidth, const std::function<void(size_t, const Image<Rgb>&)>& use);

}  // namespace resurface
