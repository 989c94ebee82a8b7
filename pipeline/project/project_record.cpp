#include "pipeline/project/project_record.h"

#include <fmt/core.h>

#include "datasets/io/json.h"
#include "datasets/io/limits.h"
#include "gpu/base/error.h"
#include "pipeline/base/frame_json.h"

namespace resurface {
namespace {

using nlohmann::json;

constexpr int kProjectFormat = 1;

// A file's name need not be UTF-8, which JSON asks for, so it is stored as in a URL.
std::string escaped(const std::string& text) { return urlOf("/" + text).substr(std::string_view("file:///").size()); }
std::string unescaped(const std::string& text) { return pathOfUrl("file://" + text); }

NamedPoses withNames(const NamedPoses& poses, std::string (*convert)(const std::string&)) {
  NamedPoses converted;
  for (const auto& [name, pose] : poses) converted[convert(name)] = pose;
  return converted;
}

ProjectRecord recordIn(const json& stored) {
  ProjectRecord record;
  for (const json& photo : stored.at("photos")) {
    record.photos.push_back(
        {unescaped(photo.at("file")), std::stoull(photo.at("digest").get<std::string>(), nullptr, 16),
         photo.contains("taken") ? std::optional(photo.at("taken").get<double>()) : std::nullopt, photo.at("present")});
  }
  const json& flags = stored.at("flags");
  record.flags = {unescaped(flags.at("control")),
                  unescaped(flags.at("crs")),
                  unescaped(flags.at("check")),
                  flags.at("marker_size"),
                  flags.at("bar_length"),
                  unescaped(flags.at("bar_marks")),
                  unescaped(flags.value("positions", "")),
                  unescaped(flags.value("mesh", "")),
                  flags.value("baseline", 0.0),
                  unescaped(flags.value("baseline_from", "")),
                  unescaped(flags.value("baseline_to", ""))};
  record.masks = unescaped(flags.value("masks", ""));
  if (stored.contains("anchor")) {
    const json& anchor = stored.at("anchor");
    record.anchor = {frameFromJson(anchor.at("frame")), withNames(posesFromJson(anchor.at("poses")), unescaped)};
  }
  return record;
}

// Each pose follows its name, which is a list of bytes.
Anchor separateAnchorIn(const json& stored) {
  Anchor anchor{frameFromJson(stored.at("frame")), {}};
  for (const json& entry : stored.at("poses")) {
    const auto name = entry.at(0).get<std::vector<uint8_t>>();
    anchor.poses.merge(posesFromJson(json::object({{std::string(name.begin(), name.end()), entry.at(1)}})));
  }
  return anchor;
}

template <class Value>
std::optional<Value> readProjectFile(const Path& file, Value (*valueIn)(const json&), std::string_view loss) {
  if (!std::filesystem::exists(file)) return std::nullopt;
  const std::string text = readFile(file, limits::kListBytes);
  try {
    if (const json stored = parseJson(text); stored.at("format") == kProjectFormat) return valueIn(stored);
  } catch (const std::exception&) {
    // Named below.
  }
  throw Error(Error::Kind::BadInput,
              fmt::format("{} is damaged or of a newer format. Remove it; {}.", file.string(), loss));
}

}  // namespace

Path projectFileOf(const Path& folder) { return folder / "project.json"; }

std::optional<ProjectRecord> readProjectRecord(const Path& folder) {
  return readProjectFile(projectFileOf(folder), recordIn, "the photos and flags are then taken from the last result");
}

std::optional<Anchor> readSeparateAnchor(const Path& folder) {
  return readProjectFile(folder / "stages/anchor.json", separateAnchorIn, "the model then gets a new frame");
}

void writeProjectRecord(const Path& folder, const ProjectRecord& record) {
  const ProjectFlags& flags = record.flags;
  nlohmann::ordered_json stored{{"format", kProjectFormat},
                                {"flags",
                                 {{"control", escaped(flags.control)},
                                  {"positions", escaped(flags.positions)},
                                  {"mesh", escaped(flags.mesh)},
                                  {"masks", escaped(record.masks)},
                                  {"crs", escaped(flags.crs)},
                                  {"check", escaped(flags.checks)},
                                  {"marker_size", flags.markerSize},
                                  {"bar_length", flags.barLength},
                                  {"bar_marks", escaped(flags.barMarks)},
                                  {"baseline", flags.baseline},
                                  {"baseline_from", escaped(flags.baselineFrom)},
                                  {"baseline_to", escaped(flags.baselineTo)}}},
                                {"photos", json::array()}};
  for (const auto& [name, digest, captureTime, isPresent] : record.photos) {
    stored["photos"].push_back(
        {{"file", escaped(name)}, {"digest", fmt::format("{:016x}", digest)}, {"present", isPresent}});
    if (captureTime) stored["photos"].back()["taken"] = *captureTime;
  }
  if (record.anchor)
    stored["anchor"] = {{"frame", frameToJson(record.anchor->frame)},
                        {"poses", posesToJson(withNames(record.anchor->poses, escaped))}};
  writeFile(projectFileOf(folder), stored.dump(1) + '\n');
}

}  // namespace resurface
