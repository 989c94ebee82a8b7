#include "python/native/bindings.h"
#include "resurface/tensor_voting.h"

namespace resurface::python {
namespace {

// `normals` and `tangents` are both empty, or both like `sites`. The tensors are those of any `receivers`, or else of
// the sites.
py::tuple structureOf(const Job& job, const Array<float>& sites, const Array<float>& normals,
                      const Array<float>& tangents, std::optional<float> sigma,
                      const std::optional<Array<float>>& receivers) {
  auto [tensors, inliers, usedSigma] = job.onDevice([&](Device device) {
    const auto dimensions = static_cast<int>(sites.shape(1));
    const Tensors start = normals.size() == 0 ? Tensors()
                                              : tensorsFromDirections(device, dimensions, itemsOf<float>(normals),
                                                                      itemsOf<float>(tangents));
    auto [votes, flags, voters] = inferStructure({dimensions, bufferOf(device, sites)}, start, {sigma});
    if (receivers)
      votes = collectVotes(voters.ordered, voters.tensors, {dimensions, bufferOf(device, *receivers)}, {voters.sigma});
    return std::tuple(votes.values.download(), flags.download(), voters.sigma);
  });
  return py::make_tuple(adopt<float>(std::move(tensors)), adopt<uint32_t>(std::move(inliers)), usedSigma);
}

Array<uint32_t> smoothMatchesOf(const Job& job, const Array<double>& pairs) {
  return adopt<uint32_t>(
      job.onDevice([&](Device device) { return voteForSmoothMatches(device, itemsOf<Correspondence>(pairs)); }));
}

}  // namespace

void bindVoting(py::module_& module) {
  module.def("infer_structure", structureOf, "job"_a, "sites"_a, "normals"_a, "tangents"_a, "sigma"_a, "receivers"_a);
  module.def("smooth_matches", smoothMatchesOf, "job"_a, "pairs"_a);
}

}  // namespace resurface::python
