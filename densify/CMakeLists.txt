resurface_library(densify
  PUBLIC resurface::features resurface::geometry
  PRIVATE meshoptimizer::meshoptimizer)
