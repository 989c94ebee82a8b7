resurface_library(geometry
  PUBLIC resurface::gpu
  PRIVATE Ceres::ceres Eigen3::Eigen)
