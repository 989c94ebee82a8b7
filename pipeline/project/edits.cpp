#include "pipeline/project/edits.h"

#include <fmt/core.h>

#include "datasets/io/json.h"
#include "datasets/io/limits.h"
#include "gpu/base/digest.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

constexpr int kEditsFormat = 1;

template <size_t Count>
std::array<double, Count> numbersOf(const nlohmann::json& json) {
  const auto values = json.get<std::array<double, Count>>();
  if (std::ranges::any_of(values, [](double value) { return !(magnitude(value) < 1e12); }))
    throw std::invalid_argument("a number is too large.");
  return values;
}

Edits editsIn(const nlohmann::json& json) {
  using Members = std::map<std::string, nlohmann::json>;
  if (json.at("format") != kEditsFormat) throw std::invalid_argument("it is of another format.");
  Edits edits;
  for (const auto& [photo, isLeftOut] : json.value("left_out", std::map<std::string, bool>())) {
    if (isLeftOut) edits.leftOut.insert(photo);
  }
  for (const auto& [point, photos] : json.value("marks", Members())) {
    for (const auto& [photo, pixel] : photos.get<Members>())
      edits.marks[point][photo] = bitCast<Vec2d>(numbersOf<2>(pixel));
  }
  for (const auto& [title, bar] : json.value("bars", Members())) {
    const Edits::Bar& added = edits.bars.emplace_back(Edits::Bar{bar.at("ends"), bar.at("metres")});
    if (!(added.metres > 0 && added.metres < 1e6) || added.ends[0] == added.ends[1])
      throw std::invalid_argument("a scale bar needs two different points, and a length above 0.");
  }
  if (edits.bars.size() > limits::kScaleBars)
    throw std::invalid_argument(fmt::format("it has more scale bars than the limit of {}.", limits::kScaleBars));
  const nlohmann::json placement = json.value("placement", nlohmann::json::object());
  edits.poses = posesFromJson(placement.value("poses", nlohmann::json::object()));
  edits.levels = !edits.poses.empty() && placement.value("levels", true);
  if (placement.contains("crop")) {
    const auto [low, high] = edits.crop.emplace(bitCast<std::array<Vec3d, 2>>(numbersOf<6>(placement.at("crop"))));
    if (!(low.x < high.x && low.y < high.y && low.z < high.z)) throw std::invalid_argument("the box holds nothing.");
  }
  return edits;
}

}  // namespace

Path editsFileOf(const Path& folder) { return folder / "edits.json"; }

nlohmann::json readEditsJson(const Path& folder) {
  const Path file = editsFileOf(folder);
  if (!std::filesystem::exists(file)) return {{"format", kEditsFormat}};
  const std::string text = readFile(file, limits::kListBytes);
  try {
    nlohmann::json json = parseJson(text);
    editsIn(json);
    return json;
  } catch (const std::exception& problem) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} is damaged or from a newer resurface ({}). Mend it, or remove it.", file.string(),
                            printable(problem.what())));
  }
}

Edits readEdits(const Path& folder) { return editsIn(readEditsJson(folder)); }

uint64_t digestOf(const Edits& edits) {
  std::string text = fmt::format("{} {}", edits.levels, digestOf(edits.poses));
  for (const std::string& photo : edits.leftOut) text += '\n' + photo;
  for (const auto& [point, photos] : edits.marks) {
    for (const auto& [photo, pixel] : photos) text += fmt::format("\n{}\n{} {} {}", point, photo, pixel.x, pixel.y);
  }
  for (const auto& [ends, metres] : edits.bars) text += fmt::format("\n{}\n{} {}", ends[0], ends[1], metres);
  if (edits.crop) appendPacked(text, *edits.crop);
  return digestOf(text);
}

std::map<std::string, uint64_t> digestsOf(const Edits& edits) {
  return {{"left_out", digestOf(Edits{edits.leftOut, {}, {}, {}, false, {}})},
          {"marks", digestOf(Edits{{}, edits.marks, {}, {}, false, {}})},
          {"bars", digestOf(Edits{{}, {}, edits.bars, {}, false, {}})},
          {"placement", digestOf(Edits{{}, {}, {}, edits.poses, edits.levels, edits.crop})}};
}

void patchEdits(const Path& folder, const nlohmann::json& patch) {
  nlohmann::json json = readEditsJson(folder);
  if (patch.contains("placement")) json.erase("placement");
  json.merge_patch(patch);
  editsIn(json);
  const std::string text = json.dump(1) + '\n';
  if (text.size() > limits::kListBytes) throw std::invalid_argument("the edits would pass the limit on their size.");
  writeFile(editsFileOf(folder), text);
}

}  // namespace resurface
