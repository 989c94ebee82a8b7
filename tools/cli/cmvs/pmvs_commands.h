// The three programs of CMVS/PMVS.
#pragma once

#include "datasets/pmvs/pmvs_files.h"
#include "pipeline/base/console.h"

namespace resurface {

// `prefix` is the set's folder.
void runCmvs(const Path& prefix, size_t maxPhotos, Console& console);

// Gives each cluster these options.
void runGenOption(const Path& prefix, PmvsOptions options, Console& console);

struct Pmvs2Request {
  Path prefix;
  std::string optionFile;
  bool writesPatch = false;
  bool writesPset = false;
};

void runPmvs2(const Pmvs2Request& request, Console& console);

}  // namespace resurface
