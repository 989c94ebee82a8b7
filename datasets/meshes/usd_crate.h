// Writes a layer in USD's binary form, the crate, at version 0.8. It has only the kinds of value that a textured mesh
// needs.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "gpu/base/linear.h"

namespace resurface {

class UsdCrate {
 public:
  using Node = uint32_t;  // a prim or a property, which is also the number of its path
  static constexpr Node kRoot = 0;

  // Eight bytes that hold a small value, or say where a larger one is.
  using Value = uint64_t;
  using Fields = std::vector<std::pair<std::string, Value>>;

  UsdCrate();

  Node addPrim(Node parent, const std::string& name, const std::string& type, const Fields& fields = {});
  Node addAttribute(Node prim, const std::string& name, const std::string& type, const Fields& fields = {});
  void addRelationship(Node prim, const std::string& name, Node target);
  void set(Node node, const Fields& fields);

  // Each of these makes a value.
  static Value boolean(bool value);
  static Value uniform();  // a variability
  static Value number(float value);
  Value exactNumber(double value);
  Value vector(const std::array<float, 4>& value);
  Value token(const std::string& text);
  Value string(const std::string& text);
  Value asset(const std::string& path);
  Value prependedToken(const std::string& text);
  Value path(Node node);
  Value array(std::span<const uint32_t> integers);
  Value array(std::span<const Vec2f> vectors);
  Value array(std::span<const Vec3f> vectors);

  // The crate takes nothing more after this.
  std::string finish();

 private:
  enum class SpecType : uint32_t { Attribute = 1, Prim = 6, Root = 7, Relationship = 8 };

  struct Spec {
    SpecType type;
    uint32_t name;                                     // a token
    std::vector<std::pair<uint32_t, Value>> fields{};  // by their names' tokens
    std::vector<Node> children{};
  };

  struct PathTree {
    std::vector<uint32_t> paths, names, jumps;
  };

  Node add(Node parent, SpecType type, const std::string& name, const Fields& fields);
  uint32_t indexOfToken(const std::string& text);
  [[nodiscard]] Value nextAs(uint64_t type) const;
  void listChildren(Node node);
  void walk(Node node, bool hasSibling, PathTree& tree) const;

  std::string bytes_;
  std::map<std::string, uint32_t> tokens_;
  std::string tokenText_;
  std::vector<uint32_t> strings_;  // tokens
  std::vector<Spec> specs_;
};

}  // namespace resurface
