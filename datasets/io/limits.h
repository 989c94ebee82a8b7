// The limits on every input, set well above what real projects need. docs/formats.md lists them.
#pragma once

#include <cstddef>

namespace resurface::limits {

inline constexpr size_t kMegabyte = 1000000;

// Of JSON, WKT and the like, whose parsers recurse.
inline constexpr int kNesting = 64;

inline constexpr size_t kPhotos = 100000;
inline constexpr size_t kImageBytes = 2000 * kMegabyte;  // the codecs count bytes in an int
// K.txt, one PMVS camera, PMVS options and scale.json.
inline constexpr size_t kSmallFileBytes = 2 * kMegabyte;
inline constexpr size_t kConfigBytes = 2 * kMegabyte;
inline constexpr size_t kConfigDots = 10000;  // each may nest a table, and the TOML parser recurses
// edits.json, project.json, control points and an export's record.
inline constexpr size_t kListBytes = 64 * kMegabyte;
inline constexpr size_t kReportBytes = 256 * kMegabyte;
inline constexpr size_t kRequestBytes = 8 * kMegabyte;
inline constexpr size_t kCoordinateSystemBytes = 64000;

inline constexpr size_t kControlPoints = 100000;
inline constexpr size_t kScaleBars = 10000;
inline constexpr size_t kStrokePoints = 100000;  // in the drawing of one mask

}  // namespace resurface::limits
