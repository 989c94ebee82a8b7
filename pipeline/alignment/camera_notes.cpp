#include "pipeline/alignment/camera_notes.h"

#include <nlohmann/json.hpp>

#include "datasets/modules/ceres.h"
#include "gpu/launch/async.h"
#include "pipeline/alignment/verdict.h"

namespace resurface {
namespace {

using NoteJson = nlohmann::ordered_json;

std::string detailsOf(const char* name, const NoteJson& member) {
  return NoteJson{{name, member}}.dump(-1, ' ', false, NoteJson::error_handler_t::replace);
}

NoteJson rowOf(const Intrinsics& lens, const CameraPrecision::OfLens& sigma) {
  const Distortion& terms = lens.distortion;
  NoteJson row{{"width", lens.width}, {"height", lens.height}};
  const auto add = [&](const char* name, double value, double deviation) {
    if (value != 0 || deviation != 0) row["parameters"][name] = {{"value", value}, {"sigma", deviation}};
  };
  add("fx", lens.fx, sigma.fx);
  add("fy", lens.fy, sigma.fy);
  add("cx", lens.cx, sigma.cx);
  add("cy", lens.cy, sigma.cy);
  add("k1", terms.k1, sigma.k1);
  add("k2", terms.k2, sigma.k2);
  add("k3", terms.k3, sigma.k3);
  add("p1", terms.p1, sigma.p1);
  add("p2", terms.p2, sigma.p2);
  return row;
}

void addPrecision(PhotoNames names, const SparseModel& cameras, const CameraPrecision& precision, StageNotes& notes) {
  NoteJson lenses = NoteJson::array();
  std::vector<double> numbers(names.size(), NAN);
  std::vector<size_t> rowsOfLenses(cameras.lenses.size());  // from 1
  for (const uint32_t photo : cameras.registeredPhotos()) {
    const uint32_t lens = cameras.shots[photo].lens;
    if (rowsOfLenses[lens] == 0) {
      lenses.push_back(rowOf(cameras.lenses[lens].intrinsics, precision.lenses[lens]));
      rowsOfLenses[lens] = lenses.size();
    }
    numbers[photo] = static_cast<double>(rowsOfLenses[lens]);
  }
  notes.addDetails(detailsOf("lenses", lenses));
  notes.add("lens", numbers);
  std::vector<double> sigmas(names.size(), NAN);
  for (const auto& [photo, sigma] : precision.rotations) sigmas[photo] = sigma / radians(1);
  notes.add("rotation_sigma_degrees", sigmas);
  doubtPrecision(names, cameras, precision, notes);
}

}  // namespace

void noteEntries(PhotoNames names, const Mapping& mapping, StageNotes& notes) {
  constexpr std::array kWays{"", "seed pair", "resection", "resection with zoom", "relative pose"};
  NoteJson rows = NoteJson::array();
  for (size_t photo = 0; photo < mapping.entries.size(); ++photo) {
    const auto [entry, parent, inliers] = mapping.entries[photo];
    if (!mapping.model.isRegistered(photo)) continue;
    rows.push_back({{"file", names[photo]},
                    {"by", kWays.at(static_cast<size_t>(entry))},
                    {"from", names[parent]},
                    {"inliers", inliers}});
  }
  notes.addDetails(detailsOf("registration", rows));
}

void notePrecision(PhotoNames names, const SparseModel& model, StageNotes& notes) {
  notes.late = gpu::runAsync([names = std::vector(names.begin(), names.end()), linear = LinearisedModel(model),
                              cameras = SparseModel{model.lenses, model.shots, {}}] {
    StageNotes late;
    const auto variances = libCeres().variancesOf(linear.jacobian(), linear.wantedBlocks());
    if (variances.empty()) {
      late.warnings.emplace_back("the precision of the cameras could not be computed.");
    } else {
      addPrecision(names, cameras, linear.precisionFrom(variances), late);
    }
    return std::make_shared<const StageNotes>(std::move(late));
  });
}

}  // namespace resurface
