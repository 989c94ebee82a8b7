#include "pipeline/stages/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <charconv>
#include <regex>
#include <sstream>

#include "datasets/io/limits.h"
#include "datasets/io/text_table.h"
#include "gpu/base/error.h"
#include "pipeline/base/stage_names.h"

namespace resurface {
namespace {

void visitHeading(Config& config, std::string_view heading, OptionVisitor& visitor) {
  if (heading == "input") {
    config.input.fields(visitor);
    config.project.fieldsOfInput(visitor);
  }
  for (const StageType& type : config.stages) {
    if (type.options && type.heading() == heading) type.options->visit(config, visitor);
  }
  if (heading == stage::kSparse) config.project.fieldsOfSparse(visitor);
}

class Lister : public OptionVisitor {
 public:
  Lister(std::string_view stage, std::vector<OptionText>& options) : stage_(stage), options_(options) {}

  void operator()(std::string_view name, int& value, int /*minimum*/, int /*maximum*/, std::string_view help) override {
    add(name, fmt::to_string(value), help);
  }
  void operator()(std::string_view name, double& value, double /*minimum*/, double /*maximum*/,
                  std::string_view help) override {
    add(name, fmt::to_string(value), help);
  }
  void operator()(std::string_view name, bool& value, std::string_view help) override {
    add(name, fmt::to_string(value), help);
  }

  void operator()(std::string_view name, std::string& value, const std::vector<std::string>& choices,
                  std::string_view help) override {
    add(name, value, fmt::format("{}{}{}", help, choices.empty() ? "" : ": ", fmt::join(choices, " or ")));
    options_.back().isText = true;
  }
  void operator()(std::string_view name, std::vector<double>& values, size_t /*count*/,
                  std::string_view help) override {
    add(name, fmt::format("[{}]", fmt::join(values, ",")), help);
  }

 private:
  void add(std::string_view name, std::string value, std::string_view help) {
    options_.push_back({fmt::format("{}.{}", stage_, name), std::move(value), std::string(help)});
  }

  std::string_view stage_;
  std::vector<OptionText>& options_;
};

// Sets the field of one name from text, and says what was wrong if it could not.
class Setter : public OptionVisitor {
 public:
  Setter(std::string_view name, std::string_view text) : name_(name), text_(text) {}

  [[nodiscard]] const std::string& problem() const { return problem_; }

  void operator()(std::string_view name, int& value, int minimum, int maximum, std::string_view /*help*/) override {
    if (name == name_) parse(value, minimum, maximum, "a whole number");
  }
  void operator()(std::string_view name, double& value, double minimum, double maximum,
                  std::string_view /*help*/) override {
    if (name == name_) parse(value, minimum, maximum, "a number");
  }
  void operator()(std::string_view name, bool& value, std::string_view /*help*/) override {
    if (name != name_) return;
    problem_ = text_ == "true" || text_ == "false" ? "" : "the value must be true or false";
    if (problem_.empty()) value = text_ == "true";
  }

  void operator()(std::string_view name, std::string& value, const std::vector<std::string>& choices,
                  std::string_view /*help*/) override {
    if (name != name_) return;
    const bool valid = choices.empty() || std::ranges::find(choices, text_) != choices.end();
    problem_ = valid ? "" : fmt::format("in this build the value must be {}", fmt::join(choices, " or "));
    if (valid) value = text_;
  }

  void operator()(std::string_view name, std::vector<double>& values, size_t count,
                  std::string_view /*help*/) override {
    if (name != name_) return;
    constexpr std::string_view kSeparators = "[], \t\n";
    std::vector<double> parsed;
    bool valid = true;
    for (size_t at = text_.find_first_not_of(kSeparators); at < text_.size() && valid;) {
      const size_t end = text_.find_first_of(kSeparators, at);
      parsed.push_back(parseNumber(text_.substr(at, end - at)).value_or(NAN));
      valid = std::isfinite(parsed.back());
      at = text_.find_first_not_of(kSeparators, end);
    }
    valid = valid && (parsed.empty() || parsed.size() == count);
    problem_ = valid ? "" : fmt::format("the value must be {} numbers with commas between them", count);
    if (valid) values = parsed;
  }

 private:
  template <class T>
  void parse(T& value, T minimum, T maximum, std::string_view kind) {
    T parsed{};
    const auto [end, failure] = std::from_chars(text_.begin(), text_.end(), parsed);
    const bool valid = failure == std::errc() && end == text_.end() && parsed >= minimum && parsed <= maximum;
    problem_ = valid ? "" : fmt::format("the value must be {} from {} to {}", kind, minimum, maximum);
    if (valid) value = parsed;
  }

  std::string_view name_;
  std::string_view text_;
  std::string problem_ = "there is no such option; `resurface run --help-options` lists them";
};

void assign(Config& config, std::string_view stage, std::string_view name, std::string_view text,
            std::string_view where) {
  Setter setter(name, text);
  visitHeading(config, stage, setter);
  if (setter.problem().empty()) return;
  throw Error(Error::Kind::BadInput, fmt::format("{} {}.{}={}: {}.", where, stage, name, text, setter.problem()));
}

std::string wordsOf(const toml::node& value, const std::string& where) {
  const toml::array* list = value.as_array();
  if (list == nullptr ? value.is_table() : !std::ranges::all_of(*list, &toml::node::is_value))
    throw Error(Error::Kind::BadInput,
                where + " tables and lists do not nest here. Write OPTION = VALUE under [STAGE].");
  if (value.is_string()) return value.value_or(std::string());
  if (value.is_floating_point()) return fmt::to_string(value.value_or(0.0));
  std::ostringstream text;
  text << toml::node_view(value);
  return text.str();
}

}  // namespace

void Config::set(std::string_view assignment) {
  const size_t dot = assignment.find('.');
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || dot > equals) {
    throw Error(Error::Kind::BadInput,
                fmt::format("--set {}: write it as STAGE.OPTION=VALUE, such as mesh.cell=3.", assignment));
  }
  assign(*this, assignment.substr(0, dot), assignment.substr(dot + 1, equals - dot - 1), assignment.substr(equals + 1),
         "--set");
  assigned.emplace(assignment.substr(0, equals));
}

void Config::load(const Path& file) {
  const auto at = [&](const toml::source_region& source) {
    return fmt::format("{}, line {}:", file.string(), source.begin.line);
  };
  const std::string text = readFile(file, limits::kConfigBytes);
  if (std::cmp_greater(std::ranges::count(text, '.'), limits::kConfigDots)) {
    throw Error(Error::Kind::BadInput, fmt::format("{} has more dots than the limit of {}. Name each option as "
                                                   "OPTION = VALUE, under a heading such as [mesh].",
                                                   file.string(), limits::kConfigDots));
  }
  toml::table tables;
  try {
    // TOML allows no line to end in a bare CR.
    tables = toml::parse(std::regex_replace(text, std::regex("\r\n?"), "\n"));
  } catch (const toml::parse_error& problem) {
    throw Error(Error::Kind::BadInput, fmt::format("{} {}. The file should be TOML, with a table per stage.",
                                                   at(problem.source()), problem.description()));
  }
  for (const auto& [stage, options] : tables) {
    if (!options.is_table()) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("{} {} belongs to no stage. Put it under a heading such as [mesh].", at(options.source()),
                              stage.str()));
    }
    for (const auto& [name, value] : *options.as_table())
      assign(*this, stage.str(), name.str(), wordsOf(value, at(value.source())), at(value.source()));
  }
}

std::vector<OptionText> listOptions(Config config, std::string_view heading) {
  std::vector<OptionText> options;
  Lister lister(heading, options);
  visitHeading(config, heading, lister);
  return options;
}

std::vector<OptionText> listOptions(const Config& config) {
  std::vector<OptionText> options = listOptions(config, "input");
  for (const StageType& type : config.stages)
    std::ranges::move(listOptions(config, type.name), std::back_inserter(options));
  return options;
}

std::string textOfOptions(Config config, const StageType& stage) {
  std::vector<OptionText> options;
  Lister lister(stage.heading(), options);
  if (stage.options) stage.options->visit(config, lister);
  std::string text;
  for (const OptionText& option : options) text += fmt::format(" {}={}", option.name, option.value);
  return text;
}

std::string Config::toToml() const {
  std::ostringstream text;
  std::string table;
  for (const OptionText& option : listOptions(*this)) {
    const size_t dot = option.name.find('.');
    if (std::exchange(table, option.name.substr(0, dot)) != option.name.substr(0, dot)) text << "\n[" << table << "]\n";
    text << option.name.substr(dot + 1) << " = ";
    if (option.isText) {
      text << toml::toml_formatter(toml::value(option.value), toml::format_flags::allow_unicode_strings) << '\n';
    } else {
      text << option.value << '\n';
    }
  }
  return "# The options of this run, which `resurface run --config` repeats.\n" + text.str();
}

}  // namespace resurface
