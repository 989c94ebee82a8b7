// The names that release fd99df0 had for what has since been renamed. Every include path of that release brings this
// file along, so it declares what it needs and includes little.
#pragma once

#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "gpu/base/linear.h"
#include "gpu/cache/item_source.h"
#include "gpu/memory/buffer.h"

namespace resurface {

class BackingStore;
class Bvh;
class Photos;
struct Cube;
struct FaceObservation;
struct PlaceFit;
struct HostMesh;
struct NormalisedPairs;
struct Observation;
struct OrderedCloud;
struct OrderedSites;
struct PlaneFits;
struct Point;
struct Rgb;
struct Sites;
struct SparseModel;
struct SparseOptions;
struct SparsePoint;
struct TextureView;
struct VecN;
template <class Network>
class BoykovKolmogorov;
template <class T>
class PartStore;
template <class Model>
struct RansacResult;

using BoxTree = Bvh;
using ConditionedPairs = NormalisedPairs;
using Keeper = BackingStore;
using Place = VecN;
using Pulls = PlaneFits;
using Sighting = FaceObservation;
using Sightings = std::vector<std::vector<Sighting>>;
template <class Model>
using Consensus = RansacResult<Model>;
template <class T>
using PartKeeper = PartStore<T>;
template <class Network>
using SearchTrees = BoykovKolmogorov<Network>;
template <class T>
using Source = ItemSource<T>;

std::optional<PlaceFit> anchorToPlaces(SparseModel& model, const Photos& photos,
                                       std::vector<std::optional<Vec3d>> places, const SparseOptions& options);
Sightings findSightings(const HostMesh& mesh, std::span<const TextureView> views);
std::optional<PlaceFit> fitToPlaces(const SparseModel& model, std::span<const std::optional<Vec3d>> places);
void levelExposures(const Sightings& sightings, std::span<TextureView> views);
OrderedCloud orderByPlace(const Buffer<Point>& points, float footprints);
OrderedCloud orderByPlace(const Buffer<Point>& points, float footprints, const std::optional<Cube>& cube);
OrderedSites orderByPlace(const Sites& sites);

// A structured binding of a SparsePoint still takes the three members that it had.
template <size_t Index, class Sparse>
requires std::is_same_v<std::remove_cvref_t<Sparse>, SparsePoint>
decltype(auto) get(Sparse&& point) {
  auto& member = std::get<Index>(std::tie(point.position, point.track, point.colour));
  if constexpr (std::is_lvalue_reference_v<Sparse>) {
    return member;
  } else {
    return std::move(member);
  }
}

}  // namespace resurface

template <>
struct std::tuple_size<resurface::SparsePoint> : std::integral_constant<size_t, 3> {};

template <size_t Index>
struct std::tuple_element<Index, resurface::SparsePoint>
    : std::tuple_element<Index, std::tuple<resurface::Vec3d, std::vector<resurface::Observation>, resurface::Rgb>> {};
