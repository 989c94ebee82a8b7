#include "pipeline/export/export.h"
#include "tools/cli/commands.h"

namespace resurface {

void addExportCommand(CLI::App& app, Console& console) {
  auto request = std::make_shared<ExportRequest>();
  CLI::App* command =
      app.add_subcommand("export", "Write a run's points, mesh, cameras or depth maps in another format");
  command->add_option("DIR", request->folder, "The folder of a run")->required();
  command
      ->add_option("OUT", request->output, "A file, whose suffix gives the format; or a folder, for cameras and depth")
      ->required();
  command->add_option("--format", request->format, "In place of the suffix")->check(CLI::IsMember(exportFormatNames()));
  command->add_option("--what", request->what, "For PLY, by default the mesh")
      ->check(CLI::IsMember({"points", "mesh", "cameras", "depth"}));
  command->add_flag("--undistort", request->undistort, "With the cameras, write photos of an ideal pinhole camera");
  command->add_flag("--depth", request->withDepth,
                    "With the photos for nerfstudio or splatting, write their depth maps");
  command
      ->add_option_function<std::tuple<std::string, std::string, double>>(
          "--scale",
          [request](const auto& given) {
            request->scale = {std::get<0>(given), std::get<1>(given), std::get<2>(given)};
          },
          "Scale the result so that these two photos were taken so far apart")
      ->type_name("PHOTO PHOTO DISTANCE");
  command->callback([request, &console] { exportRun(*request, console); });
}

}  // namespace resurface
