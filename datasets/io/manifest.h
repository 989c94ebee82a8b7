// The record of which files we wrote beside a file that the user named, or into a named folder. Only those may be
// replaced later, and they are not taken for the user's photos.
#pragma once

#include <map>

#include "datasets/io/files.h"

namespace resurface {

// The digest of each file, by its path from the manifest's folder.
using Manifest = std::map<Path, uint64_t>;

// A hidden file in `folder`. Without a name, it is for the folder itself.
Path manifestPath(const Path& folder, const Path& name = {});
bool looksLikeManifest(const Path& path);

// Empty if it is absent, damaged or of a newer format, so that nothing counts as ours.
Manifest readManifest(const Path& path);
void writeManifest(const Path& path, const Manifest& files);

// Whether the file is there, with this content.
bool isUnchanged(const Path& file, uint64_t digest);

// Of an export's frame.json or OUT.json, which say themselves who made them.
inline constexpr std::string_view kFrameFileMark = "resurface export";
bool isFrameFile(const Path& path);

}  // namespace resurface
