// Frames of a video, through the ffmpeg program.
#pragma once

#include <functional>

#include "datasets/io/files.h"
#include "gpu/base/error.h"
#include "gpu/memory/image.h"

namespace resurface {

// By its suffix, in any case.
bool looksLikeVideo(const Path& path);

class UnreadableVideo : public Error {
 public:
  explicit UnreadableVideo(const std::string& message) : Error(Kind::BadInput, message) {}
};

// Every frame in turn, as it is shown, in sRGB, and no wider than `mostWidth`. use(its number, the frame)
void forEachFrame(const Path& video, int mostWidth, const std::function<void(size_t, const Image<Rgb>&)>& use);

}  // namespace resurface
