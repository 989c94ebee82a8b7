#include "geometry/voting/dense_votes.h"

#include <algorithm>

namespace resurface {
namespace {

using Cell = std::array<int32_t, kMostDimensions>;

void keepDistinct(std::vector<Cell>& cells) {
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
}

std::vector<Cell> cellsAround(const Voters& voters, float width) {
  const int dimensions = voters.tensors.dimensions;
  const std::vector<float> coordinates = voters.ordered.sites.coordinates.download();
  const Tensors tensors = voters.tensors.copyTo(Device::Cpu);
  std::vector<Cell> cells;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].eigenvalue(0) == 0) continue;
    Cell& cell = cells.emplace_back();
    for (int k = 0; k < dimensions; ++k) {
      cell.at(k) = roundToInt(clampTo(coordinates[i * dimensions + k] / width, -1e9F, 1e9F));
    }
  }
  keepDistinct(cells);
  for (size_t i = 0, occupied = cells.size(); i < occupied; ++i) {
    for (int face = 0; face < 2 * dimensions; ++face) {
      Cell neighbour = cells[i];
      neighbour.at(face / 2) += face % 2 * 2 - 1;
      cells.push_back(neighbour);
    }
  }
  keepDistinct(cells);
  return cells;
}

}  // namespace

DenseVotes voteOntoGrid(const Voters& voters) {
  const int dimensions = voters.tensors.dimensions;
  const float width = voters.sigma / 2;
  std::vector<float> centres;
  for (const Cell& cell : cellsAround(voters, width)) {
    for (int k = 0; k < dimensions; ++k) centres.push_back(static_cast<float>(cell.at(k)) * width);
  }
  Sites sites{dimensions, upload(voters.tensors.device(), centres)};
  if (!centres.empty()) sites = sortInMortonOrder(sites).sites;
  Tensors tensors = collectVotes(voters.ordered, voters.tensors, sites, {voters.sigma});
  return {std::move(sites), std::move(tensors)};
}

}  // namespace resurface
