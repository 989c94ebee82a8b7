#include "tools/cli/tool/vote_input.h"

#include <fmt/core.h>

#include <unordered_map>

#include "geometry/statistics.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

using Columns = std::vector<const Column*>;

struct Roles {
  Columns coordinates, normals, tangents;
};

// The columns nameOf(0) to nameOf(count - 1), or none if one is missing.
template <class NameOf>
Columns columnsNamed(const PointTable& table, size_t count, const NameOf& nameOf) {
  Columns columns;
  for (size_t i = 0; i < count; ++i) columns.push_back(table.find(nameOf(static_cast<int>(i))));
  return std::ranges::count(columns, nullptr) == 0 ? columns : Columns{};
}

Roles rolesOf(const Path& path, const PointTable& table, UnnamedDirections unnamed) {
  Roles roles;
  for (const char* name : {"x", "y", "z"}) {
    if (table.find(name) == nullptr) break;
    roles.coordinates.push_back(table.find(name));
  }
  if (roles.coordinates.size() < 2) roles.coordinates.clear();
  const bool isLettered = !roles.coordinates.empty();
  while (const Column* next = isLettered ? nullptr : table.find(fmt::format("x{}", roles.coordinates.size() + 1))) {
    roles.coordinates.push_back(next);
  }
  const auto directions = [&](std::string_view letter, std::string_view word) {
    const int style = isLettered ? 3 : kMostDimensions;
    const size_t count = roles.coordinates.size();
    const Columns brief = columnsNamed(table, count, [&](int axis) { return axisName(style, axis, letter); });
    return brief.empty() ? columnsNamed(table, count, [&](int axis) { return axisName(style, axis, word); }) : brief;
  };
  if (roles.coordinates.size() >= 2) {
    roles.normals = directions("n", "normal_");
    roles.tangents = directions("t", "tangent_");
    if (unnamed != UnnamedDirections::None &&
        (unnamed == UnnamedDirections::Normals ? roles.normals : roles.tangents).empty()) {
      throw Error(Error::Kind::BadInput, fmt::format("{} names its columns, and none as such directions. Name them, as "
                                                     "in \"x y z nx ny nz\", or drop --normals and --tangents.",
                                                     path.string()));
    }
    return roles;
  }
  roles.coordinates.clear();
  if (unnamed != UnnamedDirections::None && table.columns.size() % 2 != 0) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} has {} columns, so half of them cannot be directions. Name the columns in a first "
                            "row, as in \"x y z nx ny nz\".",
                            path.string(), table.columns.size()));
  }
  Columns& second = unnamed == UnnamedDirections::None
                        ? roles.coordinates
                        : (unnamed == UnnamedDirections::Normals ? roles.normals : roles.tangents);
  for (size_t i = 0; i < table.columns.size(); ++i) {
    (2 * i < table.columns.size() ? roles.coordinates : second).push_back(&table.columns[i]);
  }
  return roles;
}

// The origin and the unit come from quantiles, so that far outliers do not move them. The unit is a power of two, so
// scaling rounds nothing.
void chooseFrame(VoteInput& input) {
  double extent = 0;
  for (const Column& column : input.coordinates) {
    std::vector<double> sample;
    std::ranges::copy_if(column.values, std::back_inserter(sample), [](double value) { return std::isfinite(value); });
    sample = sample.empty() ? std::vector{0.0} : evenSample(sample, 1 << 16);
    input.origin.push_back(median(sample));
    extent = std::max(extent, quantile(sample, 0.9) - quantile(sample, 0.1));
  }
  input.unit = std::isnormal(extent) ? std::ldexp(1.0, std::ilogb(extent)) : 1;
}

void appendDirection(const Columns& columns, size_t row, int dimensions, std::vector<float>& directions) {
  VecN direction;
  for (size_t k = 0; k < columns.size(); ++k) direction.values.at(k) = static_cast<float>(columns[k]->values[row]);
  if (!std::isfinite(norm(direction))) direction = {};
  directions.insert(directions.end(), direction.values.begin(), direction.values.begin() + dimensions);
}

void findSites(const Roles& roles, VoteInput& input) {
  constexpr double kFarthest = 1e15;  // in units; squares of more would overflow
  const int dimensions = input.dimensions();
  const size_t rows = input.coordinates[0].values.size();
  input.sites.reserve(rows * dimensions);  // the keys below point into it
  std::unordered_map<std::string_view, uint32_t> siteAt(rows);
  for (size_t row = 0; row < rows; ++row) {
    const size_t first = input.sites.size();
    bool isUsable = true;
    for (int k = 0; k < dimensions; ++k) {
      const double value = (input.coordinates[k].values[row] - input.origin[k]) / input.unit;
      isUsable &= magnitude(value) < kFarthest;
      input.sites.push_back(static_cast<float>(value) + 0.0F);  // the sum turns -0 into 0
    }
    const auto newSite = static_cast<uint32_t>(first / dimensions);
    const std::string_view key = bytesOf(std::span(input.sites).subspan(first));
    input.siteOfRow.push_back(isUsable ? siteAt.try_emplace(key, newSite).first->second : VoteInput::kNoSite);
    input.unusableRows += isUsable ? 0 : 1;
    if (input.siteOfRow.back() != newSite) {
      input.sites.resize(first);
    } else if (!roles.normals.empty() || !roles.tangents.empty()) {
      appendDirection(roles.normals, row, dimensions, input.normals);
      appendDirection(roles.tangents, row, dimensions, input.tangents);
    }
  }
}

}  // namespace

std::string axisName(int dimensions, int axis, std::string_view prefix) {
  if (dimensions <= 3) return fmt::format("{}{}", prefix, "xyz"[axis]);
  return fmt::format("{}{}", prefix.empty() ? "x" : prefix, axis + 1);
}

VoteInput readVoteInput(const Path& path, UnnamedDirections unnamed) {
  const PointTable table = readPointTable(path);
  if (table.rowCount() == 0) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} holds no points. Give a PLY or PCD file, or a text table with a point of {} to {} "
                            "coordinates on each line.",
                            path.string(), kLeastDimensions, kMostDimensions));
  }
  const Roles roles = rolesOf(path, table, unnamed);
  if (roles.coordinates.size() < kLeastDimensions || roles.coordinates.size() > kMostDimensions) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} has {} coordinates a point, but voting takes {} to {}. If some columns are not "
                            "coordinates, name them all in a first row, as in \"x y z red green blue\".",
                            path.string(), roles.coordinates.size(), kLeastDimensions, kMostDimensions));
  }
  VoteInput input;
  for (const Column* column : roles.coordinates) {
    const Column::Type type = column->type == Column::Type::Float ? Column::Type::Float : Column::Type::Double;
    input.coordinates.push_back(
        {axisName(static_cast<int>(roles.coordinates.size()), input.dimensions()), type, column->values});
  }
  for (const Column* column : columnsNamed(table, 3, [](int i) { return std::array{"red", "green", "blue"}.at(i); })) {
    input.colours.push_back(*column);
  }
  chooseFrame(input);
  findSites(roles, input);
  if (input.sites.empty()) {
    throw Error(Error::Kind::BadInput, fmt::format("every point of {} has a coordinate that is NaN, infinite or "
                                                   "missing. Export the points again.",
                                                   path.string()));
  }
  return input;
}

}  // namespace resurface
