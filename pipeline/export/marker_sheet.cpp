#include "pipeline/export/marker_sheet.h"

#include <fmt/core.h>

#include "features/markers/markers.h"

namespace resurface {
namespace {

// In millimetres. The page is as narrow as A4 and as short as Letter.
constexpr Vec2d kPage{210, 279};
constexpr double kPitch = 32;
constexpr double kPointsPerMillimetre = 72 / 25.4;
constexpr Vec2<int> kGrid{6, 7};

// Its black cells as one path, so that no hairline shows between them.
std::string markerPath(int id, const Vec2d& topLeft) {
  const Image<uint8_t> cells = drawMarker(id);
  const double cell = 1.0 * kSheetMarkerMillimetres / cells.width;
  std::string path;
  for (int i = 0; i < std::ssize(cells.pixels); ++i) {
    const Vec2d at = Vec2<int>{i % cells.width, i / cells.width + 1}.as<double>() * cell;
    if (cells.pixels.data()[i] == 0)
      path += fmt::format("{0:.4f} {1:.4f} {2:.4f} {2:.4f} re\n", topLeft.x + at.x, topLeft.y - at.y, cell);
  }
  return path + "f\n";
}

std::string pageContents() {
  std::string contents = fmt::format("{0:.6f} 0 0 {0:.6f} 0 0 cm\n", kPointsPerMillimetre);
  const double left = (kPage.x - (kGrid.x - 1) * kPitch - kSheetMarkerMillimetres) / 2;
  for (int id = 0; id < kGrid.x * kGrid.y; ++id) {
    const Vec2<int> at{id % kGrid.x, id / kGrid.x};
    const bool isInMiddle = at.x >= 2 && at.x < kGrid.x - 2 && at.y >= 2 && at.y < kGrid.y - 2;
    if (!isInMiddle) contents += markerPath(id, {left + at.x * kPitch, kPage.y - 18 - at.y * kPitch});
  }
  return contents + fmt::format(
                        "{0} 30 100 0.5 re f\n"
                        "BT /F 3.5 Tf {0} 24 Td (Print at 100%: this line is 100 mm long. Lay the sheet flat, with the "
                        "object on it.) Tj 0 -5 Td (resurface run PHOTOS -o DIR --subject object --marker-size {1}mm) "
                        "Tj ET",
                        left, kSheetMarkerMillimetres);
}

}  // namespace

std::string markerSheet() {
  const std::string contents = pageContents();
  const std::array<std::string, 4> objects{
      "<< /Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None >> >>",
      "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
      fmt::format("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {:.2f} {:.2f}] /Contents 4 0 R /Resources << /Font << "
                  "/F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
                  kPage.x * kPointsPerMillimetre, kPage.y * kPointsPerMillimetre),
      fmt::format("<< /Length {} >>\nstream\n{}\nendstream", contents.size(), contents)};
  std::string file = "%PDF-1.6\n";
  std::string offsets = fmt::format("xref\n0 {}\n0000000000 65535 f \n", objects.size() + 1);
  for (size_t i = 0; i < objects.size(); ++i) {
    offsets += fmt::format("{:010} 00000 n \n", file.size());
    file += fmt::format("{} 0 obj\n{}\nendobj\n", i + 1, objects[i]);
  }
  return file + offsets +
         fmt::format("trailer\n<< /Size {} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", objects.size() + 1, file.size());
}

}  // namespace resurface
