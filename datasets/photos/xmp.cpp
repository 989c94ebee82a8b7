#include "datasets/photos/xmp.h"

#include <array>
#include <cmath>
#include <pugixml.hpp>

#include "datasets/io/text_table.h"

namespace resurface {
namespace {

// Usual prefixes, each with a part of its namespace's URI. DJI has used several hosts.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kNamespaces{
    {{"drone-dji", "/drone-dji/"}, {"Camera", "pix4d.com/camera"}, {"GPano", "ns.google.com/photos/1.0/panorama"}}};

struct PropertyCollector : pugi::xml_tree_walker {
  std::map<std::string, std::string, std::less<>> values;
  std::map<std::string, std::string_view, std::less<>> usualPrefixes;

  bool for_each(pugi::xml_node& node) override {
    for (const pugi::xml_attribute& attribute : node.attributes()) {
      const std::string_view name = attribute.name();
      for (const auto& [prefix, uri] : kNamespaces) {
        if (name.starts_with("xmlns:") && std::string_view(attribute.value()).find(uri) != std::string_view::npos)
          usualPrefixes[std::string(name.substr(6))] = prefix;
      }
    }
    for (const pugi::xml_attribute& attribute : node.attributes()) add(attribute.name(), attribute.value());
    if (*node.child_value() != '\0') add(node.name(), node.child_value());
    return true;
  }

  void add(std::string name, const char* value) {
    const size_t colon = name.find(':');
    if (const auto usual = usualPrefixes.find(name.substr(0, colon)); usual != usualPrefixes.end())
      name.replace(0, colon, usual->second);
    values.emplace(std::move(name), value);
  }
};

}  // namespace

Xmp::Xmp(std::string_view packet) {
  pugi::xml_document document;
  document.load_buffer(packet.data(), packet.size(),
                       pugi::parse_default | pugi::parse_trim_pcdata | pugi::parse_wnorm_attribute);
  PropertyCollector collector;
  document.traverse(collector);
  values_ = std::move(collector.values);
}

std::string_view Xmp::text(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::string_view() : found->second;
}

std::optional<double> Xmp::number(std::string_view name) const {
  const std::optional<double> value = parseFraction(text(name));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace resurface
