// What a command may replace: the file that was named, and files that a manifest records as ours. Even when named,
// a run's own files and the files that give cameras stay, and a photo gives way only to a picture.
#pragma once

#include "datasets/io/manifest.h"
#include "pipeline/store/staging.h"

namespace resurface {

// An empty name, as from a variable that was not set, would mean the working folder.
void requireName(const Path& output);

enum class Content { Picture, Other };

// For a command that writes just this file. Throws unless it may.
void requireReplaceable(const Path& named, Content content);

// The same for a picture, whose suffix must also name a format.
void requirePictureOutput(const Path& named);

// For a command that also writes files which the user did not name. They are written aside, and either all of them
// move to their places or none does.
class StagedOutput {
 public:
  enum class Kind { File, Folder };

  StagedOutput(const Path& named, Kind kind);

  // Stands for the named file or folder until the commit.
  [[nodiscard]] Path path() const { return name_.empty() ? staging_.path() : staging_.path() / name_; }

  // Keeps what was written under this name before, if it is not replaced.
  void commit() const;
  // Removes that instead. Returns the files in a named folder that are not ours, which stay.
  [[nodiscard]] std::vector<Path> commitAlone() const;

 private:
  [[nodiscard]] Manifest moveIntoPlace(const Manifest& earlier) const;
  void requireOurs(const Path& file, const Manifest& earlier) const;

  Kind kind_;
  Path home_;
  Path name_;  // empty for a folder
  Staging staging_;
};

}  // namespace resurface
