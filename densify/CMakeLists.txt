resurface_library(densify
  PUBLIC resurface::features resurface::geometry
  PRIVATE Eigen3::Eigen meshoptimizer::meshoptimizer)
