// The clouds and meshes of the 3-D steps, as finely as the view needs them.
#include "pipeline/report/preview.h"
#include "tools/viewer/routes.h"

namespace resurface {
namespace {

constexpr size_t kMaxPointsShown = 1500000;
constexpr size_t kMaxFacesShown = 4000000;

// `view` is a JSON list: the eye, its direction and half the field of view. An empty one asks for an overview.
std::optional<Viewpoint> viewpointIn(const httplib::Request& request) {
  const std::string text = request.get_param_value("view");
  if (text.empty()) return std::nullopt;
  return bitCast<Viewpoint>(parseJson(text).get<std::array<float, 7>>());
}

size_t budgetIn(const httplib::Request& request, size_t maximum) {
  if (request.has_param("most")) return std::min<size_t>(maximum, std::stoul(request.get_param_value("most")));
  return request.has_param("few") ? maximum / 6 : maximum;
}

void sendSelection(const DetailLevels::Selection& selection, httplib::Response& response) {
  response.set_header("X-Resurface-Detail", selection.isWhole ? "whole" : "thinned");
  response.set_content(selection.bytes, kBytesType);
}

void sendCloud(ShownRun& run, const httplib::Request& request, httplib::Response& response) {
  const DetailLevels& levels = run.shapes.cloud(request.matches[1]);
  sendSelection(levels.points(budgetIn(request, kMaxPointsShown), viewpointIn(request)), response);
}

void sendMesh(ShownRun& run, const httplib::Request& request, httplib::Response& response) {
  const bool isBeforeCut = request.matches[1] == "before";
  if (request.has_param("view")) {
    const DetailLevels& levels = run.shapes.mesh(isBeforeCut);
    return sendSelection(levels.mesh(budgetIn(request, kMaxFacesShown), viewpointIn(request)), response);
  }
  sendSelection({packMesh(download(isBeforeCut ? run.inspection.meshBeforeCut() : run.inspection.mesh())), true},
                response);
}

}  // namespace

void addShapeRoutes(httplib::Server& server, FollowedFolder& folder) {
  server.Get(R"(/api/cloud/([\w-]+))", withRun(folder, sendCloud));
  server.Get("/api/mesh/(before|after)", withRun(folder, sendMesh));
  server.Get("/api/model", withRun(folder, [](ShownRun& run, const httplib::Request&, httplib::Response& response) {
               response.set_content(run.folder().stored<std::string>(stage::kTexture), "model/gltf-binary");
             }));
}

}  // namespace resurface
