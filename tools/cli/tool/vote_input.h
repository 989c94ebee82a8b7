// Reads a table of points as the input of tensor voting.
#pragma once

#include "datasets/clouds/point_table.h"
#include "geometry/voting/vec_n.h"

namespace resurface {

// What the second half of the columns is, in a table that does not name them.
enum class UnnamedDirections { None, Normals, Tangents };

struct VoteInput {
  static constexpr uint32_t kNoSite = UINT32_MAX;

  std::vector<Column> coordinates;  // as read
  std::vector<Column> colours;      // red, green and blue, or none
  // Sites are distinct, and moved and scaled so that floats hold them well: coordinate = origin + unit * site.
  std::vector<double> origin;
  double unit = 1;
  std::vector<float> sites;
  std::vector<float> normals, tangents;  // per site, zeros where unknown; empty if the table has neither
  std::vector<uint32_t> siteOfRow;       // kNoSite for a row that is not finite
  size_t unusableRows = 0;

  [[nodiscard]] int dimensions() const { return static_cast<int>(coordinates.size()); }
  [[nodiscard]] size_t siteCount() const { return sites.size() / coordinates.size(); }
};

// Throws unless the file has 2 to 8 dimensions and a finite point.
VoteInput readVoteInput(const Path& path, UnnamedDirections unnamed);

// x, y and z, or above three dimensions x1, x2, ...; with the prefix n, that is nx or n1.
std::string axisName(int dimensions, int axis, std::string_view prefix = "");

}  // namespace resurface
