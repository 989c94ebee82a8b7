#include "pipeline/inspect/vote_clouds.h"

#include "pipeline/inspect/pictures.h"

namespace resurface {

std::vector<Point> voteCloudOf(const VotedCloud& votes, size_t cloud, const Box& box) {
  constexpr std::array kChannels{&Rgba::r, &Rgba::g, &Rgba::b};
  std::vector<Point> points;
  for (size_t i = 0; i < votes.points.size(); ++i) {
    const Point& point = votes.points.data()[i];
    if (!box.owns(point.position)) continue;
    if (cloud < kChannels.size()) {
      const auto [r, g, b] = rampColour(static_cast<float>(point.colour.*kChannels.at(cloud)) / 255);
      points.emplace_back(point).colour = {r, g, b, 255};
    } else if (votes.inlierFlags.data()[i] == 0) {
      points.emplace_back(point).colour = {255, 60, 60, 255};
    }
  }
  return points;
}

}  // namespace resurface
