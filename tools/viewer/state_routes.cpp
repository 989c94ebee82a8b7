// The state of the folder, which the page polls, and the scale.
#include "datasets/io/limits.h"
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
  server.Get("/api/state", [&folder, scale = std::make_shared<ScaleMemo>()](const Request&, Response& response) {
    const std::shared_ptr<ShownRun> run = folder.latest();
    if (!run) return sendJson(response, nullptr);
    sendJson(response, {{"run", run->id},
                        {"scale", scale->of(*run)},
                        {"masked", savedMasksOf(*run)},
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
