// The kernels of bit_packing.h. A run is one word of 256 successive items, in groups of 32. The packed words are the
// runs' headers, and then their planes.
#pragma once

#include <array>

#include "gpu/base/arithmetic.h"

namespace resurface::kernels {

inline constexpr uint32_t kGroupsPerRun = 8;
inline constexpr uint32_t kItemsPerRun = 32 * kGroupsPerRun;

struct RunHeader {
  uint32_t first;  // the prediction of its first word
  // Two bits a group. 1: each byte is predicted on its own. 2: one more plane marks the words that are 0, which are
  // holes and predict nothing.
  uint32_t modes;
  std::array<uint32_t, kGroupsPerRun> planes;  // per group: which are kept

  [[nodiscard]] RS_SHARED uint32_t length() const {
    uint32_t words = countBits(modes & 0xaaaaU);
    for (uint32_t group = 0; group < kGroupsPerRun; ++group) words += countBits(planes[group]);
    return words;
  }
};

// Differences in base -2, where small ones of either sign have leading zeros, and rounded ones keep their trailing
// zeros.
struct FieldDifferences {
  static constexpr uint32_t kNegativeDigits = 0xaaaaaaaaU;

  uint32_t tops;  // the top bit of each field; no carry leaves one

  static RS_SHARED FieldDifferences of(bool byBytes) { return {byBytes ? 0x80808080U : 0x80000000U}; }

  [[nodiscard]] RS_SHARED uint32_t plus(uint32_t a, uint32_t b) const {
    return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops);
  }
  [[nodiscard]] RS_SHARED uint32_t minus(uint32_t a, uint32_t b) const {
    return ((a | tops) - (b & ~tops)) ^ ((a ^ ~b) & tops);
  }
  [[nodiscard]] RS_SHARED uint32_t encode(uint32_t word, uint32_t before) const {
    return plus(minus(word, before), kNegativeDigits) ^ kNegativeDigits;
  }
  [[nodiscard]] RS_SHARED uint32_t decode(uint32_t code, uint32_t before) const {
    return plus(before, minus(code ^ kNegativeDigits, kNegativeDigits));
  }
};

// Of a 32x32 matrix of bits, by swapping ever smaller blocks.
RS_SHARED void transposeBits(std::array<uint32_t, 32>& rows) {
  uint32_t mask = 0xffff;
  RS_UNROLL
  for (int level = 4; level >= 0; --level) {
    const uint32_t side = 1U << level;
    RS_UNROLL
    for (uint32_t pair = 0; pair < 16; ++pair) {
      const uint32_t row = pair / side * 2 * side + pair % side;
      const uint32_t swapped = (rows[row] >> side ^ rows[row + side]) & mask;
      rows[row] ^= swapped << side;
      rows[row + side] ^= swapped;
    }
    mask ^= mask << (side / 2);
  }
}

template <class Word>
struct PackedRuns {
  Word* words;
  uint32_t items, width;

  [[nodiscard]] RS_SHARED uint32_t count() const { return (items + kItemsPerRun - 1) / kItemsPerRun * width; }
  [[nodiscard]] RS_SHARED uint32_t itemOf(uint32_t run, uint32_t group) const {
    return run / width * kItemsPerRun + 32 * group;
  }
  // Past the end, the last item repeats.
  [[nodiscard]] RS_SHARED Word& at(uint32_t item, uint32_t column) const {
    return words[size_t{lesser(item, items - 1)} * width + column];
  }
};

struct PlanRuns {
  PackedRuns<const uint32_t> runs;
  RunHeader* headers;

  RS_SHARED void operator()(uint32_t run) const {
    const uint32_t column = run % runs.width;
    uint32_t before = runs.at(runs.itemOf(run, 0), column);
    RunHeader& header = headers[run];
    header = {before, 0, {}};
    for (uint32_t group = 0; group < kGroupsPerRun; ++group) {
      const uint32_t first = runs.itemOf(run, group);
      uint32_t byWords = 0;
      uint32_t byBytes = 0;
      bool hasHoles = false;
      for (uint32_t i = 0; i < 32; ++i) {
        const uint32_t word = runs.at(first + i, column);
        hasHoles |= word == 0;
        const uint32_t next = word == 0 ? before : word;
        byWords |= FieldDifferences::of(false).encode(next, before);
        byBytes |= FieldDifferences::of(true).encode(next, before);
        before = next;
      }
      const bool usesBytes = countBits(byBytes) < countBits(byWords);
      header.planes[group] = usesBytes ? byBytes : byWords;
      header.modes |= ((usesBytes ? 1U : 0U) | (hasHoles ? 2U : 0U)) << (2 * group);
    }
  }
};

struct MeasureRuns {
  const RunHeader* headers;
  uint32_t* lengths;

  RS_SHARED void operator()(uint32_t run) const { lengths[run] = headers[run].length(); }
};

struct PackRuns {
  PackedRuns<const uint32_t> runs;
  const RunHeader* headers;
  const uint32_t* starts;
  uint32_t* planes;

  RS_SHARED void operator()(uint32_t run) const {
    const RunHeader& header = headers[run];
    const uint32_t column = run % runs.width;
    uint32_t* next = planes + starts[run];
    uint32_t before = header.first;
    RS_NO_UNROLL
    for (uint32_t group = 0; group < kGroupsPerRun; ++group) {
      const auto differences = FieldDifferences::of((header.modes >> (2 * group) & 1U) != 0);
      const uint32_t first = runs.itemOf(run, group);
      std::array<uint32_t, 32> rows;
      uint32_t holes = 0;
      RS_UNROLL
      for (uint32_t i = 0; i < 32; ++i) {
        const uint32_t word = runs.at(first + i, column);
        holes |= (word == 0 ? 1U : 0U) << i;
        rows[i] = word == 0 ? 0 : differences.encode(word, before);
        before = word == 0 ? before : word;
      }
      if (holes != 0) *next++ = holes;
      transposeBits(rows);
      RS_UNROLL
      for (uint32_t plane = 0; plane < 32; ++plane) {
        if (rows[plane] != 0) *next++ = rows[plane];
      }
    }
  }
};

struct UnpackRuns {
  PackedRuns<uint32_t> runs;
  const RunHeader* headers;
  const uint32_t* starts;
  const uint32_t* planes;

  RS_SHARED void operator()(uint32_t run) const {
    const RunHeader& header = headers[run];
    const uint32_t column = run % runs.width;
    const uint32_t* next = planes + starts[run];
    uint32_t before = header.first;
    RS_NO_UNROLL
    for (uint32_t group = 0; group < kGroupsPerRun; ++group) {
      const auto differences = FieldDifferences::of((header.modes >> (2 * group) & 1U) != 0);
      const uint32_t holes = (header.modes >> (2 * group) & 2U) != 0 ? *next++ : 0;
      const uint32_t kept = header.planes[group];
      std::array<uint32_t, 32> rows;
      RS_UNROLL
      for (uint32_t plane = 0; plane < 32; ++plane) rows[plane] = (kept >> plane & 1U) != 0 ? *next++ : 0;
      transposeBits(rows);
      const uint32_t first = runs.itemOf(run, group);
      RS_UNROLL
      for (uint32_t i = 0; i < 32; ++i) {
        before = differences.decode(rows[i], before);
        if (first + i < runs.items) runs.at(first + i, column) = (holes >> i & 1U) != 0 ? 0 : before;
      }
    }
  }
};

}  // namespace resurface::kernels
