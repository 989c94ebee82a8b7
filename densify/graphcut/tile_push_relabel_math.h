// Push-relabel on a lattice, whole in one launch: global relabellings and rounds of discharging take turns, both tile
// by tile (after Vineet and Narayanan, "CUDA Cuts", 2008, and the regions of Delong and Boykov, 2008).
// Heights only guide the pushes. The cut is exact because the last search is complete and finds no excess with a path
// to the sink.
#pragma once

#include "densify/graphcut/tile_math.h"

namespace resurface::kernels {

struct TileSchedule {
  int steps;            // of pushing and relabelling, per visit to a tile
  int sweeps;           // of searching, per visit; one winding tile would otherwise hold up all the others
  int dischargeRounds;  // between global relabellings, at first
  int searchRounds;     // after which a search that has found work may stop, at first
  bool skipQuietTiles;
};

// A list of tiles without repeats.
struct TileQueue {
  uint32_t* tiles;
  uint32_t* count;
  uint32_t* stamps;
  uint32_t stamp;

  RS_SHARED void add(uint32_t tile) const {
    if (gpu::exchange(stamps + tile, stamp) != stamp) tiles[gpu::fetchAdd(count, 1U)] = tile;
  }
};

template <int N>
struct TilePushRelabel {
  using Scratch = TileScratch<N>;
  static constexpr int kTeamSize = LatticeView<N>::kTileNodes;
  static constexpr int kTeamsPerProcessor = N == 6 ? 2 : 1;

  enum TileState : uint32_t { FlowsChanged, Unchanged, AllInDeficit };

  // The control words, which start as zeros: counters, then arrays with a word per tile. A step fills one list
  // while it works off another, and clears the counter for the step after.
  static constexpr size_t kCounters = 8;
  enum Counter { ListLengths = 0, FoundWork = 3, OverflowingLength = 6 };
  enum Array { States, Stamps, OverflowingStamps, Overflowing, Lists, ArrayCount = Lists + 2 };

  TileNetwork<N> network;
  TileSchedule schedule;
  uint32_t* control;
  uint8_t* sinkSide;

  [[nodiscard]] RS_SHARED uint32_t* array(int which) const {
    return control + kCounters + static_cast<size_t>(which) * network.lattice.tileCount;
  }

  // The list that step `step` fills.
  [[nodiscard]] RS_SHARED TileQueue queueOf(uint32_t step) const {
    return {array(Lists + step % 2), control + ListLengths + step % 3, array(Stamps), step};
  }

  // Calls work(team, scratch, tile, the next list) for the tiles of `list`, or for all if it is null.
  template <class Crew, class Work>
  RS_SHARED void visit(const Crew& crew, uint32_t& step, const uint32_t* list, uint32_t count, const Work& work) const {
    ++step;
    if (crew.isLeader()) control[ListLengths + (step + 1) % 3] = control[FoundWork + (step + 1) % 3] = 0;
    crew.step(count, [&](const Crew& team, uint32_t item, Scratch& scratch) {
      work(team, scratch, list == nullptr ? item : list[item], queueOf(step));
    });
  }

  // A breadth-first search from the sink. Returns whether any excess has a path there, and lists the tiles that hold
  // it.
  template <class Crew>
  RS_SHARED bool relabelGlobally(const Crew& crew, uint32_t& step, uint32_t phase) const {
    const TileQueue overflowing{array(Overflowing), control + OverflowingLength, array(OverflowingStamps), phase + 1};
    if (crew.isLeader()) *overflowing.count = 0;
    visit(crew, step, nullptr, network.lattice.tileCount,
          [&](const Crew& team, Scratch& scratch, uint32_t tile, const TileQueue& next) {
            const uint32_t state = array(States)[tile];
            if (state == AllInDeficit) return;
            const bool needsSearch = Tile<N, Crew>(network, team, scratch, tile).startSearch(state == FlowsChanged);
            team.share(1, [&](int) {
              array(States)[tile] = needsSearch ? Unchanged : AllInDeficit;
              if (needsSearch) next.add(tile);
            });
          });
    bool foundWork = false;
    for (uint32_t round = 0; *queueOf(step).count > 0; ++round) {
      // Excess that lies farther off waits for a later search.
      if (foundWork && round >= schedule.searchRounds + phase / 2) break;
      visit(crew, step, queueOf(step).tiles, *queueOf(step).count,
            [&](const Crew& team, Scratch& scratch, uint32_t number, const TileQueue& next) {
              const Tile<N, Crew> tile(network, team, scratch, number);
              const bool overflows = tile.advanceSearch(schedule.sweeps);
              team.share(27, [&](int slot) {
                if (tile.isWoken(slot)) next.add(scratch.around[slot]);
                if (slot != kMiddleSlot || !overflows) return;
                gpu::storeShared(&control[FoundWork + step % 3], 1U);
                overflowing.add(number);
              });
            });

      foundWork |= control[FoundWork + step % 3] != 0;
    }
    return foundWork;
  }

  // Rounds grow with the phase, so that excess gets through in the end however long its path is.
  template <class Crew>
  RS_SHARED void discharge(const Crew& crew, uint32_t& step, uint32_t phase) const {
    const uint32_t* list = array(Overflowing);
    uint32_t count = control[OverflowingLength];
    for (uint32_t round = 0; round < schedule.dischargeRounds + phase / 4 && count > 0; ++round) {
      visit(crew, step, schedule.skipQuietTiles ? list : nullptr,
            schedule.skipQuietTiles ? count : network.lattice.tileCount,
            [&](const Crew& team, Scratch& scratch, uint32_t number, const TileQueue& next) {
              const Tile<N, Crew> tile(network, team, scratch, number);
              tile.discharge(schedule.steps);
              team.share(27, [&](int slot) {
                if (slot != kMiddleSlot && !tile.isWoken(slot)) return;
                gpu::storeShared(&array(States)[scratch.around[slot]], uint32_t{FlowsChanged});
                if (tile.isWoken(slot)) next.add(scratch.around[slot]);
              });
            });

      list = queueOf(step).tiles;
      count = *queueOf(step).count;
    }
  }

  template <class Crew>
  RS_SHARED void operator()(const Crew& crew) const {
    uint32_t step = 0;
    for (uint32_t phase = 0; relabelGlobally(crew, step, phase); ++phase) discharge(crew, step, phase);

    crew.step(network.lattice.tileCount, [&](const Crew& team, uint32_t tile, Scratch&) {
      team.share(kTeamSize, [&](int local) {
        sinkSide[tile * kTeamSize + local] = network.heights[tile * kTeamSize + local] != kInfiniteHeight ? 1 : 0;
      });
    });
  }
};

}  // namespace resurface::kernels
