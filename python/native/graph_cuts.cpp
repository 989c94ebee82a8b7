#include "resurface/graph_cuts.h"

#include "python/native/bindings.h"

namespace resurface::python {
namespace {

// A lattice's neighbours and its size along x, y and z; or a graph's first arcs and heads.
using GridPlan = std::pair<int, std::array<int, 3>>;
using GraphPlan = std::pair<Array<uint32_t>, Array<uint32_t>>;

Lattice topologyOf(Device device, const GridPlan& plan) {
  return Lattice::grid(device, plan.first, {plan.second[0], plan.second[1], plan.second[2]});
}

Graph topologyOf(Device device, const GraphPlan& plan) {
  return {bufferOf(device, plan.first), bufferOf(device, plan.second)};
}

// The node of each element in row-major order, the number of nodes with the spare ones, and each direction's step.
py::tuple layoutOf(const GridPlan& plan) {
  const Lattice grid = topologyOf(Device::Cpu, plan);
  std::vector<uint32_t> nodes;
  std::vector<Vec3i> steps;
  withoutGil([&] {
    grid.withView([&](const auto& view) {
      for (int direction = 0; direction < grid.neighbours(); ++direction) steps.push_back(view.stepOf(direction));
      for (int z = 0; z < view.size.z; ++z) {
        for (int y = 0; y < view.size.y; ++y) {
          for (int x = 0; x < view.size.x; ++x) nodes.push_back(view.nodeAt({x, y, z}));
        }
      }
    });
  });
  return py::make_tuple(adopt<uint32_t>(std::move(nodes)), grid.nodeCount(), adopt<int>(std::move(steps)));
}

template <class Plan>
py::tuple cutOf(const Job& job, const Plan& plan, const Array<int32_t>& arcs, const Array<int32_t>& terminals,
                const Array<int32_t>& start) {
  auto [sinkSide, cost, endFlows] = job.onDevice([&](Device device) {
    const auto topology = topologyOf(device, plan);
    const Capacities capacities{bufferOf(device, arcs), bufferOf(device, terminals)};
    Flows flows = bufferOf(device, start);
    std::vector<uint8_t> sides = MaxFlow(topology).cut(capacities, flows).download();
    return std::tuple(std::move(sides), flowValue(topology, capacities, flows), flows.download());
  });
  return py::make_tuple(adopt<uint8_t>(std::move(sinkSide)), cost, adopt<int32_t>(std::move(endFlows)));
}

template <class Plan>
py::tuple labellingOf(const Job& job, const Plan& plan, const Array<uint16_t>& data, const Array<int32_t>& weights,
                      const Array<int32_t>& pair, bool swaps) {
  auto [labels, energy] = job.onDevice([&](Device device) {
    const LabelCosts costs{static_cast<int>(pair.shape(0)),
                           bufferOf(device, data),
                           bufferOf(device, weights),
                           {pair.data(), pair.data() + pair.size()},
                           {}};
    Labelling labelling;
    minimiseEnergy(topologyOf(device, plan), costs, {.swaps = swaps}, labelling);
    return std::pair(labelling.labels.download(), labelling.energy);
  });
  return py::make_tuple(adopt<uint16_t>(std::move(labels)), energy);
}

Array<uint8_t> segmentOf(const Job& job, const Array<uint8_t>& photo, const Array<uint8_t>& hints) {
  return adoptImage(job.onDevice([&](Device device) {
    const Image<Rgb> image = imageOf<Rgb>(Device::Cpu, photo);
    Segmenter segmenter(device, image.width, image.height);
    return segmenter.segment(image, imageOf<Hint>(Device::Cpu, hints)).copyTo(Device::Cpu);
  }));
}

Array<uint16_t> stereoOf(const Job& job, const Array<uint8_t>& left, const Array<uint8_t>& right, int disparities) {
  return adoptImage(job.onDevice([&](Device device) {
    const Image<Rgb> image = imageOf<Rgb>(device, left);
    const Lattice grid = gridFor(image);
    const LabelCosts costs = stereoCosts(grid, image, imageOf<Rgb>(device, right), disparities);
    Labelling labelling;
    minimiseEnergy(grid, costs, {}, labelling);
    return movedTo(Device::Cpu, disparitiesOf(grid, costs, labelling.labels));
  }));
}

Array<uint16_t> denoised(const Job& job, const Array<uint8_t>& grey, const Array<uint8_t>& known, int smoothness,
                         int power, int truncation) {
  return adoptImage(job.onDevice([&](Device device) {
    const Image<uint8_t> noisy = imageOf<uint8_t>(device, grey);
    const Lattice grid = gridFor(noisy);
    Labelling labelling;
    minimiseEnergy(grid, denoisingCosts(grid, noisy, imageOf<uint8_t>(device, known), {smoothness, power, truncation}),
                   {}, labelling);
    return movedTo(Device::Cpu, labelsAsImage(grid, labelling.labels));
  }));
}

}  // namespace

void bindGraphCuts(py::module_& module) {
  module.attr("MOST_CAPACITY") = kMostCapacity;
  module.attr("MOST_TERMINAL") = kMostTerminal;
  module.def("grid_layout", layoutOf, "plan"_a);
  module.def("cut_grid", cutOf<GridPlan>, "job"_a, "plan"_a, "arcs"_a, "terminals"_a, "flows"_a);
  module.def("cut_graph", cutOf<GraphPlan>, "job"_a, "plan"_a, "arcs"_a, "terminals"_a, "flows"_a);
  module.def("label_grid", labellingOf<GridPlan>, "job"_a, "plan"_a, "data"_a, "weights"_a, "pair"_a, "swaps"_a);
  module.def("label_graph", labellingOf<GraphPlan>, "job"_a, "plan"_a, "data"_a, "weights"_a, "pair"_a, "swaps"_a);
  module.def("segment", segmentOf, "job"_a, "photo"_a, "hints"_a);
  module.def("stereo", stereoOf, "job"_a, "left"_a, "right"_a, "disparities"_a);
  module.def("denoise", denoised, "job"_a, "grey"_a, "known"_a, "smoothness"_a, "power"_a, "truncation"_a);
}

}  // namespace resurface::python
