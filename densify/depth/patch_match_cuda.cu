#include "densify/depth/pass_result_math.h"
#include "gpu/launch/team_cuda.cuh"

RS_CUDA_PIXEL_KERNEL(resurface::kernels::FillQuads);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::FillInverseDepths);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::StartPlanes);
RS_CUDA_LANE_KERNEL(resurface::kernels::ChooseSources);
RS_CUDA_LANE_KERNEL(resurface::kernels::SweepPlanes);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::FinishMap);
RS_CUDA_ITEM_KERNEL(resurface::kernels::RoundMap);
RS_CUDA_TEAM_KERNEL(resurface::kernels::ListPendingPixels);
