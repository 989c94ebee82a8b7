// Every parser that we wrote, with a file that it accepts: for the property test and for the fuzzer.
#pragma once

#include "datasets/cameras/camera_lists.h"
#include "datasets/cameras/colmap_reader.h"
#include "datasets/captures/capture_folder.h"
#include "datasets/captures/npy_reader.h"
#include "datasets/clouds/las.h"
#include "datasets/clouds/point_table.h"
#include "datasets/control/flight_log.h"
#include "datasets/control/photo_positions.h"
#include "datasets/photo_folder.h"
#include "datasets/photos/dji_xmp.h"
#include "datasets/photos/exif.h"
#include "datasets/photos/gain_map.h"
#include "datasets/photos/image_header.h"
#include "datasets/photos/jpeg_metadata.h"
#include "datasets/photos/photo_metadata.h"
#include "datasets/photos/xmp.h"
#include "datasets/pmvs/pmvs_files.h"
#include "datasets/pmvs/pmvs_set.h"
#include "gpu/base/error.h"
#include "pipeline/project/edits.h"
#include "pipeline/project/project_record.h"
#include "pipeline/project/saved_scale.h"

namespace resurface {

struct Parser {
  std::string_view name;
  // Names and contents. Bytes under test replace the contents; kNextFile parts them among several files.
  std::vector<std::pair<std::string, std::string>> files;
  void (*parse)(const Path& folder);

  static constexpr std::string_view kNextFile = "\n---\n";

  [[nodiscard]] std::string sample() const {
    std::string bytes;
    for (const auto& [file, contents] : files) bytes += (bytes.empty() ? "" : std::string(kNextFile)) + contents;
    return bytes;
  }

  // False if it refuses them, which it may do only with an Error.
  [[nodiscard]] bool accepts(const Path& folder, std::string_view bytes) const {
    for (const auto& [file, contents] : files) {
      const size_t end = std::min(bytes.find(kNextFile), bytes.size());
      writeFile(folder / file, bytes.substr(0, end));
      bytes.remove_prefix(std::min(end + kNextFile.size(), bytes.size()));
    }
    try {
      parse(folder);
      return true;
    } catch (const Error&) {
      return false;
    }
  }
};

template <class... Fields>
std::string bytesFrom(const Fields&... fields) {
  std::string bytes;
  appendPacked(bytes, fields...);
  return bytes;
}

inline std::vector<Parser> cameraParsers() {
  const std::string bundle =
      "# Bundle file v0.3\n2 1\n500 0 0\n1 0 0\n0 1 0\n0 0 1\n0 0 0\n500 0.1 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0\n"
      "0 0 -5\n1 2 3\n2 0 0 1 1 1 0 2 2\n";
  return {{"matrix",
           {{"K.txt", "900 0 320\n0 900 240\n0 0 1\n"}},
           [](const Path& in) {
             readPhotoFolder({in, {}});
           }},
          {"control",
           {{"c", "EPSG:32611\n1 2 3 4 5 a.jpg p\n1;2,5;NaN;4;5;b.jpg\nq,1,2,3,0.1,0.2\n"}},
           [](const Path& in) {
             SurveyTable table = controlTableAt(in / "c");
             readControlFile(table);
           }},
          {"headed_control",
           {{"c",
             "Site\nsep=;\n# CoordinateSystem: EPSG:1\nName;E (m);N;Z [ft];RMS;Photo;Col;Row\np;1 "
             "234,5;2;3;0,1;a.jpg;4;5\nTotal;1\n"}},
           [](const Path& in) {
             SurveyTable table = controlTableAt(in / "c");
             readControlFile(table);
           }},
          {"positions",
           {{"g", "EPSG:4326\na.jpg 1 2 3 0 0 0 0.1 0.2\nb.jpg 1 2\n"}},
           [](const Path& in) {
             SurveyTable table = positionTableAt(in / "g");
             readPhotoPositions(table);
           }},
          {"flight_log",
           {{"s",
             "1\n00:00:00,000 --> 00:00:01,000\n[latitude: 1.5] [longitude: 2] [abs_alt: 3]\n\n"
             "2\n00:00:01,000 --> 00:00:02,000\nGPS(1,2,3M) BAROMETER:4\n"}},
           [](const Path& in) {
             if (!FlightLog(readFile(in / "s")).at(0.5)) throw Error(Error::Kind::BadInput, "no position");
           }},
          {"edits",
           {{"edits.json", R"({"format":1,"left_out":{"a":true},"marks":{"p":{"a":[1,2]}},)"
                           R"("bars":{"b":{"ends":["p","q"],"metres":2}},)"
                           R"("placement":{"poses":{"a":[1,0,0,0,1,0,0,0,1,4,5,6]},"crop":[0,0,0,1,1,1]}})"}},
           [](const Path& in) { readEdits(in); }},
          {"pmvs_camera",
           {{"c", "CONTOUR\n900 0 320 1\n0 900 240 2\n0 0 1 3\n"}},
           [](const Path& in) { readPmvsCamera(in / "c"); }},
          {"pmvs_files",
           {{"o", "level 1 quad 2\ntimages -1 0 4\noimages 2 5 6\n"},
            {"v", "VISDATA\n2\n0 1 1\n1 1 0\n"},
            {"s", "SKE\n2 1\n1 1\n0\n1\n"}},
           [](const Path& in) {
             readPmvsOptions(in / "o");
             readVisData(in / "v");
             readSkeleton(in / "s");
           }},
          {"middlebury",
           {{"p", "1\na.png 900 0 320 0 900 240 0 0 1 1 0 0 0 1 0 0 0 1 0 0 5\n"}},
           [](const Path& in) { readMiddleburyFile(in / "p"); }},
          {"bundler",
           {{"b", bundle}, {"list.txt", "a.jpg 0 500\nb.jpg\n"}},
           [](const Path& in) {
             readBundlerFile(in / "b");
             readBundleTracks(in / "b");
           }},
          {"colmap_text",
           {{"cameras.txt", "1 RADIAL 640 480 500 320 240 0.1 0\n"},
            {"images.txt", "1 1 0 0 0 0 0 5 1 a.jpg\n3 4 1\n"},
            {"points3D.txt", "1 0 0 0 1 2 3 0.1 1 0\n"},
            {"frames.txt", "1 1 1 0 0 0 0 0 5 2 CAMERA 1 1 CAMERA 2 2\n"}},
           [](const Path& in) { readWholeColmapModel(in, 3); }},
          {"lens",
           {{"t", "RADIAL 640 480 500 320 240 0.1 0\nfixed focal\n"}},
           [](const Path& in) { readLensFile(in / "t"); }},
          {"colmap_binary",
           {{"cameras.bin", bytesFrom(int64_t{1}, 1, 0, int64_t{640}, int64_t{480}, 500.0, 320.0, 240.0)},
            {"images.bin",
             bytesFrom(int64_t{1}, 1, 1.0, Vec3d{}, Vec3d{0, 0, 5}, 1, "a.jpg", int64_t{1}, 3.0, 4.0, int64_t{1})},
            {"frames.bin", bytesFrom(int64_t{1}, 1, 1, 1.0, Vec3d{}, Vec3d{}, 1, 0, 1, int64_t{1})}},
           [](const Path& in) { readColmapModel(in); }}};
}

inline std::vector<Parser> captureParsers() {
  static constexpr auto kRead = [](const Path& in) {
    const std::optional<Dataset> dataset = readCaptureFolder({in, {}});
    if (!dataset || dataset->capture.frames.empty()) throw Error(Error::Kind::BadInput, "no frame");
  };
  return {
      {"scanner_app",
       {{"frame_0.json", R"({"cameraPoseARFrame":[1,0,0,1,0,1,0,2,0,0,1,3,0,0,0,1],"intrinsics":[9,0,4,0,9,3,0,0,1],)"
                         R"("projectionMatrix":[2,0,0,0,0,3,0,0,0,0,0,0,0,0,0,0]})"},
        {"frame_0.jpg", "x"}},
       kRead},
      {"polycam",
       {{"cameras/1.json",
         R"({"t_00":1,"t_01":0,"t_02":0,"t_03":1,"t_10":0,"t_11":1,"t_12":0,"t_13":2,"t_20":0,"t_21":0,)"
         R"("t_22":1,"t_23":3,"fx":9,"fy":9,"cx":4,"cy":3,"width":9,"height":6})"},
        {"images/1.jpg", "x"}},
       kRead},
      {"nerfstudio",
       {{"transforms.json",
         R"({"fl_x":9,"fl_y":9,"cx":4,"cy":3,"w":9,"h":6,"camera_model":"OPENCV","frames":[{"k1":0.1,)"
         R"("file_path":"i/a.jpg","depth_file_path":"d.png","transform_matrix":[[1,0,0,1],[0,1,0,2],[0,0,1,3]]}]})"}},
       kRead},
      {"pose_list",
       {{"poses.txt", "1 0 0 1 0 1 0 2 0 0 1 3\n1 0 0 1\n0 1 0 2\n0 0 1 3\n0 0 0 1\n"},
        {"K.txt", "9 0 4 0 9 3 0 0 1"},
        {"a.jpg", "x"},
        {"depth/b.png", "x"}},
       kRead},
      {"npy",
       {{"d",
         std::string("\x93NUMPY\1\0\x3C\0", 10) + "{'descr': '<u2', 'fortran_order': False, 'shape': (1, 2), }\nabcd"}},
       [](const Path& in) { readNpyImage(in / "d"); }}};
}

// A PNG's chunk of EXIF, whose one directory points to another with a latitude.
inline std::string sampleOfTags() {
  using Short = uint16_t;
  const std::string tiff = "II" + bytesFrom(Short{42}, 8, Short{1}, Short{0x8825}, Short{4}, 1, 26, 0) +
                           bytesFrom(Short{1}, Short{2}, Short{5}, 1, 44, 0, 45, 1);
  return "\x89PNG\r\n\x1A\n" + bytesFrom(static_cast<uint32_t>(tiff.size() << 24U)) + "eXIf" + tiff;
}

// A big-endian TIFF whose one tag is an OpcodeList2, with a GainMap of one point.
inline std::string sampleOfGainMap() {
  std::string file("MM\0*\0\0\0\x08\0\x01\xC7\x41\0\x07", 14);
  for (const uint32_t word :
       {100, 26, 0, 1, 9, 0, 0, 80, 0, 0, 9, 9, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1 << 30})
    file += bytesFrom(__builtin_bswap32(word));
  return file;
}

inline std::vector<Parser> allParsers() {
  const auto readTable = [](const Path& in) { readPointTable(in / "t"); };
  std::vector<Parser> parsers = cameraParsers();
  std::ranges::move(captureParsers(), std::back_inserter(parsers));
  parsers.push_back({"ply",
                     {{"t",
                       "ply\nformat binary_little_endian 1.0\nelement vertex 1\nproperty float x\nelement face 1\n"
                       "property list uchar int vertex_indices\nend_header\n" +
                           bytesFrom(1.0F, uint8_t{3}, Face{})}},
                     [](const Path& in) { readPlyMesh(in / "t"); }});
  parsers.push_back({"pcd",
                     {{"t",
                       "VERSION 0.7\nFIELDS x y\nSIZE 4 2\nTYPE F I\nCOUNT 1 1\nWIDTH 1\nHEIGHT 1\nPOINTS 1\nDATA "
                       "binary_compressed\n" +
                           bytesFrom(7, 6, uint8_t{5}, 1.0F, int16_t{2})}},
                     readTable});
  parsers.push_back({"las",
                     {{"t", "LASF" + std::string(92, '\1') +
                                bytesFrom(227, 0, uint8_t{0}, uint16_t{12}, 1, std::array<int, 5>{}, Vec3d{1, 1, 1},
                                          std::array<double, 9>{}, Vec3i{1, 2, 3})}},
                     [](const Path& in) { readLasPositions(in / "t"); }});
  parsers.push_back({"table", {{"t", "x,y,z\n1,2,3\n4,,6e2\n"}}, readTable});
  parsers.push_back({"tags", {{"t", sampleOfTags()}}, [](const Path& in) {
                       const std::string bytes = readFile(in / "t");
                       const Exif asJpeg = readExif(bytes);
                       if (!readBareExif(metadataOf(bytes).exif, true).position && !asJpeg.position)
                         throw Error(Error::Kind::BadInput, "no position");
                     }});
  parsers.push_back({"gain_map", {{"t", sampleOfGainMap()}}, [](const Path& in) {
                       const std::vector<GainMap> maps = gainMapsOf(readFile(in / "t"));
                       if (maps.empty()) throw Error(Error::Kind::BadInput, "no map");
                       for (int i = 0; i < 27; ++i) static_cast<void>(maps[0].gainAt({i % 9, i / 3}, i % 3, {9, 9}));
                     }});
  parsers.push_back({"jpeg_segments",
                     {{"t", std::string("\xFF\xD8\xFF\xE0\0\6JFIF\xFF\xFE\0\3x\xFF\xDA\0\2z\xFF\0\xFF\xD9", 24)}},
                     [](const Path& in) {
                       const std::string bare = withoutMetadata(readFile(in / "t"));
                       if (bare.empty()) throw Error(Error::Kind::BadInput, "no JPEG");
                       readExif(withGpsTags(bare, {1, 2, 3}));
                     }});
  parsers.push_back(
      {"project",
       {{"project.json", R"({"format":1,"photos":[{"file":"a%20","digest":"1f","present":true,"taken":2}],"flags":)"
                         R"({"control":"","crs":"","check":"","marker_size":0,"bar_length":0,"bar_marks":""}})"},
        {"scale.json", R"({"format":1,"factor":2,"cameras":"","poses":{"a":[1,0,0,0,1,0,0,0,1,0,0,0]}})"}},
       [](const Path& in) {
         readProjectRecord(in);
         readSavedScale(in);
       }});
  parsers.push_back({"xmp",
                     {{"t",
                       "<a b:c = '+1.5' drone-dji:CalibratedFocalLength='300' drone-dji:CalibratedOpticalCenterX='200' "
                       "drone-dji:CalibratedOpticalCenterY='150' drone-dji:DewarpFlag='0' drone-dji:GpsLatitude='1' "
                       "drone-dji:DewarpData='d;300,300,1,2,0,0,0,0,0'><b:d> 2</b:d>"}},
                     [](const Path& in) {
                       const Xmp packet(readFile(in / "t"));
                       calibrationInXmp(packet);
                       fixInXmp(packet);
                       if (!packet.number("b:c") || !packet.number("b:d"))
                         throw Error(Error::Kind::BadInput, "no number");
                     }});
  for (const std::string& header :
       {std::string("P6\n# a comment\n640 480\n255\n"), std::string("RIFF....WEBPVP8L....../.........."),
        std::string("BM............(...................")}) {
    parsers.push_back({"image_header", {{"t", header}}, [](const Path& in) {
                         if (!sizeInHeader(readFile(in / "t"))) throw Error(Error::Kind::BadInput, "no size");
                       }});
  }
  return parsers;
}

}  // namespace resurface
