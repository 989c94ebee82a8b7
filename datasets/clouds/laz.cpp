#include <fmt/core.h>

#include <sstream>

#include "datasets/clouds/las_layout.h"
#include "gpu/base/error.h"

#ifdef RESURFACE_LASZIP
#include "datasets/modules/laszip.h"
#endif

namespace resurface {

#ifndef RESURFACE_LASZIP

bool isBuiltWithLaszip() { return false; }

void requireLaszip() {
  throw Error(Error::Kind::BadInput,
              "LAZ needs LASzip, which this build did not find. Install it or micromamba and run tools/quickstart "
              "again, or export to .las.");
}

void writeLaz(const Path& /*path*/, const LasCloud& /*cloud*/) { requireLaszip(); }

#else

namespace {

void describeCloud(const las::Quantisation& stored, uint64_t count, laszip_header& header) {
  header.global_encoding = las::kSystemIsWkt;
  header.version_minor = 4;
  std::ranges::copy("OTHER", header.system_identifier);
  std::ranges::fill(header.generating_software, 0);
  std::ranges::copy("resurface", header.generating_software);
  header.header_size = header.offset_to_point_data = las::kHeaderBytes;
  header.point_data_format = las::kPointFormat;
  header.point_data_record_length = las::kPointBytes;
  header.extended_number_of_point_records = header.extended_number_of_points_by_return[0] = count;
  const auto spread = [](const Vec3d& values, double& x, double& y, double& z) {
    x = values.x;
    y = values.y;
    z = values.z;
  };
  spread(stored.step, header.x_scale_factor, header.y_scale_factor, header.z_scale_factor);
  spread(stored.offset, header.x_offset, header.y_offset, header.z_offset);
  spread(stored.low, header.min_x, header.min_y, header.min_z);
  spread(stored.high, header.max_x, header.max_y, header.max_z);
}

}  // namespace

bool isBuiltWithLaszip() { return true; }

void requireLaszip() { libLaszip(); }

void writeLaz(const Path& path, const LasCloud& cloud) {
  // LASzip does not notice a full disk, so it writes to memory.
  std::ostringstream bytes;
  laszip_POINTER writer = nullptr;
  if (libLaszip().laszip_create(&writer) != 0) throw std::bad_alloc();
  const std::shared_ptr<void> owner(
      writer, [close = libLaszip().laszip_close_writer, destroy = libLaszip().laszip_destroy](void* open) {
        close(open);  // after a failure; an open writer cannot be destroyed
        destroy(open);
      });
  const auto require = [&](laszip_I32 status) {
    if (status == 0) return;
    laszip_CHAR* cause = nullptr;
    libLaszip().laszip_get_error(writer, &cause);
    throw Error(Error::Kind::Internal, fmt::format("cannot write {}: LASzip says \"{}\". Export to .las instead.",
                                                   path.filename().string(), cause));
  };
  const las::Quantisation stored(cloud);
  laszip_header* header = nullptr;
  require(libLaszip().laszip_get_header_pointer(writer, &header));
  describeCloud(stored, cloud.positions.size(), *header);
  if (!cloud.wkt.empty()) {
    require(libLaszip().laszip_add_vlr(writer, las::kWktOwner, las::kWktRecord, cloud.wkt.size() + 1, "",
                                       reinterpret_cast<const laszip_U8*>(cloud.wkt.c_str())));
  }
  require(libLaszip().laszip_preserve_generating_software(writer, 1));
  require(libLaszip().laszip_request_native_extension(writer, 1));
  require(libLaszip().laszip_open_writer_stream(writer, bytes, 1, 0));
  laszip_point* point = nullptr;
  require(libLaszip().laszip_get_point_pointer(writer, &point));
  point->extended_point_type = point->extended_return_number = point->extended_number_of_returns = 1;
  point->return_number = point->number_of_returns = 1;
  const auto writePoint = libLaszip().laszip_write_point;
  for (size_t i = 0; i < cloud.positions.size(); ++i) {
    const Vec3i position = stored(cloud.positions[i]);
    point->X = position.x;
    point->Y = position.y;
    point->Z = position.z;
    point->classification = point->extended_classification = las::classOf(cloud, i);
    std::ranges::copy(bitCast<std::array<uint16_t, 3> >(las::colourOf(cloud, i)), point->rgb);
    require(writePoint(writer));
  }
  require(libLaszip().laszip_close_writer(writer));
  writeFile(path, bytes.view());
}

#endif

}  // namespace resurface
