#include "datasets/vectors/plan_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "geometry/round_number.h"

namespace resurface {

// Release 12, which needs no tables or handles. Each value follows its group code.
void writePlanAsDxf(const Path& path, const Plan& plan) {
  const std::map<std::string_view, int> unitCodes{{"in", 1}, {"mm", 4}, {"cm", 5}, {"m", 6}};
  std::string text;
  const auto add = [&](int code, const auto& value) { text += fmt::format("{:3}\n{}\n", code, value); };
  const auto addEntity = [&](std::string_view kind) {
    add(0, kind);
    add(8, "SECTION");
  };
  const auto addPoint = [&](const Vec2d& point) {
    add(10, fmt::format("{:.12g}", point.x));
    add(20, fmt::format("{:.12g}", point.y));
    add(30, 0);
  };
  add(0, "SECTION");
  add(2, "HEADER");
  add(9, "$ACADVER");
  add(1, "AC1009");
  add(9, "$INSUNITS");
  add(70, plan.unit ? unitCodes.at(plan.unit->symbol) : 0);
  add(0, "ENDSEC");
  add(0, "SECTION");
  add(2, "ENTITIES");
  for (const std::vector<Vec2d>& line : plan.lines) {
    const bool isClosed = norm(line.back() - line.front()) == 0;
    addEntity("POLYLINE");
    add(66, 1);  // vertices follow
    addPoint({0, 0});
    add(70, isClosed ? 1 : 0);
    for (const Vec2d& point : std::span(line).first(line.size() - (isClosed ? 1 : 0))) {
      addEntity("VERTEX");
      addPoint(point);
    }
    addEntity("SEQEND");
  }
  add(0, "ENDSEC");
  add(0, "EOF");
  writeFile(path, text);
}

double writePlanAsSvg(const Path& path, const Plan& plan) {
  // In millimetres on the paper.
  constexpr Vec2d kLargest{380, 260};
  constexpr double kMargin = 15;
  constexpr double kShortestBar = 20;
  Vec2d low = plan.lines[0][0];
  Vec2d high = low;
  std::string lines;
  for (const std::vector<Vec2d>& line : plan.lines) {
    std::string points;
    for (const Vec2d& point : line) {
      low = {lesser(low.x, point.x), lesser(low.y, point.y)};
      high = {greater(high.x, point.x), greater(high.y, point.y)};
      points += fmt::format("{}{:.10g},{:.10g}", points.empty() ? "" : " ", point.x, point.y);
    }
    lines += fmt::format("<polyline points=\"{}\"/>\n", points);
  }
  const double unitMillimetres = 1000 / plan.unit.value_or(kMetre).perMetre;
  const Vec2d size = (high - low) * unitMillimetres;
  const double reduction =
      roundNumberFrom(std::max({1.0, greater(size.x, size.y) / kLargest.x, lesser(size.x, size.y) / kLargest.y}));
  const double onPaper = unitMillimetres / reduction;
  const double bar = roundNumberFrom(kShortestBar / onPaper);
  const Vec2d sheet{std::ceil(greater(size.x / reduction, 4 * kShortestBar) + 2 * kMargin),
                    std::ceil(size.y / reduction + 2 * kMargin)};
  const std::string label = plan.unit ? fmt::format("{:g} {}, at 1:{:g}", bar, plan.unit->symbol, reduction)
                                      : fmt::format("{:g} in the run's unit", bar);
  writeFile(path, fmt::format(R"svg(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}mm" height="{1}mm" viewBox="0 0 {0} {1}">
<g id="section" transform="matrix({2:.10g} 0 0 -{2:.10g} {3:.10g} {4:.10g})" fill="none" stroke="black" stroke-width="{5:g}" stroke-linejoin="round">
{6}</g>
<rect id="scale-bar" x="{7}" y="{8}" width="{9:g}" height="1"/>
<text x="{10:g}" y="{11}" font-family="sans-serif" font-size="3">{12}</text>
</svg>
)svg",
                              sheet.x, sheet.y, onPaper, kMargin - low.x * onPaper, kMargin + high.y * onPaper,
                              0.35 / onPaper, lines, kMargin, sheet.y - 8, bar * onPaper, kMargin + bar * onPaper + 2,
                              sheet.y - 6.5, label));
  return reduction;
}

}  // namespace resurface
