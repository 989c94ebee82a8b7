resurface_library(geometry
  SOURCES averaging.cpp block_system.cpp bundle_adjustment.cpp bundle_ceres.cpp bundle_iterative.cpp bundle_problem.cpp
          camera.cpp five_point.cpp focal_length.cpp fundamental.cpp
          geodesy.cpp global_poses.cpp lens_model.cpp
          linear_solvers.cpp photo_warp.cpp polynomial.cpp position_averaging.cpp relative_pose.cpp resection.cpp
          rotation.cpp rotation_averaging.cpp sparse_model.cpp triangulation.cpp view_clusters.cpp world_frame.cpp
          voting/curves.cpp voting/dense_votes.cpp voting/morton_order.cpp voting/neighbours.cpp voting/orientation.cpp
          voting/point_voting.cpp voting/ridges.cpp voting/scale.cpp voting/structure.cpp voting/votes.cpp
  SIMD voting/point_voting_cpu.cpp voting/votes_cpu.cpp
  CUDA voting/morton_order_cuda.cu voting/point_voting_cuda.cu voting/votes_cuda.cu
  PUBLIC resurface::gpu
  PRIVATE Ceres::ceres Eigen3::Eigen)
