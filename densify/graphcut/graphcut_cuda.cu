#include "densify/graphcut/graph_push_relabel_math.h"
#include "densify/graphcut/max_flow_math.h"
#include "densify/graphcut/moves_math.h"
#include "gpu/launch/launch_cuda.cuh"

#define RS_KERNELS_FOR_VIEW(View)                             \
  RS_CUDA_ITEM_KERNEL(resurface::kernels::ClampFlows<View>);  \
  RS_CUDA_ITEM_KERNEL(resurface::kernels::SumFlow<View>);     \
  RS_CUDA_ITEM_KERNEL(resurface::kernels::CheckEnergy<View>); \
  RS_CUDA_ITEM_KERNEL(resurface::kernels::SumEnergy<View>);   \
  RS_CUDA_ITEM_KERNEL(resurface::kernels::BuildMove<View>);

#define RS_KERNELS_FOR_LATTICE(N)                            \
  RS_KERNELS_FOR_VIEW(resurface::kernels::LatticeView<N>)    \
  RS_CUDA_ITEM_KERNEL(resurface::kernels::SumArcs<N>);       \
  RS_CUDA_ITEM_KERNEL(resurface::kernels::SumTerminals<N>);  \
  RS_CUDA_ITEM_KERNEL(resurface::kernels::SpreadFlows<N>);   \
  RS_CUDA_ITEM_KERNEL(resurface::kernels::InheritLabels<N>); \
  RS_CUDA_PIXEL_KERNEL(resurface::kernels::AverageData<N>);

RS_EACH_CONNECTIVITY(RS_KERNELS_FOR_LATTICE)
RS_KERNELS_FOR_VIEW(resurface::kernels::GraphView)
RS_CUDA_ITEM_KERNEL(resurface::kernels::ApplyMove);
RS_CUDA_ITEM_KERNEL(resurface::kernels::CheckRange);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FindOpposites);
RS_CUDA_ITEM_KERNEL(resurface::kernels::LoadResiduals);
RS_CUDA_ITEM_KERNEL(resurface::kernels::StartSearch);
RS_CUDA_ITEM_KERNEL(resurface::kernels::AdvanceSearch);
RS_CUDA_ITEM_KERNEL(resurface::kernels::ListActive);
RS_CUDA_ITEM_KERNEL(resurface::kernels::Push);
RS_CUDA_ITEM_KERNEL(resurface::kernels::Relabel);
RS_CUDA_ITEM_KERNEL(resurface::kernels::StoreCut);
