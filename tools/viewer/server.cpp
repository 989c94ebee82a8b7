// `resurface view`: the command and its server.
#include <fmt/core.h>

#include "datasets/io/limits.h"
#include "gpu/base/error.h"
#include "pipeline/report/report_page.h"
#include "pipeline/store/overwrite.h"
#include "tools/cli/commands.h"
#include "tools/viewer/access.h"
#include "tools/viewer/run_routes.h"

namespace resurface {
namespace web {
const char* viewerScript();
const char* viewerStyle();
}  // namespace web
namespace {

constexpr const char* kLoopback = "127.0.0.1";

constexpr const char* kViewerPage = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>resurface</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/style?secret={0}">
<body class="viewer">
<noscript>This page needs JavaScript. `resurface run --debug` writes the same pictures as files.</noscript>
<script src="/script?secret={0}"></script>
)";

void answerFailure(const httplib::Request& /*request*/, httplib::Response& response, const std::exception_ptr& thrown) {
  const auto answer = [&](int status, const std::string& text) {
    response.status = status;
    response.set_content(text, kTextType);
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const std::out_of_range&) {
    answer(404, "this run has no such thing.");
  } catch (const Error& error) {
    answer(409, error.what());
  } catch (const std::exception& error) {
    answer(400, error.what());
  }
}

void configure(httplib::Server& server) {
  server.set_payload_max_length(limits::kRequestBytes);
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob:; frame-ancestors 'none'"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"}});
  // The library's default would let two servers share a port.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  server.set_tcp_nodelay(true);
  server.set_exception_handler(answerFailure);
}

void addPageRoutes(httplib::Server& server, const std::string& secret) {
  const auto addText = [&](const char* route, const std::string& text, const char* type) {
    server.Get(route, [=](const httplib::Request&, httplib::Response& response) { response.set_content(text, type); });
  };
  addText("/", fmt::format(kViewerPage, secret), "text/html");
  addText("/style", fmt::format("{}{}", web::sharedStyle(), web::viewerStyle()), "text/css");
  addText("/script", fmt::format("{}\n{}{}", web::libraryScript(), web::sharedScript(), web::viewerScript()),
          kScriptType);
}

void serve(const Path& path, const RunSetup& setup, int port, Console& console) {
  FollowedFolder folder(path, setup.input);
  if (!folder.latest() && setup.input.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} holds no finished run: report.json is missing. Give the folder that `resurface run` "
                            "wrote with -o, or to start from photos, `resurface view PHOTOS -o DIR`.",
                            path.string()));
  }
  const std::string secret = makeSecret();
  httplib::Server server;
  configure(server);
  restrictAccess(server, secret);
  addPageRoutes(server, secret);
  addStageRoutes(server, folder);
  addShapeRoutes(server, folder);
  addStateRoutes(server, folder);
  addMaskRoutes(server, folder);
  addEditRoutes(server, folder);
  addRunRoutes(server, folder, setup);
  addExportRoutes(server, folder);
  const int bound = port == 0 ? server.bind_to_any_port(kLoopback) : (server.bind_to_port(kLoopback, port) ? port : -1);
  if (bound < 0)
    throw Error(Error::Kind::OutOfResource,
                fmt::format("port {} is in use or not allowed. Give another with --port, or none.", port));
  console.line(
      fmt::format("Showing {} at http://{}:{}/?secret={} until Ctrl-C", path.string(), kLoopback, bound, secret));
  server.listen_after_bind();
}

}  // namespace

void addViewCommand(CLI::App& app, Console& console) {
  struct Arguments {
    Path first;
    std::optional<Path> output;
    Machine machine;
    int port = 0;
  };
  auto given = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("view", "In a browser: run, look at every stage, mask, measure and export");
  command->add_option("DIR", given->first, "The folder of a run; with -o, the photos")->required();
  command->add_option("-o,--output", given->output, "The folder for the results, which need not hold a run yet");
  command->add_option("--port", given->port, "On 127.0.0.1; by default any free one")->check(CLI::Range(0, 65535));
  given->machine.addOptionsTo(*command);
  command->callback([given, &console] {
    if (given->output) requireName(*given->output);
    if (given->output && !std::filesystem::exists(given->first)) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("{} does not exist. Give the folder that holds the photos.", given->first.string()));
    }
    const RunSetup setup{given->output ? given->first : Path(), given->machine.apply(), given->machine.threads};
    serve(given->output.value_or(given->first), setup, given->port, console);
  });
}

}  // namespace resurface
