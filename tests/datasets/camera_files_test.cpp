// Photos and videos as cameras and other programs write them.
#include <fmt/core.h>
#include <libheif/heif_cxx.h>

#include <opencv2/imgcodecs.hpp>

#include "datasets/photos/photo_file.h"
#include "datasets/photos/picture_file.h"
#include "datasets/photos/video.h"
#include "datasets/render/scene.h"
#include "tests/dng_writer.h"
#include "tests/exif_writer.h"
#include "tests/support.h"

namespace resurface {
namespace {

constexpr const char* kAdobeProfile = "/usr/share/color/icc/compatibleWithAdobeRGB1998.icc";
constexpr const char* kSrgbProfile = "/usr/share/color/icc/sRGB.icc";

class CameraFiles : public testing::Test {
 protected:
  CameraFiles() { writePhoto(scratch_ / "a.png", photo_); }

  void call(std::vector<std::string> words) const {
    words.insert(words.begin(), {"env", "-C", scratch_ / ""});
    const CommandResult result = runCommand(words);
    ASSERT_EQ(result.status, 0) << result.output;
  }

  [[nodiscard]] LoadedPhoto load(const Path& name) const { return decodePhoto(readFile(scratch_ / name), name); }

  [[nodiscard]] std::vector<Image<Rgb>> framesOf(const Path& name) const {
    std::vector<Image<Rgb>> frames;
    forEachFrame(scratch_ / name, 10000,
                 [&](size_t, const Image<Rgb>& frame) { frames.push_back(frame.copyTo(Device::Cpu)); });
    return frames;
  }

  // The mean distance from the colours of the rendered photo.
  [[nodiscard]] double errorIn(const Image<Rgb>& found) const {
    if (found.width != photo_.width || found.height != photo_.height) return INFINITY;
    double sum = 0;
    for (size_t i = 0; i < found.pixels.size(); ++i)
      sum += norm(toVector(found.pixels.data()[i]) - toVector(photo_.pixels.data()[i]));
    return sum / static_cast<double>(found.pixels.size());
  }

  void writeFlat(const std::string& name, const cv::Vec3d& rgb) const {
    cv::imwrite(scratch_ / name, cv::Mat(64, 64, CV_16UC3, cv::Scalar(rgb[2], rgb[1], rgb[0]) * 65535));
  }

  static void expectColour(const Image<Rgb>& image, const Vec3f& wanted) {
    ASSERT_FALSE(image.pixels.empty());
    const Vec3f found = toVector(image.view()(20, 20));
    EXPECT_LT(norm(found - wanted), 5) << found.x << ' ' << found.y << ' ' << found.z;
  }

  Scratch scratch_;
  Image<Rgb> photo_ = scene::render(scene::orbit(1, 320)[0]);
};

TEST_F(CameraFiles, TagsAreFoundWhereverTheyLie) {
  call({"convert", "a.png", "-compress", "none", "a.tif"});
  call({"convert", "a.png", "-compress", "none", "-define", "tiff:endian=msb", "b.tif"});
  call({"convert", "a.png", "a.webp"});
  call({"convert", "a.png", "a.jpg"});
  call({"exiftool", "-q", "-n", "-overwrite_original", "-Make=Maker", "-FocalLengthIn35mmFormat=26",
        "-GPSLatitude=31.5", "-GPSLatitudeRef=N", "-GPSLongitude=35.25", "-GPSLongitudeRef=E", "-GPSAltitude=420",
        "-GPSAltitudeRef=3", "a.tif", "b.tif", "a.png", "a.webp", "a.jpg"});
  // libtiff writes the directory last.
  call({"convert", "a.png", "-compress", "none", "-define", "tiff:make=Late", "c.tif"});
  call({"convert", "a.png", "-compress", "none", "-define", "tiff:make=Late", "TIFF64:d.tif"});
  for (const char* name : {"a.tif", "b.tif", "a.png", "a.webp", "a.jpg"}) {
    const Exif exif = load(name).exif;
    EXPECT_THAT(exif.cameraAndZoom, testing::StartsWith("Maker")) << name;
    // The diagonal of 320 by 240 pixels is 400, and that of the film 43.27 mm.
    EXPECT_NEAR(exif.relativeFocal.value_or(0) * 320, 26 / 43.27 * 400, 0.1) << name;
    EXPECT_EQ(exif.position.value_or(GeoPosition{}).altitude, -420) << name;
  }
  for (const char* name : {"c.tif", "d.tif"}) {
    EXPECT_THAT(readFile(scratch_ / name).substr(0, 0xFFFF), testing::Not(HasSubstr("Late")));
    EXPECT_THAT(load(name).exif.cameraAndZoom, testing::StartsWith("Late")) << name;
  }
}

TEST_F(CameraFiles, ProfilesAreConvertedToSrgb) {
  call({"convert", "a.png", "-profile", kSrgbProfile, "same.png"});
  EXPECT_EQ(errorIn(load("same.png").pixels), 0);
  call({"convert", "a.png", "-profile", kSrgbProfile, "-profile", kAdobeProfile, "wide.png"});
  call({"convert", "wide.png", "+profile", "*", "bare.ppm"});
  EXPECT_GT(errorIn(load("bare.ppm").pixels), 4.5);
  call({"convert", "wide.png", "-depth", "16", "wide.tif"});
  call({"convert", "wide.png", "-define", "webp:lossless=true", "wide.webp"});
  call({"convert", "wide.png", "-quality", "100", "wide.jpg"});
  call({"heif-enc", "-L", "-p", "chroma=444", "wide.png", "-o", "wide.HIF"});
  call({"convert", "bare.ppm", "-quality", "100", "bare.jpg"});
  writeFile(scratch_ / "tagged.jpg",
            ExifWriter().text(EXIF_IFD_INTEROPERABILITY, 1, "R03").insertInto(readFile(scratch_ / "bare.jpg")));
  for (const char* name : {"wide.png", "wide.tif", "wide.webp", "wide.jpg", "wide.HIF", "tagged.jpg"}) {
    EXPECT_TRUE(looksLikePhoto(name));
    EXPECT_LT(errorIn(load(name).pixels), 2.5) << name;
  }
}

// In Display P3, sRGB's (200, 60, 40) is (185, 72, 51), as CSS Color 4's matrices give it.
TEST_F(CameraFiles, HeifSaysItsSpaceByNumbers) {
  const auto decoded = [&](const std::array<uint16_t, 3>& tenBits, int primaries, int transfer) {
    heif::Image image;
    image.create(64, 64, heif_colorspace_RGB, heif_chroma_interleaved_RRGGBB_LE);
    image.add_plane(heif_channel_interleaved, 64, 64, 10);
    int stride = 0;
    uint8_t* rows = image.get_plane(heif_channel_interleaved, &stride);
    cv::Mat(64, 64, CV_16UC3, rows, stride) = cv::Scalar(tenBits[0], tenBits[1], tenBits[2]);
    heif::ColorProfile_nclx space;
    space.set_color_primaties(static_cast<heif_color_primaries>(primaries));
    space.set_transfer_characteristics(static_cast<heif_transfer_characteristics>(transfer));
    image.set_nclx_color_profile(space);
    heif::Encoder encoder(heif_compression_HEVC);
    encoder.set_lossless(true);
    heif::Context::EncodingOptions options;
    options.macOS_compatibility_workaround_no_nclx_profile = 0;
    heif::Context context;
    context.encode_image(image, encoder, options);
    context.write_to_file(scratch_ / "coded.HIF");
    return load("coded.HIF").pixels;
  };
  expectColour(decoded({742, 289, 205}, 12, 13), {200, 60, 40});
  expectColour(decoded({389, 389, 389}, 9, 16), {100, 100, 100});
}

TEST_F(CameraFiles, ADecoderGivesItsOwnReason) {
  call({"heif-enc", "a.png", "-o", "a.heic"});
  EXPECT_THAT(decodePhoto(readFile(scratch_ / "a.heic").substr(0, 100)).problem,
              testing::ContainsRegex("libheif [0-9.]+ says \"Invalid input"));
  EXPECT_THAT(decodePhoto(encodeJpeg(photo_, 90).substr(0, 2000)).problem,
              HasSubstr("libjpeg says \"Corrupt JPEG data"));
  EXPECT_THAT(decodePhoto("II*", "a.nef").problem, HasSubstr("LibRaw"));
}

TEST_F(CameraFiles, RawIsDevelopedWithOneGain) {
  const std::string bytes = dngOf(photo_, 0.5);
  writeFile(scratch_ / "a.DNG", bytes);
  call({"exiftool", "-q", "-n", "-overwrite_original", "-Orientation=6", "-FocalLengthIn35mmFormat=26",
        "-GPSLatitude=31.5", "-GPSLatitudeRef=S", "-GPSLongitude=35.25", "-GPSLongitudeRef=E", "a.DNG"});
  const LoadedPhoto developed = load("a.DNG");
  EXPECT_LT(errorIn(developed.pixels), 15) << developed.problem;
  EXPECT_EQ(developed.exif.up.x, -1);
  EXPECT_NEAR(developed.exif.relativeFocal.value_or(0) * 320, 26 / 43.27 * 400, 0.1);
  EXPECT_EQ(developed.exif.position.value_or(GeoPosition{}).latitude, -31.5);
  EXPECT_EQ(photoSizeOf(bytes, "a.dng").x, 320);
  EXPECT_GT(errorIn(decodePhoto(dngOf(photo_, 0.125), "dark.dng").pixels), 50) << "it was brightened";
  EXPECT_THAT(decodePhoto(bytes.substr(0, bytes.size() / 2), "cut.dng").problem, HasSubstr("LibRaw"));
}

TEST_F(CameraFiles, ADngsGainMapsTakeOutItsLensShading) {
  const auto gain = [](Vec2d at, int colour) { return 1 + (1 + colour) * at.x + 2 * at.y; };
  const auto light = [&](Vec2d at, int colour) { return 1 / gain(at, colour); };
  const auto bigEndian = [](auto... values) {
    const auto one = [](auto value) {
      const auto bytes = packed(value);
      return std::string(bytes.rbegin(), bytes.rend());
    };
    return (one(values) + ...);
  };
  const auto opcode = [&](int top, int left, int pitch, const std::vector<int>& colours) {
    const int planes = static_cast<int>(colours.size());
    std::string map = bigEndian(top, left, 240, 320, 0, planes, pitch, pitch, 2, 3, 1.0, 0.5, 0.0, 0.0, planes);
    for (int point = 0; point < 6; ++point) {
      for (const int colour : colours)
        map += bigEndian(static_cast<float>(gain({point % 3 * 0.5, point < 3 ? 0.0 : 1.0}, colour)));
    }
    return bigEndian(9, 0x01030000, 0, static_cast<int>(map.size())) + map;
  };
  const auto errorWith = [&](const LensShading& shading) {
    return errorIn(decodePhoto(dngOf(photo_, 0.5, shading), "a.dng").pixels);
  };
  const double plain = errorWith({});
  EXPECT_GT(errorWith({light}), plain + 30);
  // A phone has a map for each site of the mosaic, and DJI one of three planes beside an opcode that we pass over.
  EXPECT_NEAR(errorWith({light, 51009,
                         bigEndian(4) + opcode(0, 0, 2, {0}) + opcode(0, 1, 2, {1}) + opcode(1, 0, 2, {1}) +
                             opcode(1, 1, 2, {2})}),
              plain, 0.05);
  EXPECT_NEAR(errorWith({light, 51022, bigEndian(2, 1, 0x01030000, 0, 8, 0.0) + opcode(0, 0, 1, {0, 1, 2})}), plain,
              0.05);
}

TEST_F(CameraFiles, XmpIsReadFromEveryFormatThatHoldsIt) {
  writeFile(scratch_ / "a.xmp",
            R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)"
            R"(<rdf:Description xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/" drone-dji:RtkStdLat="0.02" )"
            R"(drone-dji:GpsLatitude="45.123456789" drone-dji:GpsLongitude="7" drone-dji:AbsoluteAltitude="100" )"
            R"(drone-dji:CalibratedFocalLength="300" drone-dji:CalibratedOpticalCenterX="156" )"
            R"(drone-dji:CalibratedOpticalCenterY="118" drone-dji:DewarpFlag="1" )"
            R"(drone-dji:DewarpData="d;301,302,1,2,-0.1,0,0,0,0"/></rdf:RDF></x:xmpmeta>)");
  writeFile(scratch_ / "a.dng", dngOf(photo_, 0.5));
  call({"heif-enc", "a.png", "-o", "a.heic"});
  for (const char* name : {"a.jpg", "a.tif", "a.webp"}) writePhoto(scratch_ / name, photo_);
  for (const char* name : {"a.dng", "a.heic", "a.jpg", "a.png", "a.tif", "a.webp"}) {
    call({"exiftool", "-q", "-overwrite_original", "-xmp<=a.xmp", name});
    const Exif exif = load(name).exif;
    EXPECT_EQ(exif.sensors.horizontalError, 0.02) << name;
    EXPECT_EQ(exif.position.value_or(GeoPosition{}).latitude, 45.123456789) << name;
    EXPECT_TRUE(exif.calibration) << name;
  }
  EXPECT_EQ(load("a.dng").exif.calibration, (Intrinsics{320, 240, 301, 302, 160.5, 121.5, {-0.1}}));
}

// ITU-R BT.2408 puts an 18% grey card, of 26 cd/m2, at 38% of either signal. That is 100 in sRGB if 203 cd/m2 is white.
TEST_F(CameraFiles, HdrVideoIsToneMapped) {
  for (const char* transfer : {"smpte2084", "arib-std-b67"}) {
    const auto shown = [&](const cv::Vec3d& signal) {
      writeFlat("hdr.png", signal);
      call({"ffmpeg", "-y", "-i", "hdr.png", "-vf",
            fmt::format("scale=out_color_matrix=bt2020,format=yuv420p10,setparams=color_primaries=bt2020:color_trc={}:"
                        "colorspace=bt2020nc",
                        transfer),
            "-c:v", "ffv1", "hdr.mkv"});
      return std::move(framesOf("hdr.mkv").at(0));
    };
    SCOPED_TRACE(transfer);
    expectColour(shown(cv::Vec3d::all(0.38)), {100, 100, 100});
    const bool isPq = transfer[0] == 's';
    const int paper = shown(cv::Vec3d::all(isPq ? 0.58 : 0.75)).view()(9, 9).g;
    EXPECT_GT(paper, 220);
    EXPECT_GT(shown(cv::Vec3d::all(isPq ? 0.7 : 0.95)).view()(9, 9).g, paper + 10) << "highlights are clipped";
  }
}

TEST_F(CameraFiles, InterlacedFramesLoseTheirCombs) {
  const auto combIn = [&](const char* filters) {
    call({"ffmpeg", "-y", "-loop", "1", "-i", "a.png", "-frames:v", "4", "-vf", filters, "-flags", "+ildct+ilme",
          "-crf", "5", "-pix_fmt", "yuv420p", "fields.mp4"});
    const Image<Rgb> frame = std::move(framesOf("fields.mp4").at(2));
    double sum = 0;
    for (int y = 1; y < frame.height; ++y) {
      for (int x = 0; x < frame.width; ++x) sum += magnitude(frame.view()(x, y).g - frame.view()(x, y - 1).g);
    }
    return sum;
  };
  EXPECT_LT(combIn("crop=200:200:8*n:0,tinterlace=interleave_top,setfield=tff"), 1.1 * combIn("crop=200:200:32:0"));
}

TEST_F(CameraFiles, EveryFrameComesOnceWithSquarePixels) {
  for (int i = 0; i < 7; ++i) writeFlat(fmt::format("{}.png", i), cv::Vec3d::all(0.1 * (i + 1)));
  call({"ffmpeg", "-i", "%d.png", "-vf", "settb=1/1000,setpts=N*N*200,setsar=3/2", "-fps_mode", "passthrough", "-c:v",
        "ffv1", "uneven.mkv"});
  const std::vector<Image<Rgb>> frames = framesOf("uneven.mkv");
  ASSERT_EQ(frames.size(), 7U);
  EXPECT_EQ(std::pair(frames[0].width, frames[0].height), std::pair(96, 64));
  for (int i = 0; i < 7; ++i) EXPECT_NEAR(frames[i].view()(9, 9).g, 25.5 * (i + 1), 2);
}

}  // namespace
}  // namespace resurface
