resurface_library(features
  SOURCES detect.cpp extrema.cpp grey.cpp integral_image.cpp surf.cpp
  CUDA extrema_cuda.cu grey_cuda.cu integral_image_cuda.cu surf_cuda.cu
  PUBLIC resurface::gpu)
