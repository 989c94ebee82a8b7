// What the stages have stored: pictures, pairs and cameras.
#include <fmt/core.h>

#include "datasets/photos/photo_file.h"
#include "datasets/photos/picture_file.h"
#include "densify/depth/resample.h"
#include "pipeline/inspect/pictures.h"
#include "pipeline/report/preview.h"
#include "tools/viewer/routes.h"

namespace resurface {
namespace {

using httplib::Request;
using httplib::Response;
using nlohmann::json;

constexpr int kPhotoSide = 1600;

void sendPicture(Response& response, const Image<Rgb>& picture) {
  response.set_content(encodeJpeg(picture, 92), "image/jpeg");
}

// The page's camera has no distortion and a central principal point. Of a wide lens, it takes the forward view.
PinholeView idealViewOf(const Intrinsics& lens) {
  PinholeView view = lens.isWide() ? pinholeViewsOf(lens).front() : PinholeView{lens};
  view.intrinsics = idealIntrinsics(view.intrinsics);
  return view;
}

// Adds to each camera what it takes to look through it.
void sendLayout(ShownRun& run, const Request& /*request*/, Response& response) {
  const SparseModel& model = run.inspection.model();
  std::vector<PinholeView> views(model.lenses.size());
  std::ranges::transform(model.lenses, views.begin(), idealViewOf, &Lens::intrinsics);
  json layout = json::parse(layoutOf(model, run.folder().worldFrame().up));
  for (json& camera : layout["cameras"]) {
    const size_t photo = camera["photo"];
    const auto& [lens, turn] = views[model.shots[photo].lens];
    const Mat3d rotation = turn * model.camera(photo).pose.rotation;
    for (const Vec3d& axis : {rotation.x, rotation.y, rotation.z}) camera["axes"].push_back({axis.x, axis.y, axis.z});
    camera["halfSize"] = {lens.width / (2 * lens.fx), lens.height / (2 * lens.fy)};
  }
  sendJson(response, layout);
}

void sendPhoto(ShownRun& run, const Request& request, Response& response) {
  const size_t photo = photoNumber(run, request.matches[1]);
  Image<Rgb> pixels = run.inspection.photo(photo).pixels;
  if (request.has_param("ideal")) {
    const Intrinsics& lens = run.inspection.model().intrinsicsOf(photo);
    pixels = photoOfView(pixels, lens, idealViewOf(lens)).pixels;
  }
  if (!request.has_param("full")) pixels = shrunk(pixels, kPhotoSide);
  sendPicture(response, pixels);
}

void sendStagePicture(ShownRun& run, const Request& request, Response& response) {
  const std::span<const PictureKind> kinds = pictureKinds();
  const auto kind = std::ranges::find(kinds, request.matches[1].str(), &PictureKind::name);
  if (kind == kinds.end()) throw std::out_of_range(request.matches[1]);
  const auto picture = kind->draw(run.inspection, photoNumber(run, request.matches[2]));
  if (picture) return sendPicture(response, *picture);
  response.status = 204;
}

void sendPairs(ShownRun& run, const Request& /*request*/, Response& response) {
  json pairs = json::array();
  for (const ViewPair& pair : run.inspection.pairs()) {
    pairs.push_back({{"first", pair.first},
                     {"second", pair.second},
                     {"verified", pair.matches.size()},
                     {"inBand", pair.bandMatches.size()},
                     {"hasCameras", hasCameras(run.inspection, pair)}});
  }
  sendJson(response, pairs);
}

const ViewPair& pairIn(ShownRun& run, const Request& request) {
  return run.inspection.pairs().at(std::stoul(request.matches[1]));
}

Facing facingIn(const Request& request) { return request.has_param("upright") ? Facing::Upright : Facing::Stored; }

// For two photos that are no pair.
void sendSideBySide(ShownRun& run, const Request& request, Response& response) {
  ViewPair none;
  none.first = static_cast<uint32_t>(photoNumber(run, request.matches[1]));
  none.second = static_cast<uint32_t>(photoNumber(run, request.matches[2]));
  sendPicture(response, drawMatches(run.inspection, none, Facing::Upright));
}

void sendPair(ShownRun& run, const Request& request, Response& response) {
  const auto [verified, inBand, rejected] = judgeMatches(run.inspection, pairIn(run, request));
  response.set_header("X-Matches", fmt::format("[{},{},{}]", verified.size(), inBand.size(), rejected.size()));
  sendPicture(response, drawMatches(run.inspection, pairIn(run, request), facingIn(request)));
}

void sendEpipolarLine(ShownRun& run, const Request& request, Response& response) {
  const Vec2d clicked{std::stod(request.matches[2]), std::stod(request.matches[3])};
  json points = json::array();
  for (const Vec2d& at : epipolarLineOf(run.inspection, pairIn(run, request), clicked, facingIn(request)))
    points.push_back({at.x, at.y});
  sendJson(response, points);
}

}  // namespace

void addStageRoutes(httplib::Server& server, FollowedFolder& folder) {
  const auto get = [&](const char* route, RunHandler send) { server.Get(route, withRun(folder, std::move(send))); };
  get("/api/report",
      [](ShownRun& run, const Request&, Response& response) { response.set_content(run.reportJson, kJsonType); });
  get("/api/layout", sendLayout);
  get(R"(/api/photo/(\d+))", sendPhoto);
  get(R"(/api/picture/(\w+)/(\d+))", sendStagePicture);
  get("/api/pairs", sendPairs);
  get(R"(/api/photos/(\d+)/(\d+))", sendSideBySide);
  get(R"(/api/pair/(\d+))", sendPair);
  get(R"(/api/pair/(\d+)/line/(\d+)/(\d+))", sendEpipolarLine);
}

}  // namespace resurface
