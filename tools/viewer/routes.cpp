#include "tools/viewer/routes.h"

#include "datasets/photos/mask_file.h"
#include "gpu/base/error.h"

namespace resurface {

httplib::Server::Handler withRun(FollowedFolder& folder, RunHandler handler) {
  return [&folder, handler = std::move(handler)](const httplib::Request& request, httplib::Response& response) {
    constexpr const char* kRunHeader = "X-Resurface-Run";
    const std::shared_ptr<ShownRun> run = folder.latest();
    if (!run) throw Error(Error::Kind::BadInput, "there is no run yet. Start one.");
    response.set_header(kRunHeader, run->id);
    if (!request.has_header(kRunHeader) || request.get_header_value(kRunHeader) == run->id)
      return handler(*run, request, response);
    response.status = 412;
    response.set_content("another run has just ended. Look at its result, and try again.", kTextType);
  };
}

size_t photoNumber(const ShownRun& run, const std::string& text) {
  const size_t number = std::stoul(text);
  if (number >= run.folder().report().photos.size()) throw std::out_of_range(text);
  return number;
}

void sendJson(httplib::Response& response, const nlohmann::json& value) {
  // A message may hold a file's name, which need not be UTF-8.
  response.set_content(value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), kJsonType);
}

nlohmann::json savedMasksOf(const ShownRun& run) {
  nlohmann::json masked = nlohmann::json::array();
  for (const DatasetPhoto& photo : run.folder().report().photos)
    masked.push_back(std::filesystem::exists(savedMaskPath(run.folder().path(), photo.name)));
  return masked;
}

nlohmann::json editsOf(const ShownRun& run) {
  return {{"scale", run.folder().scale().factor}, {"masked", savedMasksOf(run)}};
}

}  // namespace resurface
