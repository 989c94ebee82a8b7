// What the viewer's page asks for. Photos and pairs go by number, so no request names a path.
#pragma once

#include <httplib.h>

#include "datasets/io/json.h"
#include "tools/viewer/followed_folder.h"

namespace resurface {

// Debian's httplib compresses these types when they stand bare, which takes far longer than sending them.
inline constexpr const char* kJsonType = "application/json; charset=utf-8";
inline constexpr const char* kScriptType = "application/javascript; charset=utf-8";
inline constexpr const char* kTextType = "text/plain; charset=utf-8";
inline constexpr const char* kBytesType = "application/octet-stream";

// The folder must outlive the server.
void addStageRoutes(httplib::Server& server, FollowedFolder& folder);
void addShapeRoutes(httplib::Server& server, FollowedFolder& folder);
void addStateRoutes(httplib::Server& server, FollowedFolder& folder);
void addMaskRoutes(httplib::Server& server, FollowedFolder& folder);
void addEditRoutes(httplib::Server& server, FollowedFolder& folder);
void addExportRoutes(httplib::Server& server, FollowedFolder& folder);

// Hands a route the latest run. A request that names another in X-Resurface-Run gets 412, since its numbers may stand
// for other photos now.
using RunHandler = std::function<void(ShownRun&, const httplib::Request&, httplib::Response&)>;
httplib::Server::Handler withRun(FollowedFolder& folder, RunHandler handler);

// Throws std::out_of_range, which the server answers with 404.
size_t photoNumber(const ShownRun& run, const std::string& text);

void sendJson(httplib::Response& response, const nlohmann::json& value);

// What the user has set: the scale, and which photos have saved masks.
nlohmann::json editsOf(const ShownRun& run);
nlohmann::json savedMasksOf(const ShownRun& run);

}  // namespace resurface
