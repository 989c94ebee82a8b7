// The files of CMVS and PMVS besides photos and cameras. Photos are known by the numbers in their names.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/patch.h"
#include "geometry/model/view_clusters.h"

namespace resurface {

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

struct Skeleton {
  size_t photoCount;
  std::vector<ViewCluster> clusters;
};
Skeleton readSkeleton(const Path& path);
void writeSkeleton(const Path& path, const Skeleton& skeleton);

// bimages.dat
std::vector<uint32_t> readPhotoList(const Path& path);

// Of bundle.rd.out. Cameras without a focal length are passed over, and the rest numbered anew.
struct BundleTracks {
  std::vector<Vec3d> centres;
  PhotoLists tracks;
};
BundleTracks readBundleTracks(const Path& path);

// ASCII PLY. With `isKept`, magenta for those and green for the others.
void writeCentres(const Path& path, std::span<const Vec3d> centres, const std::vector<bool>& isKept = {});

// The positions are about `origin`.
void writePatchPly(const Path& path, std::span<const Patch> patches, const Vec3d& origin);
void writePatchFile(const Path& path, std::span<const Patch> patches, const Vec3d& origin);
void writePsetFile(const Path& path, std::span<const Patch> patches, const Vec3d& origin);

}  // namespace resurface
