// The state of the folder, which the page polls, and the scale.
#include <fmt/core.h>

#include "datasets/io/limits.h"
#include "datasets/photos/mask_file.h"
#include "gpu/base/error.h"
#include "pipeline/inspect/shown_photo.h"
#include "tools/viewer/routes.h"

namespace resurface {
namespace {

// Whether a scale holds takes a digest of all the cameras, which is too slow to repeat at every poll.
class ScaleMemo {
 public:
  nlohmann::json of(const ShownRun& run) try {
    const RunFolder& folder = run.folder();
    const Path file = folder.path() / "scale.json";
    if (!std::filesystem::exists(file) || !folder.has("sparse/images.txt")) return {{"status", "none"}, {"factor", 1}};
    const std::scoped_lock lock(mutex_);
    if (std::string key = run.id + readFile(file, limits::kListBytes); key != key_) {
      scale_ = folder.scale();
      key_ = std::move(key);
    }
    if (scale_.status == ExportScale::Status::Overruled)
      return {{"status", "overruled"}, {"factor", 1}, {"problem", "Here " + warningOf(scale_, folder.worldFrame())}};
    return {{"status", scale_.status == ExportScale::Status::Set ? "set" : "dropped"}, {"factor", scale_.factor}};
  } catch (const Error& error) {
    return {{"status", "damaged"}, {"factor", 1}, {"problem", error.what()}};
  }

 private:
  std::mutex mutex_;
  std::string key_;
  ExportScale scale_;
};

// Finding what is pending takes a digest of every mask, so it is done again only when a saved file has changed.
class PendingMemo {
 public:
  nlohmann::json of(const ShownRun& run) try {
    const Path& folder = run.folder().path();
    std::string key = run.id + stampOf(editsFileOf(folder));
    for (const DatasetPhoto& photo : run.folder().report().photos) key += stampOf(savedMaskPath(folder, photo.name));
    const std::scoped_lock lock(mutex_);
    if (key != key_) pending_ = run.folder().pendingChanges();
    key_ = std::move(key);
    return {{"edits", pending_.edits}, {"masks", pending_.masks}};
  } catch (const Error&) {
    return {{"edits", {"edits"}}, {"masks", nlohmann::json::array()}};  // the steps that read them give the reason
  }

 private:
  static std::string stampOf(const Path& file) {
    std::error_code absent;
    return fmt::format(" {} {}", file_size(file, absent), last_write_time(file, absent).time_since_epoch().count());
  }

  std::mutex mutex_;
  std::string key_;
  PendingChanges pending_;
};

// What the next run keeps, unless the user says otherwise. A first mask is mostly drawn round a subject.
std::string subjectFor(const ShownRun& run) {
  if (run.config.align.subject == "object") return "object";
  bool hadMask = false;
  bool hasMask = false;
  for (const DatasetPhoto& photo : run.folder().report().photos) {
    hadMask = hadMask || !photo.mask.empty();
    hasMask = hasMask || exists(savedMaskPath(run.folder().path(), photo.name)) || exists(photo.mask);
  }
  return hasMask && (run.config.align.subject == "masked" || run.config.fuse.outlines || !hadMask) ? "masked" : "scene";
}

std::vector<int> quarterTurnsIn(ShownRun& run) try {
  std::vector<int> turns(run.folder().report().photos.size());
  for (size_t photo = 0; photo < turns.size(); ++photo) turns[photo] = quarterTurnsOf(run.inspection, photo);
  return turns;
} catch (const Error&) {
  return {};  // the summary needs no stage, and each picture gives the reason
}

}  // namespace

void addStateRoutes(httplib::Server& server, FollowedFolder& folder) {
  using httplib::Request;
  using httplib::Response;
  const auto scale = std::make_shared<ScaleMemo>();
  const auto pending = std::make_shared<PendingMemo>();
  server.Get("/api/state", [=, &folder](const Request&, Response& response) {
    const std::shared_ptr<ShownRun> run = folder.latest();
    if (!run) return sendJson(response, nullptr);
    sendJson(response, {{"run", run->id},
                        {"scale", scale->of(*run)},
                        {"masked", savedMasksOf(*run)},
                        {"pending", pending->of(*run)},
                        {"subject", subjectFor(*run)},
                        {"quarterTurns", quarterTurnsIn(*run)}});
  });
  server.Post("/api/scale", withRun(folder, [](ShownRun& run, const Request& request, Response& response) {
                const nlohmann::json factor = parseJson(request.body).at("factor");
                if (factor.is_null()) {
                  run.folder().clearScale();
                } else if (factor.get<double>() > 1e-12 && factor.get<double>() < 1e12) {
                  run.folder().saveScale(factor);
                } else {
                  throw std::invalid_argument("the distance must be above 0.");
                }
                sendJson(response, editsOf(run));
              }));
}

}  // namespace resurface
