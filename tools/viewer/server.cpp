// `resurface view`: the server, and whom it answers.
#include <fmt/core.h>

#include <regex>

#include "gpu/base/error.h"
#include "pipeline/report/report_page.h"
#include "tools/cli/commands.h"
#include "tools/viewer/routes.h"

namespace resurface {
namespace web {
const char* viewerScript();
}
namespace {

constexpr const char* kLoopback = "127.0.0.1";

constexpr const char* kViewerPage = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>resurface</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/style">
<body class="viewer">
<noscript>This page needs JavaScript. `resurface run --debug` writes the same pictures as files.</noscript>
<script src="/script"></script>
)";

// A name that another site has pointed at 127.0.0.1 shows in Host, and another site's page in the other two.
// Any port will do, since a tunnel may change it.
bool isFromOwnPage(const httplib::Request& request) {
  static const std::regex kOwnHost(R"((127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?)");
  const std::string host = request.get_header_value("Host");
  const std::string site = request.get_header_value("Sec-Fetch-Site");
  if (host.size() > 32 || !std::regex_match(host, kOwnHost)) return false;
  if (request.path != "/" && (site == "cross-site" || site == "same-site")) return false;
  if (request.method == "GET" && !request.has_header("Origin")) return true;
  return request.get_header_value("Origin") == "http://" + host;
}

void answerFailure(const httplib::Request& /*request*/, httplib::Response& response, const std::exception_ptr& thrown) {
  const auto answer = [&](int status, const std::string& text) {
    response.status = status;
    response.set_content(text, "text/plain; charset=utf-8");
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

void guard(httplib::Server& server) {
  server.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    if (isFromOwnPage(request)) return httplib::Server::HandlerResponse::Unhandled;
    response.status = 403;
    response.set_content("The viewer answers only its own page, at 127.0.0.1 or localhost.", "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
  // A refused request's body stays unread, and must not pass for the next request.
  server.set_keep_alive_max_count(1);
  server.set_payload_max_length(size_t{8} << 20);
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob:; frame-ancestors 'none'"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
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

void serve(const Path& folder, int port, Console& console) {
  // After a failure, the stored stages are that run's.
  const bool hasFailed = std::filesystem::exists(folder / "report-failed.json");
  const Path report = folder / (hasFailed ? "report-failed.json" : "report.json");
  RunFolder shown = hasFailed ? RunFolder(folder, readReport(report)) : RunFolder(folder);
  Config config;
  const Path options = folder / (hasFailed ? "options-failed.toml" : "options.toml");
  if (std::filesystem::exists(options)) config.load(options);
  Inspection run(std::move(shown), config);

  httplib::Server server;
  guard(server);
  const auto addText = [&](const char* route, const std::string& text, const char* type) {
    server.Get(route, [=](const httplib::Request&, httplib::Response& response) { response.set_content(text, type); });
  };
  addText("/", kViewerPage, "text/html");
  addText("/style", web::sharedStyle(), "text/css");
  addText("/script", fmt::format("{}\n{}{}", web::libraryScript(), web::sharedScript(), web::viewerScript()),
          kScriptType);
  addStageRoutes(server, run, readFile(report));
  addEditRoutes(server, run);
  const int bound = port == 0 ? server.bind_to_any_port(kLoopback) : (server.bind_to_port(kLoopback, port) ? port : -1);
  if (bound < 0)
    throw Error(Error::Kind::OutOfResource,
                fmt::format("port {} is in use or not allowed. Give another with --port, or none.", port));
  console.line(fmt::format("Showing {} at http://{}:{}/ until Ctrl-C", folder.string(), kLoopback, bound));
  server.listen_after_bind();
}

}  // namespace

void addViewCommand(CLI::App& app, Console& console) {
  struct Arguments {
    Path folder;
    int port = 0;
  };
  auto given = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("view", "Look at every stage of a run in a browser, measure, and draw masks");
  command->add_option("DIR", given->folder, "The folder of a run")->required();
  command->add_option("--port", given->port, "On 127.0.0.1; by default any free one")->check(CLI::Range(0, 65535));
  command->callback([given, &console] { serve(given->folder, given->port, console); });
}

}  // namespace resurface
