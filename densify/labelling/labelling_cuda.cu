#include "densify/labelling/pixel_labelling_math.h"
#include "densify/labelling/segmentation_math.h"
#include "gpu/launch/launch_cuda.cuh"

RS_CUDA_PIXEL_KERNEL(resurface::kernels::WriteContrasts);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::WriteColourCosts);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::WriteMask);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::DescribePixels);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::WriteStereoCosts);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::WriteEdgeWeights);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::WriteGreyCosts);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::WriteLabelImage);
RS_CUDA_PIXEL_KERNEL(resurface::kernels::RateMatches);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FillOcclusions);
