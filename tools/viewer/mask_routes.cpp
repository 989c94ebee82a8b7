// Showing, cutting, saving and removing masks. The page sends all its marks each time, so that its answer depends on
// neither an earlier request nor another tab.
#include <fmt/core.h>

#include "datasets/io/file_digest.h"
#include "datasets/io/limits.h"
#include "datasets/photos/mask_file.h"
#include "datasets/photos/photo_file.h"
#include "gpu/base/error.h"
#include "pipeline/inspect/mask_editor.h"
#include "tools/viewer/present_mask.h"
#include "tools/viewer/routes.h"

namespace resurface {
namespace {

Marks marksOf(const nlohmann::json& given) {
  Marks marks;
  if (!given.at("box").is_null()) marks.box = given["box"].get<std::array<float, 4>>();
  size_t points = 0;
  for (const auto& stroke : given.at("strokes")) {
    if ((points += 1 + stroke.at("points").size()) > limits::kStrokePoints)
      throw std::invalid_argument("the strokes pass the limit on their points. Save the mask, and go on from that.");
    marks.strokes.push_back({stroke.at("keeps"), stroke.at("radius"), {}});
    for (const auto& point : stroke.at("points")) marks.strokes.back().points.push_back({point.at(0), point.at(1)});
  }
  return marks;
}

// By this the page says which mask it touches up. Empty for none.
std::string tagOf(const std::optional<PresentMask>& mask) {
  return mask ? fmt::format("{:016x}", digestOfFile(mask->file)) : "";
}

Image<uint8_t> pixelsOf(const PresentMask& mask, ShownRun& run, size_t photo) {
  const PhotoSet& set = run.inspection.photoSet();
  const Intrinsics& lens = set.start.intrinsicsOf(photo);
  return readMask(mask.file, lens.width, lens.height, set.ups.at(photo));
}

// The editor of one photo. Hold the mutex to use it.
struct OpenMask {
  std::mutex mutex;
  MaskEditor editor;
  std::string startTag{};

  explicit OpenMask(Image<Rgb> photo) : editor(std::move(photo)) {}

  const Image<uint8_t>& cut(ShownRun& run, size_t photo, const nlohmann::json& drawing) {
    const Marks marks = marksOf(drawing);
    const std::string wanted = marks.box ? "" : drawing.value("start", "");
    const std::optional<PresentMask> present = wanted.empty() ? std::nullopt : presentMaskOf(run, photo);
    if (tagOf(present) != wanted)
      throw Error(Error::Kind::BadInput, "the mask under these strokes was changed elsewhere. Look at it again.");
    if (wanted != startTag) editor.startFrom(present ? pixelsOf(*present, run, photo) : Image<uint8_t>{});
    startTag = wanted;
    return editor.update(marks);
  }
};

// Keeps the latest photo open, since that makes the next stroke quick.
class MaskDesk {
 public:
  std::shared_ptr<OpenMask> open(ShownRun& run, size_t photo) {
    const std::scoped_lock lock(mutex_);
    const std::pair key{run.id, photo};
    if (!open_ || key != key_) open_ = std::make_shared<OpenMask>(run.inspection.photo(photo).pixels);
    key_ = key;
    return open_;
  }

 private:
  std::mutex mutex_;
  std::pair<std::string, size_t> key_;
  std::shared_ptr<OpenMask> open_;
};

struct MaskRequest {
  ShownRun& run;
  size_t photo;
  MaskDesk& desk;
  const httplib::Request& http;

  template <class Use>
  auto withEditor(const Use& use) const {
    const std::shared_ptr<OpenMask> open = desk.open(run, photo);
    const std::scoped_lock lock(open->mutex);
    return use(*open);
  }

  [[nodiscard]] Path savedPath() const {
    return savedMaskPath(run.folder().path(), run.folder().report().photos[photo].name);
  }
};

// Whichever mask holds for the photo.
void showMask(const MaskRequest& request, httplib::Response& response) {
  request.desk.open(request.run, request.photo);  // ready for the first stroke
  const std::optional<PresentMask> mask = presentMaskOf(request.run, request.photo);
  response.status = mask ? 200 : 204;
  if (!mask) return;
  response.set_header("X-Mask-Source", mask->source);
  response.set_header("X-Mask-Tag", tagOf(mask));
  response.set_content(encodePng(pixelsOf(*mask, request.run, request.photo)), "image/png");
}

// Gives 204 if nothing is drawn, or if later marks or another photo overtook these. The wait must not keep the editor
// alive, or the cuts of photos that the user has left would pile up.
void sendWhenCut(const std::shared_future<Image<uint8_t>>& mask, httplib::Response& response) try {
  response.set_content(encodePng(mask.get()), "image/png");
} catch (const std::future_error&) {
  response.status = 204;
} catch (const Error& error) {
  if (error.kind() != Error::Kind::Cancelled) throw;
  response.status = 204;
}

void cutMask(const MaskRequest& request, httplib::Response& response) {
  const bool wantsFullSize = request.http.has_param("full");
  const auto fullSize = request.withEditor([&](OpenMask& open) {
    const Image<uint8_t>& mask = open.cut(request.run, request.photo, parseJson(request.http.body));
    if (!wantsFullSize) response.set_content(encodePng(mask), "image/png");
    return open.editor.fullSize();
  });
  if (wantsFullSize) sendWhenCut(fullSize, response);
}

void saveMask(const MaskRequest& request, httplib::Response& response) {
  const nlohmann::json drawing = parseJson(request.http.body);
  request.withEditor([&](OpenMask& open) {
    open.cut(request.run, request.photo, drawing);
    writeFile(request.savedPath(), encodePng(open.editor.fullSizeNow()));
  });
  sendJson(response, editsOf(request.run));
}

void removeMask(const MaskRequest& request, httplib::Response& response) {
  std::filesystem::remove(request.savedPath());
  sendJson(response, editsOf(request.run));
}

}  // namespace

void addMaskRoutes(httplib::Server& server, FollowedFolder& folder) {
  const auto route = [&folder, desk = std::make_shared<MaskDesk>()](auto* answer) {
    return withRun(folder, [=](ShownRun& run, const httplib::Request& request, httplib::Response& response) {
      answer({run, photoNumber(run, request.matches[1]), *desk, request}, response);
    });
  };
  server.Get(R"(/api/mask/(\d+))", route(showMask));
  server.Post(R"(/api/mask/(\d+)/cut)", route(cutMask));
  server.Post(R"(/api/mask/(\d+)/save)", route(saveMask));
  server.Post(R"(/api/mask/(\d+)/remove)", route(removeMask));
}

}  // namespace resurface
