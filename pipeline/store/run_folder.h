// A finished run, as `export` and `view` read it.
#pragma once

#include "pipeline/input/ingest.h"
#include "pipeline/store/stage_files.h"

namespace resurface {

// How the result lies in the world.
struct Frame {
  Vec3d origin{};  // of model.glb and the stored stages
  Vec3d up{0, 0, 1};
  std::optional<GeoPosition> place{};  // of the frame's own origin, if it is in metres east, north and up
};

class RunFolder {
 public:
  // Reads report.json.
  explicit RunFolder(const Path& folder);
  RunFolder(Path folder, RunReport report) : folder_(std::move(folder)), report_(std::move(report)) {}

  [[nodiscard]] const Path& path() const { return folder_; }
  [[nodiscard]] const RunReport& report() const { return report_; }
  [[nodiscard]] Frame frame() const;

  [[nodiscard]] bool has(std::string_view product) const;
  // Throws unless the run made it.
  [[nodiscard]] Path product(std::string_view name) const;

  // As the stages saw it. Throws if it is gone or has changed; a report without digests can tell only by its size.
  [[nodiscard]] LoadedPhoto photo(size_t index, const Intrinsics& lens) const;

  // On the host. Throws unless the stored result is that of this run.
  template <class Result>
  [[nodiscard]] Result stored(std::string_view stage) const {
    Result result;
    read(stage, "", [&](Archive& archive) { archive(result); });
    return result;
  }

  // The same for the parts that a shelf left.
  template <class T>
  [[nodiscard]] Source<T> parts(std::string_view stage, std::string_view shelf) const {
    return [this, stage, shelf](size_t item) {
      auto part = std::make_shared<T>();
      read(stage, partName(shelf, item), [&](Archive& archive) { archive(*part); });
      return part;
    };
  }

  // What exports are multiplied by: 1, unless one was saved for these cameras.
  [[nodiscard]] double scale() const;
  [[nodiscard]] bool hasOutdatedScale() const;
  void saveScale(double factor) const;

 private:
  void read(std::string_view stage, const std::string& part, const Transfer& reader) const;
  [[nodiscard]] std::string cameraDigest() const;
  [[nodiscard]] std::optional<double> savedScale() const;

  Path folder_;
  RunReport report_;
};

}  // namespace resurface
