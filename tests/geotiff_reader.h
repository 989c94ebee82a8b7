// A GeoTIFF, as GDAL's own programs read it.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support.h"

namespace resurface {

template <class Pixel>
struct ReadRaster {
  nlohmann::json info;
  std::string bytes;
  int width, height;

  // `overview` counts from 0, as GDAL's does.
  explicit ReadRaster(const Path& file, const std::string& overview = "NONE") {
    const Scratch scratch;
    const std::string level = "OVERVIEW_LEVEL=" + overview;
    info = nlohmann::json::parse(runCommand(overview == "NONE"
                                                ? std::vector<std::string>{"gdalinfo", "-json", file}
                                                : std::vector<std::string>{"gdalinfo", "-json", "-oo", level, file})
                                     .output);
    runCommand({"gdal_translate", "-oo", level, "-of", "ENVI", "-co", "INTERLEAVE=BIP", file, scratch / "raw"});
    bytes = readFile(scratch / "raw");
    width = info["size"][0];
    height = info["size"][1];
    transform_ = info["geoTransform"];
  }

  Pixel operator()(int x, int y) const {
    return ImageView<const Pixel>{reinterpret_cast<const Pixel*>(bytes.data()), width, height}.clamped(x, y);
  }
  [[nodiscard]] Pixel at(const Vec2d& place) const {
    return (*this)(static_cast<int>((place.x - transform_[0]) / transform_[1]),
                   static_cast<int>((place.y - transform_[3]) / transform_[5]));
  }
  [[nodiscard]] double pixel() const { return transform_[1]; }

 private:
  std::array<double, 6> transform_{};
};

}  // namespace resurface
