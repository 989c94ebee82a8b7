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
  for (const ControlPoint& point : findControl(run.input(), run.config.project).points) names.push_back(point.name);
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
  // GPS, control points and given cameras fix the axes, so the poses of such a model only tie down its crop.
  const bool levels = frame.coordinateSystem == WorldFrame::CoordinateSystem::Local;
  SparseModel model{{}, run.inspection.model().shots, {}};
  transform(model, {1, levels ? bitCast<Mat3d>(request.at("rotation").get<std::array<double, 9>>()) : Mat3d::identity(),
                    frame.localOrigin});
  placement["poses"] = posesToJson(namedPosesOf(model, run.folder().photoNames()));
  if (!levels) placement["levels"] = false;
  return placement;
}

// A crop that an earlier run's page has saved, as the box round it in the frame of the shown one, which may have
// changed.
std::optional<std::array<double, 6>> shownCropOf(ShownRun& run) {
  const Edits edits = readEdits(run.folder().path());
  if (!edits.crop || run.folder().report().editsDigest != digestOf(edits) || !run.inspection.reached(stage::kSparse))
    return std::nullopt;
  const auto cameras = run.folder().stored<Cameras>(stage::kSparse);
  const Box& box = cameras.region.box;
  if (!box.isBounded()) return std::nullopt;
  return bitCast<std::array<double, 6>>(
      std::array{box.low.as<double>() + cameras.origin, box.high.as<double>() + cameras.origin});
}

}  // namespace

void addEditRoutes(httplib::Server& server, FollowedFolder& folder) {
  using httplib::Request;
  using httplib::Response;
  const auto send = [](ShownRun& run, Response& response) {
    nlohmann::json edits = readEditsJson(run.folder().path());
    edits["control"] = controlPointsOf(run);
    if (const auto crop = shownCropOf(run)) edits["placement"]["crop"] = *crop;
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
