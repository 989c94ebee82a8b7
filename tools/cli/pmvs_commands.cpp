#include "tools/cli/cmvs/pmvs_commands.h"

#include "tools/cli/commands.h"

namespace resurface {

bool isPmvsCommand(std::string_view name) { return name == "pmvs2" || name == "cmvs" || name == "genOption"; }

void addPmvsCommands(CLI::App& app, Console& console) {
  struct Arguments {
    Pmvs2Request request;
    std::vector<std::string> extras;
    size_t maxPhotos = 100;
    PmvsOptions options{.cpu = 8};
  };
  auto given = std::make_shared<Arguments>();
  const auto add = [&](const char* name, const char* description) {
    CLI::App* command = app.add_subcommand(name, description);
    command->add_option("PREFIX", given->request.prefix, "The folder of a CMVS/PMVS set")->required();
    return command;
  };

  CLI::App* pmvs = add("pmvs2", "As PMVS2: write models/OPTIONFILE.ply");
  pmvs->add_option("OPTIONFILE", given->request.optionFile, "Within PREFIX")->required();
  pmvs->add_option("EXTRA", given->extras, "Also write a .patch or a .pset file")
      ->check(CLI::IsMember({"PATCH", "PSET"}));
  pmvs->callback([given, &console] {
    given->request.writesPatch = std::ranges::count(given->extras, "PATCH") > 0;
    given->request.writesPset = std::ranges::count(given->extras, "PSET") > 0;
    runPmvs2(given->request, console);
  });

  CLI::App* cmvs = add("cmvs", "As CMVS: cluster the photos into ske.dat, and write vis.dat");
  cmvs->add_option("MAXIMAGE", given->maxPhotos, "Most photos in a cluster")
      ->check(CLI::Range(2, 100000000))
      ->capture_default_str();
  cmvs->add_option("CPU", given->options.cpu, "Has no meaning here");
  cmvs->callback([given, &console] { runCmvs(given->request.prefix, given->maxPhotos, console); });

  CLI::App* generate = add("genOption", "As genOption: write an option file for each cluster, and pmvs.sh");
  generate->option_defaults()->always_capture_default();
  generate->add_option("LEVEL", given->options.level, "Halvings of the photos");
  generate->add_option("CSIZE", given->options.csize, "One point for a square of so many pixels");
  generate->add_option("THRESHOLD", given->options.threshold, "The least correlation");
  generate->add_option("WSIZE", given->options.wsize, "Written, but it has no meaning here");
  generate->add_option("MINIMAGENUM", given->options.minImageNum, "Photos that must see a point");
  generate->add_option("CPU", given->options.cpu, "Threads");
  generate->callback([given, &console] { runGenOption(given->request.prefix, given->options, console); });
}

}  // namespace resurface
