if(NOT RESURFACE_SURF)
  set(without_surf EXCLUDE "/surf[._]")
endif()
resurface_library(features ${without_surf} PUBLIC resurface::gpu PRIVATE aruco)
target_compile_definitions(resurface_features PUBLIC RESURFACE_HAS_SURF=$<BOOL:${RESURFACE_SURF}>)
# Lets loops with conditions vectorise. No result changes, since nothing reads the exception flags.
target_compile_options(resurface_features PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>)
