#include "tools/viewer/run_routes.h"

#include <fmt/core.h>

#include "pipeline/api/run_options.h"
#include "pipeline/base/shell.h"
#include "pipeline/store/output_folder.h"
#include "tools/viewer/background_run.h"

namespace resurface {
namespace {

Path inputFor(FollowedFolder& folder, const RunSetup& setup) {
  if (!setup.input.empty()) return setup.input;
  const std::shared_ptr<ShownRun> run = folder.latest();
  return run ? run->input() : Path();
}

bool isGone(const Path& input) {
  std::error_code unreadable;
  return !input.empty() && !std::filesystem::exists(input, unreadable);
}

// Empty if a run can start.
std::string obstacleTo(const Path& input, const Path& output) {
  // A group's report names the whole input, which would all be reconstructed into the group's folder.
  const Path above = std::filesystem::weakly_canonical(absolute(output)).parent_path();
  if (above.filename() == "groups" && isRunFolder(above.parent_path()))
    return fmt::format("This group is made with the run in {}. View that to run again.", above.parent_path().string());
  if (!input.empty() && !isGone(input)) return "";
  return fmt::format("{} Start the viewer with their place for PHOTOS: resurface view PHOTOS -o {}",
                     input.empty() ? "This run's report does not say where its photos are."
                                   : fmt::format("The photos are no longer in {}.", input.string()),
                     quotedForShell(absolute(output).string()));
}

// The shown run's options. Of a request, only a quality and what the subject is are taken.
RunOptions optionsFor(FollowedFolder& folder, const RunSetup& setup, const nlohmann::json& request) {
  static const std::map<std::string, std::optional<Quality>> kQualities{
      {"", std::nullopt}, {"preview", Quality::Preview}, {"normal", Quality::Normal}, {"high", Quality::High}};
  const auto quality = kQualities.find(request.value("quality", ""));
  if (quality == kQualities.end()) throw std::invalid_argument("the quality must be preview, normal or high.");
  const std::shared_ptr<ShownRun> run = folder.latest();
  RunOptions options{.configFile = run ? run->optionsFile : Path(), .quality = quality->second, .device = setup.device};
  const std::string subject = request.value("subject", "");
  if (subject.empty()) return options;
  // Naming the same subject again would undo what --set has changed of it.
  if (!run || subject != run->config.align.subject) options.subject = subjectNamed(subject);
  if (subject == "scene" || options.subject == Subject::Masked) options.settings = {"fuse.outlines=false"};
  return options;
}

}  // namespace

void addRunRoutes(httplib::Server& server, FollowedFolder& folder, const RunSetup& setup) {
  const auto background = std::make_shared<BackgroundRun>();
  const auto sendStatus = [=, &folder](const httplib::Request& /*request*/, httplib::Response& response) {
    const BackgroundRun::Status status = background->status();
    const Path input = inputFor(folder, setup);
    sendJson(response, {{"input", input.string()},
                        {"output", folder.path().string()},
                        {"obstacle", obstacleTo(input, folder.path())},
                        {"lacksPhotos", isGone(input)},
                        {"state", status.state},
                        {"stage", status.stage},
                        {"share", status.share},
                        {"lines", status.lines},
                        {"error", status.error}});
  };
  server.Get("/api/run", sendStatus);
  server.Post("/api/run", [=, &folder](const httplib::Request& request, httplib::Response& response) {
    const Path input = inputFor(folder, setup);
    if (const std::string obstacle = obstacleTo(input, folder.path()); !obstacle.empty())
      throw Error(Error::Kind::BadInput, obstacle);
    background->start(input, folder.path(), optionsFor(folder, setup, parseJson(request.body)), setup.threads);
    sendStatus(request, response);
  });
  server.Post("/api/run/cancel", [=](const httplib::Request& request, httplib::Response& response) {
    background->cancel();
    sendStatus(request, response);
  });
}

}  // namespace resurface
