# Keeps the include paths of earlier releases working, by a forwarding header for each line of one table.
set(table ${PROJECT_SOURCE_DIR}/compat/moved_headers.txt)
set(forwarding_headers ${PROJECT_BINARY_DIR}/forwarding)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} rows REGEX "^[^#]")
foreach(row IN LISTS rows)
  separate_arguments(headers UNIX_COMMAND "${row}")
  list(POP_FRONT headers old_path)
  list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
  list(JOIN headers "" includes)
  file(CONFIGURE OUTPUT ${forwarding_headers}/${old_path} @ONLY
       CONTENT "// An include path of an earlier release.\n#pragma once\n\n@includes@")
endforeach()

target_include_directories(resurface_shared INTERFACE $<BUILD_INTERFACE:${forwarding_headers}>)
install(DIRECTORY ${forwarding_headers}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/resurface)
