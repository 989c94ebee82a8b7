#include "densify/fusion/consensus_math.h"
#include "densify/fusion/fusion_math.h"
#include "densify/fusion/hull_math.h"
#include "densify/tiles/tiles_math.h"
#include "gpu/launch/launch_cuda.cuh"

RS_CUDA_PIXEL_KERNEL(resurface::kernels::FindDepthRanges);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::ClearYieldedDepths);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::TraceHull);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::EmitHullPoints);
RS_CUDA_LANE_KERNEL(resurface::kernels::AgreeOnDepths);
RS_CUDA_ITEM_KERNEL(resurface::kernels::MarkMaskedSights);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FlagFinestPixels);
RS_CUDA_ITEM_KERNEL(resurface::kernels::EmitPoints);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FlagPointsAround);
RS_CUDA_ITEM_KERNEL(resurface::kernels::CopyPointsAround);
