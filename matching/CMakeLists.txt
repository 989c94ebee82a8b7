resurface_library(matching
  PUBLIC resurface::features resurface::geometry)
