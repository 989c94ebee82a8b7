// What the viewer's page asks for. Photos and pairs go by number, so no request names a path.
#pragma once

#include <httplib.h>

#include "pipeline/inspect/inspection.h"

namespace resurface {

// Debian's httplib compresses these types when they stand bare, which takes far longer than sending them.
inline constexpr const char* kJsonType = "application/json; charset=utf-8";
inline constexpr const char* kScriptType = "application/javascript; charset=utf-8";

// The inspection must outlive the server.
void addStageRoutes(httplib::Server& server, Inspection& run, const std::string& reportJson);
void addEditRoutes(httplib::Server& server, Inspection& run);

}  // namespace resurface
