#include "densify/texture/bake_math.h"
#include "densify/texture/sightings_math.h"
#include "gpu/launch/team_cuda.cuh"

RS_CUDA_ITEM_KERNEL(resurface::kernels::ProjectVertices);
RS_CUDA_ITEM_KERNEL(resurface::kernels::DrawFaces);
RS_CUDA_ITEM_KERNEL(resurface::kernels::ObserveFaces);
RS_CUDA_ITEM_KERNEL(resurface::kernels::KeepBestObservations);
RS_CUDA_ITEM_KERNEL(resurface::kernels::PackObservations);
RS_CUDA_TEAM_KERNEL(resurface::kernels::PaintCharts);
