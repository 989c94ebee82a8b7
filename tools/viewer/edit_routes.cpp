// Marks, scale bars, left-out photos and the model's placement, which later runs take up.
#include "geometry/frame/control_fit.h"
#include "gpu/base/error.h"
#include "pipeline/frame/scale_bar.h"
#include "pipeline/inspect/mark_predictions.h"
#include "pipeline/project/find_control.h"
#include "pipeline/project/photos_by_name.h"
#include "tools/viewer/routes.h"

namespace resurface {
namespace {

ControlFile controlOf(const ShownRun& run) try {
  return findControl(run.input(), run.config.project);
} catch (const Error&) {
  return {};  // the run's own report names the fault
}

// With the marks of the control file too, where the user has made none.
Edits withListedMarks(const ShownRun& run, const ControlFile& control) {
  Edits edits = readEdits(run.folder().path());
  const std::vector<std::string> names = run.folder().photoNames();
  const PhotosByName photos(names);
  const StageReport* sparse = run.folder().report().stage(stage::kSparse);
  const double factor = sparse == nullptr ? 1 : sparse->notes.find("marks_resized_by").value_or(1);
  for (const ControlPoint& point : control.points) {
    for (const ControlMark& mark : point.marks) {
      if (const std::optional<uint32_t> photo = photos.find(mark.photo))
        edits.marks[point.name].try_emplace(names[*photo], resizedPixel(mark.pixel.as<float>(), factor).as<double>());
    }
  }
  return edits;
}

// By point and by photo, where the cameras expect it.
nlohmann::json predictedMarksOf(ShownRun& run) {
  nlohmann::json points = nlohmann::json::object();
  if (!run.inspection.reached(stage::kSparse)) return points;
  const std::vector<std::string>& names = run.inspection.photoSet().names;
  const Edits edits = withListedMarks(run, controlOf(run));
  for (const auto& [point, marks] : edits.marks) {
    for (const auto& [photo, pixel] : predictMarks(run.inspection.model(), marksOf(edits, point, names)))
      points[point][names[photo]] = {pixel.x, pixel.y};
  }
  return points;
}

// The page gives a rotation of the shown model. What is stored is where that takes its cameras, since a later run
// starts from a frame of its own.
nlohmann::json placementOf(ShownRun& run, const nlohmann::json& request) {
  const WorldFrame frame = run.folder().worldFrame();
  nlohmann::json placement;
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

// The reverse: what was stored, perhaps for another run, as a rotation of the shown model and a crop in its unit.
nlohmann::json shownPlacementOf(ShownRun& run) {
  const Edits edits = readEdits(run.folder().path());
  if (!run.inspection.reached(stage::kSparse) || (edits.poses.empty() && !edits.crop)) return nullptr;
  const std::optional<Similarity> toStored =
      edits.poses.empty() ? Similarity{.shift = run.folder().worldFrame().localOrigin}
                          : fitToNamedPoses(run.inspection.model(), run.folder().photoNames(), edits.poses);
  if (!toStored) return nullptr;
  nlohmann::json placement{{"rotation", bitCast<std::array<double, 9>>(toStored->rotation)}};
  if (std::optional<std::array<Vec3d, 2>> corners = edits.crop) {
    for (Vec3d& corner : *corners) corner = (corner - toStored->shift) / toStored->scale;
    placement["crop"] = bitCast<std::array<double, 6>>(*corners);
  }
  return placement;
}

}  // namespace

void addEditRoutes(httplib::Server& server, FollowedFolder& folder) {
  using httplib::Request;
  using httplib::Response;
  const auto send = [](ShownRun& run, Response& response) {
    nlohmann::json edits = readEditsJson(run.folder().path());
    const ControlFile control = controlOf(run);
    edits["control"] = nlohmann::json::array();
    for (const ControlPoint& point : control.points) edits["control"].push_back(point.name);
    const Edits all = withListedMarks(run, control);
    for (const auto& [point, marks] : all.marks) {
      for (const auto& [photo, pixel] : marks) edits["marks"][point][photo] = {pixel.x, pixel.y};
    }
    edits["placement"] = shownPlacementOf(run);
    sendJson(response, edits);
  };
  const auto writing = std::make_shared<std::mutex>();
  server.Get("/api/edits",
             withRun(folder, [=](ShownRun& run, const Request&, Response& response) { send(run, response); }));
  server.Get("/api/edits/predicted", withRun(folder, [](ShownRun& run, const Request&, Response& response) {
               sendJson(response, predictedMarksOf(run));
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
