// Marks, scale bars, left-out photos and the model's placement, which later runs take up.
#include "geometry/solvers/triangulation.h"
#include "gpu/base/error.h"
#include "pipeline/frame/scale_bar.h"
#include "pipeline/project/find_control.h"
#include "tools/viewer/routes.h"

namespace resurface {
namespace {

std::vector<std::string> controlPointsOf(const ShownRun& run) try {
  std::vector<std::string> names;
  for (const ControlPoint& point : findControl(run.input(), run.config.input).points) names.push_back(point.name);
  return names;
} catch (const Error&) {
  return {};  // the run's own report names the fault
}

// Where the cameras put each point that has two marks, in this photo.
nlohmann::json predictedMarksIn(ShownRun& run, size_t photo) {
  constexpr double kTolerance = 10;
  nlohmann::json pixels = nlohmann::json::object();
  if (!run.inspection.reached("sparse") || !run.inspection.model().isRegistered(photo)) return pixels;
  const SparseModel& model = run.inspection.model();
  const Edits edits = readEdits(run.folder().path());
  for (const auto& [name, marks] : edits.marks) {
    const auto point = triangulate(model, marksOf(edits, name, run.inspection.photoSet().names), kTolerance);
    if (const auto pixel = point ? model.camera(photo).project(point->position) : std::nullopt)
      pixels[name] = {pixel->x, pixel->y};
  }
  return pixels;
}

// The page gives a rotation of the shown model. What is stored is where that takes its cameras, since a later run
// starts from a frame of its own.
nlohmann::json placementOf(ShownRun& run, const nlohmann::json& request) {
  const WorldFrame frame = run.folder().worldFrame();
  nlohmann::json placement{{"run", run.id}, {"angles", request.at("angles").get<std::array<double, 3>>()}};
  if (request.contains("crop")) {
    auto corners = bitCast<std::array<Vec3d, 2>>(request.at("crop").get<std::array<double, 6>>());
    for (Vec3d& corner : corners) corner += frame.localOrigin;
    placement["crop"] = bitCast<std::array<double, 6>>(corners);
  }
  if (frame.coordinateSystem != WorldFrame::CoordinateSystem::Local) return placement;
  SparseModel model{{}, run.inspection.model().shots, {}};
  transform(model, {1, bitCast<Mat3d>(request.at("rotation").get<std::array<double, 9>>()), frame.localOrigin});
  for (const uint32_t photo : model.registeredPhotos())
    placement["poses"][run.folder().report().photos[photo].name] =
        bitCast<std::array<double, 12>>(model.shots[photo].pose.value());
  return placement;
}

}  // namespace

void addEditRoutes(httplib::Server& server, FollowedFolder& folder) {
  using httplib::Request;
  using httplib::Response;
  const auto send = [](const ShownRun& run, Response& response) {
    nlohmann::json edits = readEditsJson(run.folder().path());
    edits["control"] = controlPointsOf(run);
    sendJson(response, edits);
  };
  const auto writing = std::make_shared<std::mutex>();
  server.Get("/api/edits",
             withRun(folder, [=](ShownRun& run, const Request&, Response& response) { send(run, response); }));
  server.Get(R"(/api/edits/predicted/(\d+))",
             withRun(folder, [](ShownRun& run, const Request& request, Response& response) {
               sendJson(response, predictedMarksIn(run, photoNumber(run, request.matches[1])));
             }));
  server.Post("/api/edits", withRun(folder, [=](ShownRun& run, const Request& request, Response& response) {
                nlohmann::json patch = parseJson(request.body);
                const std::scoped_lock lock(*writing);
                if (patch.contains("placement") && !patch["placement"].is_null())
                  patch["placement"] = placementOf(run, patch["placement"]);
                patchEdits(run.folder().path(), patch);
                send(run, response);
              }));
}

}  // namespace resurface
