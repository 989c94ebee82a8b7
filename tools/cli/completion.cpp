#include "pipeline/stages/config.h"
#include "tools/cli/commands.h"

namespace resurface {
namespace {

// CLI11 shows an option's choices only in its type, as in "TEXT:{a,b}".
std::vector<std::string> choicesOf(const CLI::Option& option) {
  if (option.get_name() == "--set") {
    std::vector<std::string> names;
    for (const OptionText& text : listOptions({})) names.push_back(text.name + "=");
    return names;
  }
  const std::string type = option.get_type_name();
  const size_t open = type.find('{');
  return open == std::string::npos ? std::vector<std::string>()
                                   : CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',');
}

}  // namespace

std::vector<std::string> completionsAfter(const CLI::App& app, std::span<const std::string> words) {
  const std::vector<const CLI::App*> commands = app.get_subcommands({});
  for (const CLI::App* command : commands) {
    if (words.size() > 1 && command->get_name() == words[0]) return completionsAfter(*command, words.subspan(1));
  }
  std::vector<std::string> choices;
  const CLI::Option* before =
      words.size() > 1 && words.end()[-2].starts_with('-') ? app.get_option_no_throw(words.end()[-2]) : nullptr;
  const std::string begun = words.empty() ? "" : words.back();
  if (before != nullptr && before->get_expected_min() > 0) {
    choices = choicesOf(*before);
  } else if (begun.starts_with('-')) {
    // get_name() is empty for a flag that --help hides.
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) choices.push_back("--" + name);
    }
  } else {
    for (const CLI::App* command : commands) choices.push_back(command->get_name());
  }
  std::erase_if(choices, [&](const std::string& choice) { return !choice.starts_with(begun); });
  return choices;
}

}  // namespace resurface
