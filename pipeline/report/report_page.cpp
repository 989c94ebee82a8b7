#include "pipeline/report/report_page.h"

#include <fmt/core.h>
#include <resolv.h>

namespace resurface {
namespace web {
const char* reportScript();
}
namespace {

// JSON has "<" only within strings, where its escape cannot end the script element.
std::string inert(std::string_view json) {
  std::string text;
  for (const char letter : json) text += letter == '<' ? "\\u003c" : std::string(1, letter);
  return text;
}

std::string base64Of(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(b64_ntop(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), text.data(), text.size()));
  return text;
}

}  // namespace

std::string reportPage(const std::string& reportJson, const Preview& preview) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>resurface report</title>
<link rel="icon" href="data:,">
<style>{}</style>
<body class="report">
<noscript>This page needs JavaScript. report.json holds the same figures.</noscript>
<script id="report" type="application/json">{}</script>
<script id="layout" type="application/json">{}</script>
<script id="points" type="text/plain">{}</script>
<script>{}</script>
<script>{}{}</script>
)",
                     web::sharedStyle(), inert(reportJson), preview.layout, base64Of(preview.points),
                     web::libraryScript(), web::sharedScript(), web::reportScript());
}

}  // namespace resurface
