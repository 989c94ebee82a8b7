// reconstruct PHOTOS DIR: a quick textured model, exported as OBJ.
#include <iostream>

#include "pipeline/export/export.h"
#include "pipeline/run.h"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: reconstruct PHOTOS DIR");
  resurface::Console console;
  resurface::RunRequest request;
  request.data = {argv[1], argv[2]};
  request.config.depth.maxSize = 400;
  const resurface::RunReport report = resurface::run(request, console);
  resurface::exportRun({request.data.output, request.data.output / "model.obj"}, console);
  std::cout << report.stage("sparse")->notes.figure("registered") << " cameras\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
