// The names of the stages that other code reads from. They also name options, and folders of the cache.
#pragma once

#include <string_view>

namespace resurface::stage {

inline constexpr std::string_view kIngest = "ingest";
inline constexpr std::string_view kFeatures = "features";
inline constexpr std::string_view kMatch = "match";
inline constexpr std::string_view kAlign = "align";
inline constexpr std::string_view kSparse = "sparse";
inline constexpr std::string_view kDepth = "depth";
inline constexpr std::string_view kFuse = "fuse";
inline constexpr std::string_view kVote = "vote";
inline constexpr std::string_view kMesh = "mesh";
inline constexpr std::string_view kTexture = "texture";

}  // namespace resurface::stage
