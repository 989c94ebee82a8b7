#include "datasets/meshes/usd_crate.h"

#include <cstring>
#include <limits>

#include "datasets/io/files.h"

namespace resurface {
namespace {

// The crate's numbers for its types of value.
enum CrateType : uint64_t {
  CrateBool = 1,
  CrateInt = 3,
  CrateFloat = 8,
  CrateDouble = 9,
  CrateString = 10,
  CrateToken = 11,
  CrateAsset = 12,
  CrateVec2f = 20,
  CrateVec3f = 24,
  CrateVec4f = 28,
  CrateTokenListOp = 32,
  CratePathListOp = 34,
  CrateTokenVector = 41,
  CrateSpecifier = 42,
  CrateVariability = 44
};

constexpr uint64_t kIsCrateArray = uint64_t{1} << 63U;
constexpr uint64_t kIsInlined = uint64_t{1} << 62U;
constexpr uint64_t kIsCompressed = uint64_t{1} << 61U;
constexpr size_t kCrateHeaderBytes = 88;

uint64_t inlined(CrateType type, uint32_t value) { return kIsInlined | type << 48U | value; }

// After its size: no count of chunks, and one block of LZ4. A block may be one run of literals, which spares a library
// where the integers are packed already.
std::string asLz4(std::string_view bytes) {
  std::string block{'\0', static_cast<char>(lesser<size_t>(bytes.size(), 15) << 4U)};
  if (bytes.size() >= 15) {
    block.append((bytes.size() - 15) / 255, '\xFF');
    block += static_cast<char>((bytes.size() - 15) % 255);
  }
  std::string sized;
  appendPacked(sized, uint64_t{block.size() + bytes.size()});
  return sized.append(block).append(bytes);
}

// The usual step between neighbours, here 0; two bits for each step, which say if it is that or takes one, two or four
// bytes; and those bytes.
std::string packedIntegers(std::span<const uint32_t> values) {
  std::string bytes(sizeof(int32_t) + (values.size() + 3) / 4, '\0');
  for (size_t i = 0; i < values.size(); ++i) {
    const auto step = static_cast<int32_t>(values[i] - (i == 0 ? 0 : values[i - 1]));
    unsigned code = 3;
    if (std::in_range<int16_t>(step)) code = 2;
    if (std::in_range<int8_t>(step)) code = step == 0 ? 0 : 1;
    char& codes = bytes[sizeof(int32_t) + i / 4];
    codes = static_cast<char>(static_cast<unsigned char>(codes) | code << (2 * (i % 4)));
    bytes.append(bitCast<std::array<char, 4>>(step).data(), code == 3 ? 4 : code);
  }
  return asLz4(bytes);
}

std::string counted(uint64_t count, std::string_view bytes) {
  std::string all;
  appendPacked(all, count);
  return all.append(bytes);
}

}  // namespace

// A property's name is stored negated, so no name may be token 0.
UsdCrate::UsdCrate() : bytes_(kCrateHeaderBytes, '\0') { specs_.push_back({SpecType::Root, indexOfToken("")}); }

uint32_t UsdCrate::indexOfToken(const std::string& text) {
  const auto [found, isNew] = tokens_.try_emplace(text, tokens_.size());
  if (isNew) tokenText_.append(text.c_str(), text.size() + 1);
  return found->second;
}

UsdCrate::Node UsdCrate::add(Node parent, SpecType type, const std::string& name, const Fields& fields) {
  const auto node = static_cast<Node>(specs_.size());
  specs_[parent].children.push_back(node);
  specs_.push_back({type, indexOfToken(name)});
  set(node, fields);
  return node;
}

void UsdCrate::set(Node node, const Fields& fields) {
  for (const auto& [name, value] : fields) specs_[node].fields.emplace_back(indexOfToken(name), value);
}

UsdCrate::Node UsdCrate::addPrim(Node parent, const std::string& name, const std::string& type, const Fields& fields) {
  constexpr uint32_t kDef = 0;
  const Node prim = add(parent, SpecType::Prim, name, fields);
  set(prim, {{"specifier", inlined(CrateSpecifier, kDef)}, {"typeName", token(type)}});
  return prim;
}

UsdCrate::Node UsdCrate::addAttribute(Node prim, const std::string& name, const std::string& type,
                                      const Fields& fields) {
  const Node attribute = add(prim, SpecType::Attribute, name, fields);
  set(attribute, {{"typeName", token(type)}});
  return attribute;
}

void UsdCrate::addRelationship(Node prim, const std::string& name, Node target) {
  add(prim, SpecType::Relationship, name, {{"variability", uniform()}, {"targetPaths", path(target)}});
}

UsdCrate::Value UsdCrate::nextAs(uint64_t type) const { return type << 48U | bytes_.size(); }

UsdCrate::Value UsdCrate::boolean(bool value) { return inlined(CrateBool, value ? 1 : 0); }
UsdCrate::Value UsdCrate::uniform() { return inlined(CrateVariability, 1); }
UsdCrate::Value UsdCrate::number(float value) { return inlined(CrateFloat, bitCast<uint32_t>(value)); }
UsdCrate::Value UsdCrate::token(const std::string& text) { return inlined(CrateToken, indexOfToken(text)); }
UsdCrate::Value UsdCrate::asset(const std::string& path) { return inlined(CrateAsset, indexOfToken(path)); }

UsdCrate::Value UsdCrate::string(const std::string& text) {
  strings_.push_back(indexOfToken(text));
  return inlined(CrateString, strings_.size() - 1);
}

UsdCrate::Value UsdCrate::exactNumber(double value) {
  const Value place = nextAs(CrateDouble);
  appendPacked(bytes_, value);
  return place;
}

UsdCrate::Value UsdCrate::vector(const std::array<float, 4>& value) {
  const Value place = nextAs(CrateVec4f);
  appendPacked(bytes_, value);
  return place;
}

UsdCrate::Value UsdCrate::prependedToken(const std::string& text) {
  constexpr uint8_t kHasPrependedItems = 32;
  const Value place = nextAs(CrateTokenListOp);
  appendPacked(bytes_, kHasPrependedItems, uint64_t{1}, indexOfToken(text));
  return place;
}

UsdCrate::Value UsdCrate::path(Node node) {
  constexpr uint8_t kHasExplicitItems = 3;
  const Value place = nextAs(CratePathListOp);
  appendPacked(bytes_, kHasExplicitItems, uint64_t{1}, node);
  return place;
}

UsdCrate::Value UsdCrate::array(std::span<const uint32_t> integers) {
  constexpr size_t kMinPacked = 16;  // readers take a shorter array as plain
  const bool packs = integers.size() >= kMinPacked;
  const Value place = kIsCrateArray | (packs ? kIsCompressed : 0) | nextAs(CrateInt);
  bytes_ += counted(integers.size(), packs ? packedIntegers(integers) : std::string(bytesOf(integers)));
  return place;
}

// Readers map arrays into memory, so they are aligned.
UsdCrate::Value UsdCrate::array(std::span<const Vec2f> vectors) {
  bytes_.resize((bytes_.size() + 7) / 8 * 8);
  const Value place = kIsCrateArray | nextAs(CrateVec2f);
  bytes_ += counted(vectors.size(), bytesOf(vectors));
  return place;
}

UsdCrate::Value UsdCrate::array(std::span<const Vec3f> vectors) {
  bytes_.resize((bytes_.size() + 7) / 8 * 8);
  const Value place = kIsCrateArray | nextAs(CrateVec3f);
  bytes_ += counted(vectors.size(), bytesOf(vectors));
  return place;
}

void UsdCrate::listChildren(Node node) {
  for (const bool arePrims : {true, false}) {
    std::vector<uint32_t> names;
    for (const Node child : specs_[node].children) {
      if ((specs_[child].type == SpecType::Prim) == arePrims) names.push_back(specs_[child].name);
    }
    if (names.empty()) continue;
    set(node, {{arePrims ? "primChildren" : "properties", nextAs(CrateTokenVector)}});
    bytes_ += counted(names.size(), bytesOf(std::span(names)));
  }
}

// Depth first. A jump says what follows a node: -2 nothing, -1 a child, 0 a sibling, or else a child, and a sibling
// that far on.
void UsdCrate::walk(Node node, bool hasSibling, PathTree& tree) const {
  const Spec& spec = specs_[node];
  const size_t own = tree.paths.size();
  const bool isProperty = spec.type == SpecType::Attribute || spec.type == SpecType::Relationship;
  tree.paths.push_back(node);
  tree.names.push_back(isProperty ? -spec.name : spec.name);
  tree.jumps.push_back(hasSibling ? 0 : -2U);
  if (spec.children.empty()) return;
  for (const Node child : spec.children) walk(child, child != spec.children.back(), tree);
  tree.jumps[own] = hasSibling ? tree.paths.size() - own : -1U;
}

std::string UsdCrate::finish() {
  std::vector<uint32_t> fieldNames, fieldSets, nodes, firstFields, types;
  std::vector<Value> values;
  for (Node node = 0; node < specs_.size(); ++node) {
    listChildren(node);
    nodes.push_back(node);
    firstFields.push_back(fieldSets.size());
    types.push_back(static_cast<uint32_t>(specs_[node].type));
    for (const auto& [name, value] : specs_[node].fields) {
      fieldSets.push_back(values.size());
      fieldNames.push_back(name);
      values.push_back(value);
    }
    fieldSets.push_back(std::numeric_limits<uint32_t>::max());
  }
  PathTree tree;
  walk(kRoot, false, tree);
  const std::array<std::pair<std::array<char, 16>, std::string>, 6> sections{{
      {{"TOKENS"}, counted(tokens_.size(), counted(tokenText_.size(), asLz4(tokenText_)))},
      {{"STRINGS"}, counted(strings_.size(), bytesOf(std::span(strings_)))},
      {{"FIELDS"}, counted(values.size(), packedIntegers(fieldNames) + asLz4(bytesOf(std::span(values))))},
      {{"FIELDSETS"}, counted(fieldSets.size(), packedIntegers(fieldSets))},
      {{"PATHS"},
       counted(nodes.size(), counted(nodes.size(), packedIntegers(tree.paths) + packedIntegers(tree.names) +
                                                       packedIntegers(tree.jumps)))},
      {{"SPECS"}, counted(nodes.size(), packedIntegers(nodes) + packedIntegers(firstFields) + packedIntegers(types))},
  }};
  std::string contents;
  for (const auto& [name, bytes] : sections) {
    appendPacked(contents, name, uint64_t{bytes_.size()}, uint64_t{bytes.size()});
    bytes_ += bytes;
  }
  std::string header = "PXR-USDC";
  appendPacked(header, std::array<uint8_t, 8>{0, 8}, uint64_t{bytes_.size()});
  bytes_.replace(0, header.size(), header);
  return std::move(bytes_) + counted(sections.size(), contents);
}

}  // namespace resurface
