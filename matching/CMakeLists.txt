resurface_library(matching
  SOURCES descriptor_matching.cpp match_voting.cpp pair_choice.cpp pair_matching.cpp patch_alignment.cpp retrieval.cpp
          structure_from_motion.cpp tracks.cpp
  SIMD descriptor_matching_cpu.cpp
  CUDA descriptor_matching_cuda.cu
  PUBLIC resurface::features resurface::geometry)
