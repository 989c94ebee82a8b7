#include "features/filters/corners_math.h"
#include "gpu/launch/launch_cuda.cuh"

RS_CUDA_LANE_KERNEL(resurface::kernels::AddGradientProducts);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::HarrisResponse);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::FlagPeaks);
