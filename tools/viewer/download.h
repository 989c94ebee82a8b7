// An export as one file, for a browser to fetch.
#pragma once

#include <cstdio>

#include "pipeline/export/export.h"

namespace resurface {

// The file has no name on the disk, so nothing is left when the server ends.
struct Download {
  std::string name;  // of ASCII letters, digits, "-" and "."
  size_t size = 0;
  std::shared_ptr<std::FILE> file;
  std::vector<std::string> messages;  // what `resurface export` would say
};

// The request names a format, and no output. Several files become a ZIP archive.
Download exportForDownload(ExportRequest request);

}  // namespace resurface
