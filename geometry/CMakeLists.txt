resurface_library(geometry
  PUBLIC resurface::gpu
  PRIVATE Eigen3::Eigen)
