#include <CLI/CLI.hpp>

#include "pipeline/image_tools.h"
#include "pipeline/run.h"
#include "pipeline/vote_tool.h"
#include "tools/commands.h"

namespace resurface {
namespace {

struct Arguments {
  Machine machine;
  ToolFiles files;
  double sigma = 1;
  std::string suffix = "png";
  double gain = 100;
  HarrisOptions harris;
  CannyOptions canny;
  FeatureOptions features{.count = 4000};
  MatchToolOptions match;
  VoteRequest vote;
};

using Work = std::function<std::string(Device, const Arguments&)>;

// CLI11's own range check lets a NaN through.
CLI::Validator above0UpTo(double most) {
  return {[most](const std::string& text) {
            double value = 0;
            return CLI::detail::lexical_cast(text, value) && value > 0 && value <= most
                       ? std::string()
                       : text + " is not a number above 0 and at most " + CLI::detail::to_string(most);
          },
          ""};
}

void addFeatureOptions(CLI::App& command, Arguments& given) {
  command.add_option("--draw", given.files.extra, "Also draw the result into this image");
  command.add_option("--features", given.features.count, "The most per image")->check(CLI::Range(1, 100000));
  command.add_option("--max-size", given.features.maxSize, "The image is halved, or doubled once, to fit this")
      ->check(CLI::Range(32, 16384));
}

void addMatchOptions(CLI::App& command, Arguments& given) {
  addFeatureOptions(command, given);
  command.add_option("--kind", given.features.kind, "The detector")->check(CLI::IsMember({"surf", "sift"}));
  command.add_option("--ratio", given.match.ratio, "Of the nearest distance to the second")->check(above0UpTo(1));
  command.add_flag("--vote", given.match.vote, "Reject false matches by tensor voting in the joint image space");
  CLI::Option* epipolar =
      command.add_option("--epipolar", given.match.epipolar, "Keep what fits a fundamental matrix so found")
          ->check(CLI::IsMember({"ransac", "vote"}));
  command.add_option("--max-error", given.match.maxError, "From that geometry, in pixels")
      ->check(above0UpTo(1e6))
      ->needs(epipolar);
  command.add_option("--fundamental", given.match.fundamental, "Also write that matrix to this file")->needs(epipolar);
}

void addVoteOptions(CLI::App& command, VoteRequest& vote) {
  command.get_option("IN")->description("PLY, PCD, or a text table with a column per dimension");
  command.add_option("--sigma", vote.sigma, "The scale of voting, in the input's units; by default from the data")
      ->check(above0UpTo(1e300));
  command.add_option("--mesh", vote.mesh, "Also write the surfaces to this .ply file");
  command.add_option("--curves", vote.curves, "Also write the curves and creases, as polylines");
  command.add_option("--junctions", vote.junctions, "Also write the junctions");
  command.add_option("--grid", vote.grid, "Also write the dense votes");
  CLI::Option* normals = command.add_flag_callback(
      "--normals", [&vote] { vote.unnamed = UnnamedDirections::Normals; },
      "The second half of a table's unnamed columns are normals");
  command
      .add_flag_callback(
          "--tangents", [&vote] { vote.unnamed = UnnamedDirections::Tangents; },
          "The second half of a table's unnamed columns are tangents")
      ->excludes(normals);
}

}  // namespace

void addToolCommands(CLI::App& app, Console& console) {
  auto given = std::make_shared<Arguments>();
  CLI::App* tool = app.add_subcommand("tool", "Run one kernel on its own")->require_subcommand(1);
  tool->option_defaults()->always_capture_default();
  const auto add = [&](const std::string& name, const char* purpose, const char* output, const Work& work) {
    CLI::App* command = tool->add_subcommand(name, purpose);
    command->add_option("IN", given->files.input, "An image")->required();
    if (name == "match") command->add_option("IN2", given->files.secondInput, "Another image")->required();
    command->add_option("OUT", given->files.output, output)->required();
    given->machine.addOptionsTo(*command);
    command->callback([given, work, &console] {
      std::vector<std::string> warnings;
      const Device device = chooseDevice(given->machine.apply(), warnings);
      for (const std::string& warning : warnings) console.line("warning: " + warning);
      console.line(work(device, *given));
    });
    return command;
  };

  CLI::App* command = add("blur", "Gaussian convolution", "The image to write",
                          [](Device device, const Arguments& a) { return runBlurTool(device, a.files, a.sigma); });
  command->add_option("--sigma", given->sigma, "In pixels");

  command = add("structure-tensor", "The structure tensor's three entries", "The start of the three files' names",
                [](Device device, const Arguments& a) {
                  return runStructureTensorTool(device, a.files, a.sigma, a.suffix, a.gain);
                });
  command->add_option("--sigma", given->sigma, "Of both blurs, in pixels");
  command->add_option("--format", given->suffix, "pfm keeps the values")->check(CLI::IsMember({"png", "tif", "pfm"}));
  command->add_option("--gain", given->gain, "Brightens the pictures")->check(above0UpTo(1e12));

  command = add("harris", "Corners, white on the dimmed image", "The image to write",
                [](Device device, const Arguments& a) { return runHarrisTool(device, a.files, a.harris); });
  command->add_option("--sigma", given->harris.sigma, "Of the structure tensor");
  command->add_option("--kappa", given->harris.kappa, "The response is det - kappa trace^2");
  command->add_option("--threshold", given->harris.threshold, "The least response of a corner");
  command->add_option("--corners", given->files.extra, "Also write a line \"x y response\" per corner to this file");

  command = add("canny", "Edges, white on black", "The image to write",
                [](Device device, const Arguments& a) { return runCannyTool(device, a.files, a.canny); });
  command->add_option("--low", given->canny.low, "An edge continues above this gradient");
  command->add_option("--high", given->canny.high, "An edge starts above this gradient");
  command->add_option_function<double>(
      "--sigma", [given](double sigma) { given->canny.sigma = sigma; },
      "Smooth by this instead of the 5x5 table; 0 for not at all");

  for (const std::string kind : {"surf", "sift"}) {
    addFeatureOptions(*add(kind, "Keypoints and descriptors", "The text file to write",
                           [kind](Device device, const Arguments& a) {
                             return runFeatureTool(device, a.files, {kind, a.features.count, a.features.maxSize});
                           }),
                      *given);
  }

  command = add("match", "Matching features", "Gets a line \"x1 y1 x2 y2\" per match",
                [](Device device, const Arguments& a) { return runMatchTool(device, a.files, a.features, a.match); });
  addMatchOptions(*command, *given);

  command =
      add("vote", "Tensor voting in 2 to 8 dimensions", "Every point with its saliencies: .ply, .pcd, .csv or text",
          [&console](Device device, const Arguments& a) {
            return runVoteTool(device, a.files.input, a.files.output, a.vote, console);
          });
  addVoteOptions(*command, given->vote);
}

}  // namespace resurface
