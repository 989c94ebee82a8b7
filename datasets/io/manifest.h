// A manifest records the files that we wrote beside a file that the user named, or into a named folder. Only recorded
// files may be replaced later, and they are not taken for the user's photos.
#pragma once

#include <map>

#include "datasets/io/files.h"

namespace resurface {

// The digest of each file, by its path from the manifest's folder.
using Manifest = std::map<Path, uint64_t>;

// The hidden manifest in `folder` for the output `name`, or without a name, for the folder itself.
Path manifestPath(const Path& folder, const Path& name = {});
bool looksLikeManifest(const Path& path);

// Empty if it is absent, damaged or of a newer format, so that nothing counts as ours.
Manifest readManifest(const Path& path);
void writeManifest(const Path& path, const Manifest& files);

// Whether the file is there, with this content.
bool isUnchanged(const Path& file, uint64_t digest);

// An export's frame.json or OUT.json describes its coordinate frame, and holds this mark to show that we wrote it.
inline constexpr std::string_view kFrameFileMark = "resurface export";
bool isFrameFile(const Path& path);

}  // namespace resurface
