resurface_library(densify
  SOURCES depth/backdrop.cpp depth/depth_maps.cpp depth/patch_match.cpp depth/plane_proposals.cpp depth/resample.cpp depth/seeds.cpp
          depth/spill.cpp depth/view_choice.cpp depth/weak_texture.cpp agreement.cpp consensus.cpp fusion.cpp patches.cpp tile_jobs.cpp tiles.cpp
          graphcut/graph_push_relabel.cpp graphcut/graph_search_trees.cpp graphcut/lattice_search_trees.cpp
          graphcut/max_flow.cpp graphcut/moves.cpp graphcut/pyramid.cpp graphcut/tile_push_relabel.cpp
          graphcut/topology.cpp
          labelling/colour_model.cpp labelling/pixel_labelling.cpp labelling/segmentation.cpp
          surface/cell_votes.cpp surface/cleanup.cpp surface/contour.cpp surface/cube_cases.cpp surface/cut.cpp
          surface/gaps.cpp surface/smoothing.cpp
          surface/holes.cpp surface/octree.cpp surface/pieces.cpp surface/solid.cpp surface/surface.cpp
          texture/bake.cpp texture/blocks.cpp texture/charts.cpp texture/photo_choice.cpp texture/raster.cpp
          texture/seams.cpp texture/sightings.cpp texture/simplify.cpp texture/texture.cpp
  SIMD depth/patch_match_cpu.cpp fusion_cpu.cpp surface/cut_cpu.cpp
  CUDA depth/patch_match_cuda.cu depth/resample_cuda.cu fusion_cuda.cu graphcut/graphcut_cuda.cu
       graphcut/tile_push_relabel_cuda.cu labelling/labelling_cuda.cu surface/surface_cuda.cu
  PUBLIC resurface::features resurface::geometry
  PRIVATE meshoptimizer::meshoptimizer)
