# resurface_embed(TARGET NAME FILE...) builds the files, joined, into `const char* resurface::web::NAME()`.
function(resurface_embed target name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set(includes "")
  set(paths "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND paths ${file})
    string(APPEND includes ".incbin \"${file}\"\n.byte 10\n")
  endforeach()
  # ccache would miss a change to what the assembler includes.
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
// ccache:disable
asm(R"asm(.pushsection .rodata
@name@_bytes:
@includes@.byte 0
.popsection)asm");
extern "C" __attribute__((visibility("hidden"))) const char @name@_bytes[];
namespace resurface::web {
const char* @name@() { return @name@_bytes; }
}
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${paths}")
  target_sources(${target} PRIVATE ${source})
endfunction()
