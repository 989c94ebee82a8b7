// Nearest descriptors as a product of matrices of bytes, on tensor cores. A warp multiplies tiles of 8 queries by 8
// candidates. Thread t holds a quarter of query t / 4 and of candidate t / 4, and gets the products of that query with
// candidates 2 (t % 4) and 2 (t % 4) + 1; see "Matrix Fragments for mma.m8n8k16" in the PTX manual.
#include <algorithm>

#include "gpu/launch/runtime.h"
#include "matching/descriptors/descriptor_matching_math.h"

namespace resurface::kernels {
namespace {

constexpr int kTile = 8;
constexpr int kQueryTiles = 4;  // per block; they share each load of candidates
constexpr int kQueriesPerBlock = kTile * kQueryTiles;
constexpr int kWarps = 4;               // per block; they take turns at the tiles of candidates
constexpr int kSearchesPerLaunch = 24;  // a kernel's arguments hold 4 KiB

struct SearchBatch {
  DescriptorSearch searches[kSearchesPerLaunch];
  NearestTwo* results[kSearchesPerLaunch];
};

// For 16 values of each descriptor.
[[maybe_unused]] __device__ __forceinline__ void addProducts(int query, int candidate, int (&sums)[2]) {
#if __CUDA_ARCH__ >= 750
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+r"(sums[0]), "+r"(sums[1])
      : "r"(query), "r"(candidate));
#else
  // Volta's tensor cores take no bytes.
  constexpr unsigned kWholeWarp = ~0U;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const int row = __shfl_sync(kWholeWarp, query, quarter, 4);
    for (int k = 0; k < 2; ++k)
      sums[k] = __dp4a(row, __shfl_sync(kWholeWarp, candidate, threadIdx.x % 4 * 8 + 4 * k + quarter), sums[k]);
  }
#endif
}

// For 32 values, and two tiles of queries.
__device__ __forceinline__ void addProducts(int2 upper, int2 lower, int2 candidate, int (&upperSums)[2],
                                            int (&lowerSums)[2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(upperSums[0]), "+r"(upperSums[1]), "+r"(lowerSums[0]), "+r"(lowerSums[1])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(candidate.x), "r"(candidate.y));
#else
  addProducts(upper.x, candidate.x, upperSums);
  addProducts(upper.y, candidate.y, upperSums);
  addProducts(lower.x, candidate.x, lowerSums);
  addProducts(lower.y, candidate.y, lowerSums);
#endif
}

// This thread's quarter of a descriptor. The order of the terms in a dot product is free, so it takes whole vectors.
template <int Words>
struct Quarter {
  int4 parts[Words / 16];

  __device__ __forceinline__ void load(const DescriptorSet& set, int index) {
    const int4* first = static_cast<const int4*>(set.descriptors) + static_cast<size_t>(index) * (Words / 4);
    RS_UNROLL
    for (int part = 0; part < Words / 16; ++part) parts[part] = __ldg(first + 4 * part + threadIdx.x % 4);
  }

  __device__ __forceinline__ int2 wordsAt(int pair) const {
    const int4& part = parts[pair / 2];
    return pair % 2 == 0 ? int2{part.x, part.y} : int2{part.z, part.w};
  }
};

// This thread's two nearest for each of its queries, without the queries' own squared norms.
template <int Words, bool HasBand>
__device__ __forceinline__ void searchShare(const DescriptorSearch& search, int firstQuery,
                                            NearestTwo (&found)[kQueryTiles]) {
  const int row = threadIdx.x % 32 / 4;
  Quarter<Words> queries[kQueryTiles];
  QueryBand<gpu::OneLane> bands[kQueryTiles];
  RS_UNROLL
  for (int tile = 0; tile < kQueryTiles; ++tile) {
    const int query = min(firstQuery + tile * kTile + row, search.endQuery - 1);
    queries[tile].load(search.queries, query);
    if (HasBand) bands[tile] = QueryBand<gpu::OneLane>::of(search, query);
    found[tile] = {-1, kNoCandidateDistance, kNoCandidateDistance};
  }
  const int last = search.endCandidate - 1;
  for (int first = search.firstCandidate + threadIdx.x / 32 * kTile; first <= last; first += kWarps * kTile) {
    Quarter<Words> candidate;
    candidate.load(search.candidates, min(first + row, last));
    int products[kQueryTiles][2] = {};
    RS_UNROLL
    for (int pair = 0; pair < Words / 8; ++pair) {
      RS_UNROLL
      for (int tile = 0; tile < kQueryTiles; tile += 2) {
        addProducts(queries[tile].wordsAt(pair), queries[tile + 1].wordsAt(pair), candidate.wordsAt(pair),
                    products[tile], products[tile + 1]);
      }
    }
    RS_UNROLL
    for (int k = 0; k < 2; ++k) {
      const int index = first + threadIdx.x % 4 * 2 + k;
      if (index > last) continue;
      const int squaredNorm = search.candidates.sums[index].x;
      RS_UNROLL
      for (int tile = 0; tile < kQueryTiles; ++tile) {
        if (HasBand && !bands[tile].holds(search.candidates, index)) continue;
        const int distance = squaredNorm - 2 * products[tile][k];
        NearestTwo& own = found[tile];
        own = {distance < own.distance ? index : own.index, min(own.distance, distance),
               min(own.runnerUpDistance, max(own.distance, distance))};
      }
    }
  }
}

template <int Words>
__global__ __launch_bounds__(32 * kWarps) void findNearestByTiles(const __grid_constant__ SearchBatch batch) {
  const DescriptorSearch search = batch.searches[blockIdx.y];
  const int firstQuery = search.firstQuery + blockIdx.x * kQueriesPerBlock;
  if (firstQuery >= search.endQuery) return;
  NearestTwo found[kQueryTiles];
  if (search.halfWidth > 0) {
    searchShare<Words, true>(search, firstQuery, found);
  } else {
    searchShare<Words, false>(search, firstQuery, found);
  }
  __shared__ NearestTwo shares[4 * kWarps][kQueriesPerBlock];
  RS_UNROLL
  for (int tile = 0; tile < kQueryTiles; ++tile)
    shares[threadIdx.x / 32 * 4 + threadIdx.x % 4][tile * kTile + threadIdx.x % 32 / 4] = found[tile];
  __syncthreads();
  const int query = firstQuery + threadIdx.x;
  if (threadIdx.x >= kQueriesPerBlock || query >= search.endQuery) return;
  NearestTwo all = shares[0][threadIdx.x];
  for (int share = 1; share < 4 * kWarps; ++share) all = nearestOfBoth(all, shares[share][threadIdx.x]);
  const int squaredNorm = search.queries.sums[query].x;
  batch.results[blockIdx.y][query - search.firstQuery] = {all.index, all.distance + squaredNorm,
                                                          all.runnerUpDistance + squaredNorm};
}

}  // namespace

void findNearestOnGpu(std::span<const DescriptorSearch> searches, uint32_t dimensions, NearestTwo* nearest) {
  while (!searches.empty()) {
    SearchBatch batch{};
    dim3 grid(1, std::min<size_t>(searches.size(), kSearchesPerLaunch));
    for (unsigned i = 0; i < grid.y; ++i) {
      const int count = searches[i].endQuery - searches[i].firstQuery;
      batch.searches[i] = searches[i];
      batch.results[i] = nearest;
      nearest += count;
      grid.x = std::max<unsigned>(grid.x, (count + kQueriesPerBlock - 1) / kQueriesPerBlock);
    }
    const auto kernel = dimensions == 64 ? findNearestByTiles<16> : findNearestByTiles<32>;
    kernel<<<grid, 32 * kWarps, 0, gpu::cuda::stream()>>>(batch);
    gpu::cuda::checkLaunch();
    searches = searches.subspan(grid.y);
  }
}

}  // namespace resurface::kernels
