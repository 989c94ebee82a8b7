#include "resurface/keypoints.h"

#include "python/native/bindings.h"
#include "resurface/tensor_voting.h"

namespace resurface::python {
namespace {

py::tuple detect(const Job& job, const Array<uint8_t>& photo, const std::optional<Array<uint8_t>>& mask,
                 const std::optional<std::string>& kind, int count, int maxSize) {
  Features found = job.onDevice([&](Device device) {
    return detectFeatures(device, imageOf<Rgb>(Device::Cpu, photo),
                          mask ? imageOf<uint8_t>(Device::Cpu, *mask) : PhotoMask(),
                          {kind.value_or(FeatureOptions().kind), count, maxSize});
  });
  const size_t rows = found.keypoints.size();
  return py::make_tuple(adopt<float>(std::move(found.keypoints)), found.darkCount,
                        adopt<int8_t>(std::move(found.descriptors), {rows, found.dimensions}));
}

// Positions, descriptors, and how many of the first are dark.
using FeatureFields = std::tuple<Array<float>, Array<int8_t>, uint32_t>;

Features featuresOf(const FeatureFields& fields) {
  const auto& [positions, descriptors, darkCount] = fields;
  std::vector<Keypoint> keypoints;
  for (const Vec2f& position : itemsOf<Vec2f>(positions)) keypoints.push_back({position, {}, 0, 0});
  const std::span values = itemsOf<int8_t>(descriptors);
  return {std::move(keypoints), darkCount, static_cast<uint32_t>(descriptors.shape(1)), {values.begin(), values.end()}};
}

Array<uint32_t> match(const Job& job, const FeatureFields& first, const FeatureFields& second, double ratio,
                      double maxDistance, const std::optional<Array<double>>& fundamental, double maxError) {
  MatchCriteria criteria{ratio, maxDistance, {}};
  if (fundamental) criteria.band = EpipolarBand{itemsOf<Mat3d>(*fundamental)[0], maxError};
  return adopt<uint32_t>(job.onDevice([&](Device device) {
    return matchDescriptors({device, featuresOf(first)}, {device, featuresOf(second)}, criteria);
  }));
}

py::object fundamentalOf(const Job& job, const Array<double>& pairs, double maxError, bool vote) {
  auto found = job.onDevice([&](Device device) {
    const std::span items = itemsOf<Correspondence>(pairs);
    return vote ? voteForFundamental(device, items, maxError) : estimateFundamental(items, {maxError});
  });
  if (!found) return py::none();
  return py::make_tuple(adopt<double>(std::vector{found->model.x, found->model.y, found->model.z}),
                        adopt<uint32_t>(std::move(found->inliers)));
}

}  // namespace

void bindKeypoints(py::module_& module) {
  module.attr("DESCRIPTOR_BOUND") = kDescriptorBound;
  module.def("detect", detect, "job"_a, "photo"_a, "mask"_a, "kind"_a, "count"_a, "max_size"_a);
  module.def("match", match, "job"_a, "first"_a, "second"_a, "ratio"_a, "max_distance"_a, "fundamental"_a,
             "max_error"_a);
  module.def("fundamental", fundamentalOf, "job"_a, "pairs"_a, "max_error"_a, "vote"_a);
}

}  // namespace resurface::python
