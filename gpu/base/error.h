#pragma once

#include <stdexcept>
#include <string>

namespace resurface {

// The one exception type. Its message names the cause and the remedy.
class Error : public std::runtime_error {
 public:
  // The values are the program's exit statuses. Only a Context cancels.
  enum class Kind { NoReconstruction = 1, BadInput = 2, OutOfResource = 3, Internal = 4, Cancelled = 5 };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace resurface
