// The files of CMVS and PMVS besides photos and cameras. Photos are known by the numbers in their names.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/patch.h"
#include "geometry/model/view_clusters.h"

namespace resurface {

// The keys of a PMVS option file, with PMVS's names and defaults.
struct PmvsOptions {
  int level = 1;
  int csize = 2;
  double threshold = 0.7;
  int wsize = 7;
  int minImageNum = 3;
  int cpu = 4;
  bool useBound = false;
  bool useVisData = false;
  int sequence = -1;
  double maxAngle = 10;
  ViewCluster photos{};
  bool othersFromVisData = false;
  std::vector<std::string> ignored{};  // keys in the file that mean nothing to us
};

PmvsOptions readPmvsOptions(const Path& path);
void writePmvsOptions(const Path& path, const PmvsOptions& options);

PhotoLists readVisData(const Path& path);
void writeVisData(const Path& path, const PhotoLists& neighbours);

// CMVS's ske.dat.
struct Skeleton {
  size_t photoCount;
  std::vector<ViewCluster> clusters;
};
Skeleton readSkeleton(const Path& path);
void writeSkeleton(const Path& path, const Skeleton& skeleton);

// Reads bimages.dat.
std::vector<uint32_t> readPhotoList(const Path& path);

// The camera centres and tracks of bundle.rd.out. Cameras without a focal length are skipped, and the rest renumbered.
struct BundleTracks {
  std::vector<Vec3d> centres;
  PhotoLists tracks;
};
BundleTracks readBundleTracks(const Path& path);

// Writes ASCII PLY. If `isKept` is given, the kept centres are magenta and the others green.
void writeCentres(const Path& path, std::span<const Vec3d> centres, const std::vector<bool>& isKept = {});

// The patches' positions are relative to `origin`, which is added to them.
void writePatchPly(const Path& path, std::span<const Patch> patches, const Vec3d& origin);
void writePatchFile(const Path& path, std::span<const Patch> patches, const Vec3d& origin);
void writePsetFile(const Path& path, std::span<const Patch> patches, const Vec3d& origin);

}  // namespace resurface
