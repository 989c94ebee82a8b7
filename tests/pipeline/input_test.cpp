// What a run takes for its photos, and that they stay the ones that it read.
#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>

#include "datasets/cameras/colmap_reader.h"
#include "datasets/clouds/point_table.h"
#include "datasets/photos/picture_file.h"
#include "pipeline/api/run.h"
#include "pipeline/input/find_photos.h"
#include "pipeline/input/input_digests.h"
#include "pipeline/report/run_folder.h"
#include "pipeline/run/open_project.h"
#include "pipeline/run/runner.h"
#include "pipeline/store/photo_spill.h"
#include "resurface/reconstruction.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

class Input : public Run {
 protected:
  [[nodiscard]] Path photo(int number) const { return scratch_ / fmt::format("in/visualize/{:08}.jpg", number); }

  void swapPhotos() const {
    const std::string first = readFile(photo(1));
    writeFile(photo(1), readFile(photo(2)));
    writeFile(photo(2), first);
  }

  // Without cameras.
  void useFolder(const std::function<void(int, const Path&)>& write) {
    fs::create_directories(request_.data.input = scratch_ / "folder");
    for (int i = 0; i < 5; ++i) write(i, request_.data.input);
  }
};

TEST_F(Input, APhotoThatChangesDuringARunStopsItAndSpoilsNoLaterOne) {
  go();
  const std::string clean = products();
  request_.data.output = scratch_ / "second";
  {
    Console silent(nullptr);
    const OpenProject open(request_, silent);
    Runner runner(request_, open.project(), silent);
    const StageKeys keys = runner.keys();
    swapPhotos();
    EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { runner.runStages(keys); }),
                HasSubstr("00000001.jpg has moved or changed"));
  }
  swapPhotos();
  go();
  EXPECT_TRUE(products() == clean);
}

TEST_F(Input, ATaskNoticesAPhotoThatChangedSinceItWasListed) {
  Console silent(nullptr);
  listTasks(request_, silent);
  swapPhotos();
  EXPECT_THAT(runProgram({"task", scratch_ / "out", "ingest"}).output, HasSubstr("00000001.jpg has moved or changed"));
  swapPhotos();
  EXPECT_EQ(runProgram({"task", scratch_ / "out", "ingest"}).status, 0);
}

TEST_F(Input, PhotosThatWereSwappedAfterTheRunAreNotExported) {
  request_.until = "sparse";
  go();
  swapPhotos();
  EXPECT_THAT(runProgram({"export", scratch_ / "out", scratch_ / "t.json"}).output,
              HasSubstr("00000001.jpg has moved or changed"));
}

TEST_F(Input, APartThatWasCopiedOverItsSiblingIsMadeAgain) {
  go();
  const std::string whole = products();
  const Path parts = partsOf("depth", scratch_ / "out");
  fs::copy_file(parts / "map.1", parts / "map.2", fs::copy_options::overwrite_existing);
  request_.redo = "fuse";
  EXPECT_EQ(computed(), "-----dfvmt");
  EXPECT_TRUE(products() == whole);
}

TEST_F(Input, ExportsAmongThePhotosAreNoPhotos) {
  useFolder([&](int i, const Path& folder) { fs::copy(photo(i), folder); });
  go();
  const auto exportAs = [&](const char* name, const char* format) {
    EXPECT_EQ(runProgram({"export", scratch_ / "out", scratch_ / "folder" / name, "--format", format}).status, 0);
  };
  exportAs("model.obj", "obj");
  exportAs("bundle.out", "bundler");
  exportAs("deep/transforms.json", "nerfstudio");
  exportAs("set", "pmvs");
  EXPECT_EQ(computed(), "----------");
  for (const char* name : {"set", "deep", "bundle.out"})
    EXPECT_EQ(openDataset({scratch_ / "folder" / name, {}}).photos.size(), 5U) << name;
}

TEST_F(Input, ClipsAndStillsGiveOneModel) {
  cameras_ = scene::orbit(8, 320);
  for (int i = 0; i < 8; ++i)
    writePhoto(scratch_ / fmt::format("{}/{}.png", i < 2 ? "mixed" : "frames", i), scene::render(cameras_[i]));
  // The second has wide pixels.
  for (const auto& [first, name, filter] :
       {std::tuple{"2", "mixed/a.mp4", "null"}, {"5", "mixed/b.MOV", "scale=240:240,setsar=4/3"}}) {
    ASSERT_EQ(runCommand({"ffmpeg", "-start_number", first, "-i", scratch_ / "frames/%d.png", "-frames:v", "3", "-vf",
                          filter, "-crf", "10", "-pix_fmt", "yuv420p", scratch_ / name})
                  .status,
              0);
  }
  writeFile(scratch_ / "mixed/c.mp4", "no film");
  request_.data.input = scratch_ / "mixed";
  request_.until = "sparse";
  EXPECT_EQ(go().photos.at(5).name, "b.MOV/000000.jpg");
  EXPECT_EQ(report()["photos"]["registered"], 8);
  EXPECT_EQ(report()["photos"]["skipped"][0]["file"], "c.mp4");
  EXPECT_LT(worstCentreError(readWholeColmapModel(scratch_ / "out/sparse", 8), cameras_), 0.02);
}

TEST_F(Input, SingleBandsBesideColourPhotosAreLeftOut) {
  useFolder([&](int i, const Path& folder) {
    fs::copy(photo(i), folder);
    cv::Mat band;
    cv::imread(photo(i), cv::IMREAD_GRAYSCALE).convertTo(band, CV_16U, 200);
    cv::imwrite(folder / fmt::format("{}_NIR.TIF", i), band);
  });
  request_.until = "ingest";
  EXPECT_EQ(go().photos.size(), 5U);
  for (int i = 0; i < 5; ++i) fs::remove(scratch_ / "folder" / photo(i).filename());
  EXPECT_EQ(go().photos.size(), 5U) << "alone, they are the photos";
}

TEST_F(Input, GreyTiffsThatAreViewsOfTheirOwnAreAligned) {
  useFolder([&](int i, const Path& folder) {
    if (i % 2 == 0) fs::copy(photo(i), folder);
    const cv::Mat grey = cv::imread(photo(i), cv::IMREAD_GRAYSCALE);
    // A band's lens is narrower and beside the colour one, and it may see dark for light.
    cv::imwrite(folder / fmt::format("{:08}.tif", i), i % 2 == 0 ? 255 - grey(cv::Rect(30, 15, 250, 190)) : grey);
  });
  request_.until = "sparse";
  go();
  std::string aligned;
  for (const PhotoCamera& camera : Reconstruction(scratch_ / "out").cameras()) aligned += camera.name.substr(7) + ' ';
  EXPECT_EQ(aligned, "0.jpg 1.tif 2.jpg 3.tif 4.jpg ");
}

TEST_F(Input, AThermalImageIsKnownByItsTimeAndPlace) {
  useFolder([&](int i, const Path& folder) {
    const Path colour = folder / fmt::format("{}.jpg", i);
    const Path thermal = folder / fmt::format("{}.tif", i);
    fs::copy(photo(i), colour);
    writePicture(thermal, noiseImage(64, 48, i));
    runCommand({"exiftool", "-overwrite_original", "-n", fmt::format("-GPSLatitude={}", 45 + 1e-4 * i),
                "-GPSLongitude=7", fmt::format("-DateTimeOriginal=2020:01:02 03:04:{}0", i), colour,
                i < 4 ? thermal : colour});
  });
  request_.until = "ingest";
  const RunReport report = go();
  ASSERT_EQ(report.photos.size(), 6U);
  EXPECT_EQ(report.photos.back().name, "4.tif");
}

TEST_F(Input, OneGainServesAllOfACamerasPhotos) {
  useFolder([&](int i, const Path& folder) {
    cv::Mat deep;
    cv::imread(photo(i)).convertTo(deep, CV_16U, i == 3 ? 12 : 60);  // 14 bits, of which a dark one fills 12
    cv::imwrite(folder / fmt::format("{}.tif", i), deep);
  });
  request_.until = "ingest";
  go();
  const Dataset dataset = findPhotos(request_.data, {});
  const DecodedPhotos decoded(dataset);
  StageNotes notes;
  const PhotoSet set = ingest(decoded, {}, notes, {});
  for (const int i : {2, 3}) {
    const int wanted = readPhoto(photo(i)).view()(150, 150).g * (i == 3 ? 12 : 60) / 64;
    EXPECT_EQ(decoded.of(set)[i].pixels->view()(150, 150).g, wanted);
    EXPECT_EQ(RunFolder(scratch_ / "out").photo(i, cameras_[i].intrinsics).pixels.view()(150, 150).g, wanted);
  }
}

TEST_F(Input, ATimestampStaysOffTheModel) {
  for (int i = 0; i < 5; ++i) {
    Image<Rgb> stamped = readPhoto(photo(i));
    for (const float shift : {0.0F, 1.0F})
      drawLabel(stamped, {150 + shift, 170 + shift}, fmt::format("2026-03-04 12:41:0{}", i), {255, 0, 255});
    writePhoto(photo(i), stamped);
  }
  const auto magentaVertices = [&] {
    go();
    const PointTable mesh = readPointTable(scratch_ / "out/points.ply");
    int count = 0;
    for (size_t i = 0; i < mesh.rowCount(); ++i)
      count += lesser(mesh.find("red")->values[i], mesh.find("blue")->values[i]) > mesh.find("green")->values[i] + 80
                   ? 1
                   : 0;
    return count;
  };
  request_.until = "vote";
  EXPECT_EQ(magentaVertices(), 0);
  request_.config.set("ingest.mask_overlays=false");
  EXPECT_GT(magentaVertices(), 0);
}

TEST_F(Input, ASlowFormatIsDecodedOnce) {
  useFolder([&](int i, const Path& folder) { writePhoto(folder / fmt::format("{}.png", i), readPhoto(photo(i))); });
  Dataset dataset = findPhotos(request_.data, {});
  noteDigests(dataset);
  DecodedPhotos decoded(dataset);
  decoded.spillInto(photoSpill(dataset, scratch_ / "spilled", [] { return false; }));
  limitCacheBytes(Device::Cpu, 0);
  for (int i = 0; i < 5; ++i) static_cast<void>(decoded.cache()[i]);
  limitCacheBytes(Device::Cpu, SIZE_MAX);
  fs::remove_all(request_.data.input);
  EXPECT_EQ(encodeJpeg(decoded.cache()[1]->pixels, 90), encodeJpeg(readPhoto(photo(1)), 90));
}

}  // namespace
}  // namespace resurface
