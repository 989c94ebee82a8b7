#include <fmt/core.h>

#include "pipeline/export/marker_sheet.h"
#include "pipeline/store/overwrite.h"
#include "tools/cli/commands.h"

namespace resurface {

void addMarkersCommand(CLI::App& app, Console& console) {
  auto sheet = std::make_shared<Path>();
  CLI::App* command = app.add_subcommand("markers", "Write a sheet of markers to print, for a true scale");
  command->add_option("SHEET.pdf", *sheet, "The file to write")->required();
  command->callback([sheet, &console] {
    requireReplaceable(*sheet, Content::Other);
    writeFile(*sheet, markerSheet());
    console.line(fmt::format("Wrote {}. Print it at 100%, and run with --marker-size {}mm.", sheet->string(),
                             kSheetMarkerMillimetres));
  });
}

}  // namespace resurface
