#include "tools/viewer/routes.h"

#include <nlohmann/json.hpp>

#include "datasets/photos/mask_file.h"
#include "datasets/photos/photo_file.h"
#include "datasets/photos/picture_file.h"
#include "pipeline/inspect/mask_editor.h"
#include "pipeline/inspect/pictures.h"
#include "pipeline/report/preview.h"

namespace resurface {
namespace {

using httplib::Request;
using httplib::Response;
using nlohmann::json;

constexpr size_t kMostPointsShown = 1500000;
constexpr const char* kBytesType = "application/octet-stream";

// These throw std::out_of_range, which the server answers with 404.
size_t photoNumber(Inspection& run, const std::string& text) {
  return &run.run().report().photos.at(std::stoul(text)) - run.run().report().photos.data();
}

template <class Kind>
const Kind& kindNamed(std::span<const Kind> kinds, const std::string& name) {
  const auto found = std::ranges::find(kinds, name, &Kind::name);
  if (found == kinds.end()) throw std::out_of_range(name);
  return *found;
}

void sendJson(Response& response, const json& value) { response.set_content(value.dump(), kJsonType); }
void sendPicture(Response& response, const Image<Rgb>& picture) {
  response.set_content(encodeJpeg(picture, 92), "image/jpeg");
}

// The vertex count, the vertices as 16 bytes each, and the faces.
std::string packMesh(const Mesh& mesh) {
  std::string bytes;
  appendPacked(bytes, static_cast<uint32_t>(mesh.vertices.size()));
  bytes += bytesOf(std::span(mesh.vertices.data(), mesh.vertices.size()));
  return bytes += bytesOf(std::span(mesh.faces.data(), mesh.faces.size()));
}

json stateOf(Inspection& run) {
  const RunFolder& folder = run.run();
  json masked = json::array();
  for (const DatasetPhoto& photo : folder.report().photos)
    masked.push_back(std::filesystem::exists(savedMaskPath(folder.path(), photo.name)));
  return {{"scale", folder.scale()}, {"masked", masked}};
}

Marks marksOf(const json& given) {
  Marks marks;
  if (!given.at("box").is_null()) marks.box = given["box"].get<std::array<float, 4>>();
  for (const json& stroke : given.at("strokes")) {
    marks.strokes.push_back({stroke.at("keeps"), stroke.at("radius"), {}});
    for (const json& point : stroke.at("points")) marks.strokes.back().points.push_back({point.at(0), point.at(1)});
  }
  return marks;
}

// The one photo whose mask is being drawn.
class MaskDesk {
 public:
  explicit MaskDesk(Inspection& run) : run_(run) {}

  template <class Use>
  auto with(size_t photo, const Use& use) {
    const std::scoped_lock lock(mutex_);
    if (!editor_ || photo != photo_) editor_ = std::make_unique<MaskEditor>(run_.photo(photo).pixels);
    photo_ = photo;
    return use(*editor_);
  }

  // Nothing if no mask is drawn, or if a later stroke overtook this one.
  std::optional<std::string> fullSizePng(size_t photo) {
    const auto mask = with(photo, [](MaskEditor& editor) { return editor.fullSize(); });
    try {
      return encodePng(mask.get());
    } catch (const std::future_error&) {
      return std::nullopt;
    }
  }

 private:
  Inspection& run_;
  std::mutex mutex_;
  size_t photo_ = 0;
  std::unique_ptr<MaskEditor> editor_;
};

}  // namespace

void addStageRoutes(httplib::Server& server, Inspection& run, const std::string& reportJson) {
  server.Get("/api/report", [=](const Request&, Response& response) { response.set_content(reportJson, kJsonType); });
  server.Get("/api/layout", [&](const Request&, Response& response) {
    response.set_content(layoutOf(run.model(), run.run().worldFrame().up), kJsonType);
  });
  server.Get(R"(/api/photo/(\d+))", [&](const Request& request, Response& response) {
    sendPicture(response, shrunk(run.photo(photoNumber(run, request.matches[1])).pixels, 1600));
  });
  server.Get(R"(/api/picture/(\w+)/(\d+))", [&](const Request& request, Response& response) {
    const auto picture = kindNamed(pictureKinds(), request.matches[1]).draw(run, photoNumber(run, request.matches[2]));
    if (picture) return sendPicture(response, *picture);
    response.status = 204;
  });
  server.Get("/api/pairs", [&](const Request&, Response& response) {
    json pairs = json::array();
    for (const ViewPair& pair : run.pairs())
      pairs.push_back({{"first", pair.first},
                       {"second", pair.second},
                       {"verified", pair.matches.size()},
                       {"inBand", pair.bandMatches.size()}});
    sendJson(response, pairs);
  });
  server.Get(R"(/api/pair/(\d+))", [&](const Request& request, Response& response) {
    sendPicture(response, drawMatches(run, run.pairs().at(std::stoul(request.matches[1]))));
  });
  server.Get(R"(/api/pair/(\d+)/line/(\d+)/(\d+))", [&](const Request& request, Response& response) {
    const Vec2d clicked{std::stod(request.matches[2]), std::stod(request.matches[3])};
    json points = json::array();
    for (const Vec2d& at : epipolarLineOf(run, run.pairs().at(std::stoul(request.matches[1])), clicked))
      points.push_back({at.x, at.y});
    sendJson(response, points);
  });
  server.Get(R"(/api/cloud/([\w-]+))", [&](const Request& request, Response& response) {
    const size_t most = request.has_param("few") ? kMostPointsShown / 6 : kMostPointsShown;
    response.set_content(packSample(kindNamed(cloudKinds(), request.matches[1]).make(run), most), kBytesType);
  });
  server.Get("/api/mesh/(before|after)", [&](const Request& request, Response& response) {
    response.set_content(packMesh(request.matches[1] == "before" ? run.meshBeforeCut() : run.mesh()), kBytesType);
  });
  server.Get("/api/model", [&](const Request&, Response& response) {
    response.set_content(run.run().stored<std::string>(stage::kTexture), "model/gltf-binary");
  });
}

void addEditRoutes(httplib::Server& server, Inspection& run) {
  const auto desk = std::make_shared<MaskDesk>(run);
  const auto pathOf = [&](const Request& request) {
    return savedMaskPath(run.run().path(), run.run().report().photos.at(std::stoul(request.matches[1])).name);
  };
  server.Get("/api/state", [&](const Request&, Response& response) { sendJson(response, stateOf(run)); });
  server.Post("/api/scale", [&](const Request& request, Response& response) {
    const double factor = json::parse(request.body).at("factor");
    if (!(factor > 1e-12 && factor < 1e12)) throw std::invalid_argument("the distance must be above 0.");
    run.run().saveScale(factor);
    sendJson(response, stateOf(run));
  });
  server.Get(R"(/api/mask/(\d+))", [&, desk, pathOf](const Request& request, Response& response) {
    desk->with(photoNumber(run, request.matches[1]), [](MaskEditor&) {});  // ready for the first stroke
    response.status = std::filesystem::exists(pathOf(request)) ? 200 : 204;
    if (response.status == 200) response.set_content(readFile(pathOf(request)), "image/png");
  });
  server.Post(R"(/api/mask/(\d+)/cut)", [&, desk](const Request& request, Response& response) {
    const Marks marks = marksOf(json::parse(request.body));
    response.set_content(desk->with(photoNumber(run, request.matches[1]),
                                    [&](MaskEditor& editor) { return encodePng(editor.update(marks)); }),
                         "image/png");
  });
  server.Get(R"(/api/mask/(\d+)/full)", [&, desk](const Request& request, Response& response) {
    const std::optional<std::string> png = desk->fullSizePng(photoNumber(run, request.matches[1]));
    if (png) return response.set_content(*png, "image/png");
    response.status = 204;
  });
  server.Post(R"(/api/mask/(\d+)/save)", [&, desk, pathOf](const Request& request, Response& response) {
    const std::optional<std::string> png = desk->fullSizePng(photoNumber(run, request.matches[1]));
    if (!png) throw std::invalid_argument("there is no finished cut to save. Draw a box or a stroke, and save again.");
    writeFile(pathOf(request), *png);
    sendJson(response, stateOf(run));
  });
  server.Post(R"(/api/mask/(\d+)/remove)", [&, pathOf](const Request& request, Response& response) {
    std::filesystem::remove(pathOf(request));
    sendJson(response, stateOf(run));
  });
}

}  // namespace resurface
