#include "densify/surface/cleanup_math.h"
#include "densify/surface/contour_math.h"
#include "densify/surface/creases_math.h"
#include "densify/surface/cut_math.h"
#include "densify/surface/decimation_math.h"
#include "densify/surface/gaps_math.h"
#include "densify/surface/holes_math.h"
#include "densify/surface/smoothing_math.h"
#include "gpu/launch/launch_cuda.cuh"

RS_CUDA_ITEM_KERNEL(resurface::kernels::ListBricksAround);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FindLevelStarts);
RS_CUDA_ITEM_KERNEL(resurface::kernels::LinkToParent);
RS_CUDA_ITEM_KERNEL(resurface::kernels::LinkAround);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FindPointsOfCells);
RS_CUDA_ITEM_KERNEL(resurface::kernels::SumTokens);
RS_CUDA_ITEM_KERNEL(resurface::kernels::CollectCellVotes);

RS_CUDA_LANE_KERNEL(resurface::kernels::CountSights);
RS_CUDA_ITEM_KERNEL(resurface::kernels::SettleClearCells);
RS_CUDA_ITEM_KERNEL(resurface::kernels::TakeSideOfVotes);
RS_CUDA_ITEM_KERNEL(resurface::kernels::CountArcs);
RS_CUDA_ITEM_KERNEL(resurface::kernels::WriteArcs);
RS_CUDA_ITEM_KERNEL(resurface::kernels::CopySides);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FindCrossings);
RS_CUDA_ITEM_KERNEL(resurface::kernels::PlaceVertices);
RS_CUDA_ITEM_KERNEL(resurface::kernels::MarchDualCubes);
RS_CUDA_ITEM_KERNEL(resurface::kernels::JoinAlongEdges);
RS_CUDA_ITEM_KERNEL(resurface::kernels::CountMembers);
RS_CUDA_ITEM_KERNEL(resurface::kernels::MarkLargeSets);
RS_CUDA_ITEM_KERNEL(resurface::kernels::MarkWanted);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FlagFacesMarked);
RS_CUDA_ITEM_KERNEL(resurface::kernels::CountCorners);
RS_CUDA_ITEM_KERNEL(resurface::kernels::ListCorners);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FlagManifoldFaces);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FindFans);
RS_CUDA_ITEM_KERNEL(resurface::kernels::GiveEachFanAVertex);
RS_CUDA_ITEM_KERNEL(resurface::kernels::SharpenCreases);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FlagOpenEdges);
RS_CUDA_ITEM_KERNEL(resurface::kernels::DescribeOpenEdges);
RS_CUDA_ITEM_KERNEL(resurface::kernels::JudgeCaps);
RS_CUDA_ITEM_KERNEL(resurface::kernels::JudgeGaps);
RS_CUDA_ITEM_KERNEL(resurface::kernels::ListNeighbours);
RS_CUDA_ITEM_KERNEL(resurface::kernels::RelaxUnsupported);
RS_CUDA_ITEM_KERNEL(resurface::kernels::CopyPositions);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FindVertexNormals);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FilterNormals);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FitVertices);
RS_CUDA_ITEM_KERNEL(resurface::kernels::PrepareCollapses);
RS_CUDA_ITEM_KERNEL(resurface::kernels::ChooseCollapses);
RS_CUDA_ITEM_KERNEL(resurface::kernels::ConfirmCollapses);
RS_CUDA_ITEM_KERNEL(resurface::kernels::RenumberCorners);
RS_CUDA_ITEM_KERNEL(resurface::kernels::FlagRemainingVertices);
