#pragma once

#include <string>

namespace resurface {

// Readies GDAL. While this object lives, the errors of its thread are kept rather than printed.
class GdalErrors {
 public:
  GdalErrors();
  GdalErrors(const GdalErrors&) = delete;
  GdalErrors& operator=(const GdalErrors&) = delete;
  ~GdalErrors();

  // Empty if there was none.
  [[nodiscard]] const std::string& first() const { return first_; }

 private:
  std::string first_;
};

}  // namespace resurface
