#include "densify/depth/backdrop_math.h"
#include "densify/depth/edge_fattening_math.h"
#include "densify/depth/enclosed_planes_math.h"
#include "densify/depth/resample_math.h"
#include "densify/depth/weak_texture_math.h"
#include "gpu/launch/launch_cuda.cuh"

RS_CUDA_PIXEL_KERNEL(resurface::kernels::Undistort);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::LeaveOutRaysPast);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::ScaleDepths);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::ToFineGrey);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::HalveSmoothly);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::SummariseCells);
RS_CUDA_LANE_KERNEL(resurface::kernels::FitEnclosedPlanes);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::ApplyPlanes);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::ClearBackground);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::RejectEdgeFattening);
