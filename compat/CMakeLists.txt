resurface_library(compat PUBLIC resurface::commands)
