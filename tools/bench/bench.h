#pragma once

#include <benchmark/benchmark.h>

#include <opencv2/core.hpp>

#include "datasets/io/files.h"
#include "gpu/memory/image.h"
#include "resurface/opencv.h"

namespace resurface::bench {

// The CPU, and the GPU if there is one.
std::vector<Device> devices();

// A photo of the fountain set in grey, resized.
cv::Mat greyPhoto(const Path& data, int index, int width, int height);

// Registers a benchmark by the clock on the wall, in milliseconds.
void add(const std::string& name, const std::function<void(benchmark::State&)>& body);

// The same for a body that runs once, and reports in counters.
void addOnce(const std::string& name, const std::function<void(benchmark::State&)>& body);

// Times `work` and the wait for the GPU after it, once it has run a first time.
void time(benchmark::State& state, const std::function<void()>& work);

void addFilters(const Path& data);
void addSurf(const Path& data);
void addAffine(const Path& data);
void addVoting(const Path& data);
void addMatchVoting(const Path& data);
void addCuts(const Path& data);
void addLabelling(const Path& data);
void addPhotos(const Path& data);
void addDetail();

}  // namespace resurface::bench
