if(RESURFACE_SURF)
  set(surf_sources surf.cpp)
  set(surf_simd surf_cpu.cpp)
  set(surf_cuda surf_cuda.cu)
endif()
resurface_library(features
  SOURCES blur.cpp canny.cpp corners.cpp detect.cpp extrema.cpp frame_choice.cpp grey.cpp integral_image.cpp overlay.cpp pixel_regions.cpp
          sharpness.cpp sift.cpp
          ${surf_sources}
  SIMD blur_cpu.cpp canny_cpu.cpp corners_cpu.cpp extrema_cpu.cpp ${surf_simd}
  CUDA blur_cuda.cu canny_cuda.cu corners_cuda.cu extrema_cuda.cu grey_cuda.cu integral_image_cuda.cu sift_cuda.cu
       ${surf_cuda}
  PUBLIC resurface::gpu)
target_compile_definitions(resurface_features PUBLIC RESURFACE_HAS_SURF=$<BOOL:${RESURFACE_SURF}>)
# Lets loops with conditions vectorise. No result changes, since nothing reads the exception flags.
target_compile_options(resurface_features PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>)
