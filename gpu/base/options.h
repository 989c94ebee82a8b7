// Every Options struct has `void fields(OptionVisitor&)`, its one list of fields.
// The command line, the config file, --help and the cache key are all visitors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace resurface {

class OptionVisitor {
 public:
  virtual ~OptionVisitor() = default;
  virtual void operator()(std::string_view name, int& value, int minimum, int maximum, std::string_view help) = 0;
  virtual void operator()(std::string_view name, double& value, double minimum, double maximum,
                          std::string_view help) = 0;
  virtual void operator()(std::string_view name, bool& value, std::string_view help) = 0;
  // Without choices, any text will do.
  virtual void operator()(std::string_view name, std::string& value, const std::vector<std::string>& choices,
                          std::string_view help) = 0;
  // Either `count` numbers or none.
  virtual void operator()(std::string_view name, std::vector<double>& values, size_t count, std::string_view help) = 0;
};

}  // namespace resurface
