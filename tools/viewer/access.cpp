#include "tools/viewer/access.h"

#include <fmt/core.h>
#include <unistd.h>

#include <regex>

#include "gpu/base/error.h"

namespace resurface {
namespace {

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

// It takes as long for any wrong guess of the right length. A cookie would not do: it goes to every port of the host.
bool carriesSecret(const httplib::Request& request, const std::string& secret) {
  const std::string given = request.get_param_value("secret");
  if (given.size() != secret.size()) return false;
  int difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference |= given[i] ^ secret[i];
  return difference == 0;
}

}  // namespace

std::string makeSecret() {
  std::array<uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof(bits)) != 0)
    throw Error(Error::Kind::OutOfResource, "the system gives no random numbers, which the viewer's secret needs.");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

void restrictAccess(httplib::Server& server, const std::string& secret) {
  server.set_pre_routing_handler([secret](const httplib::Request& request, httplib::Response& response) {
    const auto refuse = [&](const char* reason, int status = 403) {
      response.status = status;
      response.set_content(reason, "text/plain");
      return httplib::Server::HandlerResponse::Handled;
    };
    if (!isFromOwnPage(request)) return refuse("The viewer answers only its own page, at 127.0.0.1 or localhost.");
    if (!carriesSecret(request, secret))
      return refuse("This needs the viewer's secret. Open the whole address that `resurface view` printed.");
    // The library checks only a stated length against the limit, and would unpack a body of any size.
    if (request.has_header("Transfer-Encoding") || (request.method != "GET" && !request.has_header("Content-Length")))
      return refuse("A request must state its Content-Length.", 411);
    if (request.has_header("Content-Encoding")) return refuse("A request must not be compressed.", 415);
    return httplib::Server::HandlerResponse::Unhandled;
  });
  // A refused request's body stays unread, and must not pass for the next request.
  server.set_keep_alive_max_count(1);
}

}  // namespace resurface
