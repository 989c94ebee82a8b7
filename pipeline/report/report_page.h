// report.html: one file that opens offline.
#pragma once

#include "pipeline/report/preview.h"

namespace resurface {
namespace web {

// Built in by CMake, and shared with the viewer: three.js, and the files of pipeline/report/web.
const char* libraryScript();
const char* sharedScript();
const char* sharedStyle();

}  // namespace web

std::string reportPage(const std::string& reportJson, const Preview& preview);

}  // namespace resurface
