// reconstruct PHOTOS DIR: a quick textured model, exported as OBJ.
#include <resurface/resurface.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: reconstruct PHOTOS DIR");
  const resurface::Context context({.onMessage = [](std::string_view line) { std::cerr << line << '\n'; }});
  const resurface::Reconstruction model =
      resurface::run(argv[1], argv[2], {.settings = {"depth.max_size=400"}}, context);
  model.exportTo(model.folder() / "model.obj");
  std::cout << model.cameras().size() << " cameras\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
