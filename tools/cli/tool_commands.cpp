#include <CLI/CLI.hpp>

#include "pipeline/api/run.h"
#include "tools/cli/commands.h"
#include "tools/cli/tool/cut_tools.h"
#include "tools/cli/tool/image_tools.h"
#include "tools/cli/tool/vote_tool.h"

namespace resurface {
namespace {

struct Arguments {
  Machine machine;
  ToolFiles files;
  double sigma = 1;
  std::string suffix = "png";
  std::optional<double> gain;
  HarrisOptions harris;
  CannyOptions canny;
  FeatureOptions features{.count = 4000};
  MatchToolOptions match;
  VoteRequest vote;
  std::vector<int> box;
  int disparities = 0;
  DenoiseOptions denoise;
};

using Work = std::function<std::string(Device, const Arguments&)>;

// CLI11's own range check lets a NaN through.
CLI::Validator above0UpTo(double maximum) {
  return {[maximum](const std::string& text) {
            double value = 0;
            return CLI::detail::lexical_cast(text, value) && value > 0 && value <= maximum
                       ? std::string()
                       : text + " is not a number above 0 and at most " + CLI::detail::to_string(maximum);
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

// Adds a tool with the arguments that all have.
class ToolAdder {
 public:
  ToolAdder(CLI::App& tool, std::shared_ptr<Arguments> given, Console& console)
      : tool_(tool), given_(std::move(given)), console_(console) {}

  CLI::App* operator()(const std::string& name, const char* purpose, const char* output, const Work& work) const {
    CLI::App* command = tool_.add_subcommand(name, purpose);
    command->add_option("IN", given_->files.input, "An image")->required();
    if (name == "match" || name == "stereo")
      command->add_option("IN2", given_->files.secondInput, "Another image")->required();
    command->add_option("OUT", given_->files.output, output)->required();
    given_->machine.addOptionsTo(*command);
    command->callback([given = given_, work, &console = console_] {
      std::vector<std::string> warnings;
      const Device device = chooseDevice(given->machine.apply(), warnings);
      for (const std::string& warning : warnings) console.line("warning: " + warning);
      console.line(work(device, *given));
    });
    return command;
  }

 private:
  CLI::App& tool_;
  std::shared_ptr<Arguments> given_;
  Console& console_;
};

void addFilterTools(const ToolAdder& add, Arguments* given) {
  CLI::App* command = add("blur", "Gaussian convolution", "The image to write",
                          [](Device device, const Arguments& a) { return runBlurTool(device, a.files, a.sigma); });
  command->add_option("--sigma", given->sigma, "In pixels");

  command = add("structure-tensor", "The structure tensor's three entries", "The start of the three files' names",
                [](Device device, const Arguments& a) {
                  if (a.gain && a.suffix == "pfm")
                    throw CLI::ValidationError("--gain", "PFM keeps the values, so drop it");
                  return runStructureTensorTool(device, a.files, a.sigma, a.suffix, a.gain.value_or(100));
                });
  command->add_option("--sigma", given->sigma, "Of both blurs, in pixels");
  command->add_option("--format", given->suffix, "pfm keeps the values")->check(CLI::IsMember({"png", "tif", "pfm"}));
  command->add_option("--gain", given->gain, "Brightens the pictures; by default 100")->check(above0UpTo(1e12));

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
}

void addFeatureTools(const ToolAdder& add, Arguments* given) {
  for (const std::string kind : {"surf", "sift"}) {
    addFeatureOptions(*add(kind, "Keypoints and descriptors", "The text file to write",
                           [kind](Device device, const Arguments& a) {
                             return runFeatureTool(device, a.files, {kind, a.features.count, a.features.maxSize});
                           }),
                      *given);
  }

  CLI::App* command =
      add("match", "Matching features", "Gets a line \"x1 y1 x2 y2\" per match",
          [](Device device, const Arguments& a) { return runMatchTool(device, a.files, a.features, a.match); });
  addMatchOptions(*command, *given);
}

void addCutTools(const ToolAdder& add, Arguments* given, Console& console) {
  CLI::App* command =
      add("segment", "An object cut from its background", "The mask to write; for a folder, a folder of masks",
          [&console](Device device, const Arguments& a) { return runSegmentTool(device, a.files, a.box, console); });
  command->get_option("IN")->description("An image, or a folder of frames to follow the object through");
  command->add_option("--box", given->box, "X0 Y0 X1 Y1, round the object")
      ->expected(4)
      ->allow_extra_args(false)
      ->default_str("");
  command->add_option("--strokes", given->files.extra,
                      "An image: object red and background blue, or white and black on grey");

  command = add(
      "stereo", "The disparities of a rectified pair, left then right", "A .pfm file, or a picture",
      [&console](Device device, const Arguments& a) { return runStereoTool(device, a.files, a.disparities, console); });
  command->add_option("--disparities", given->disparities, "How many, from 0")
      ->check(CLI::Range(1, 4096))
      ->required()
      ->default_str("");

  command = add(
      "denoise", "Noise removed and gaps filled", "The image to write",
      [&console](Device device, const Arguments& a) { return runDenoiseTool(device, a.files, a.denoise, console); });
  command->add_option("--mask", given->files.extra, "An image that is black where pixels are missing");
  command->add_option("--smoothness", given->denoise.smoothness, "The weight of steps between neighbours")
      ->check(CLI::Range(0, 10000));
  command->add_option("--power", given->denoise.power, "Of a step's height, in its cost")->check(CLI::Range(1, 2));
  command->add_option("--truncation", given->denoise.truncation, "The most that this power counts")
      ->check(CLI::Range(1, 65025));
}

}  // namespace

void addToolCommands(CLI::App& app, Console& console) {
  auto given = std::make_shared<Arguments>();
  CLI::App* tool = app.add_subcommand("tool", "Run one kernel on its own")->require_subcommand(1);
  tool->option_defaults()->always_capture_default();
  const ToolAdder add(*tool, given, console);
  addFilterTools(add, given.get());
  addFeatureTools(add, given.get());
  CLI::App* command =
      add("vote", "Tensor voting in 2 to 8 dimensions", "Every point with its saliencies: .ply, .pcd, .csv or text",
          [&console](Device device, const Arguments& a) {
            return runVoteTool(device, a.files.input, a.files.output, a.vote, console);
          });
  addVoteOptions(*command, given->vote);
  addCutTools(add, given.get(), console);
}

}  // namespace resurface
