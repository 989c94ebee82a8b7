// Whom the viewer answers.
#pragma once

#include <httplib.h>

namespace resurface {

// 128 random bits, in hexadecimal.
std::string makeSecret();

// Refuses other sites' pages. Routes that start work need the secret; the other routes of /api/ need either it, or a
// connection from the server's own user.
void restrictAccess(httplib::Server& server, const std::string& secret);

}  // namespace resurface
