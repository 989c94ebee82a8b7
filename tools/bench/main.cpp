// resurface_bench DATA [--benchmark_filter=...]: our kernels beside OpenCV's, PCL's and libmaxflow's.
#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "tools/bench/bench.h"

namespace resurface::bench {

std::vector<Device> devices() {
  return gpu::whyCudaIsUnavailable() ? std::vector{Device::Cpu} : std::vector{Device::Cpu, Device::Cuda};
}

cv::Mat greyPhoto(const Path& data, int index, int width, int height) {
  cv::Mat resized;
  cv::resize(cv::imread(data / fmt::format("fountain-P11/images/{:04}.jpg", index % 11), cv::IMREAD_GRAYSCALE), resized,
             {width, height}, 0, 0, width < 3072 ? cv::INTER_AREA : cv::INTER_CUBIC);
  return resized;
}

void add(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  benchmark::RegisterBenchmark(name.c_str(), body)->UseRealTime()->Unit(benchmark::kMillisecond);
}

void addOnce(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  const auto once = [=](benchmark::State& state) {
    while (state.KeepRunning()) body(state);
  };
  benchmark::RegisterBenchmark(name.c_str(), once)->Iterations(1)->Unit(benchmark::kSecond);
}

void time(benchmark::State& state, const std::function<void()>& work) {
  const auto once = [&] {
    work();
    gpu::synchronize();
  };
  once();
  while (state.KeepRunning()) once();
}

}  // namespace resurface::bench

int main(int argc, char** argv) try {
  using namespace resurface;
  benchmark::Initialize(&argc, argv);
  if (argc != 2 || !std::filesystem::exists(Path(argv[1]) / "fountain-P11")) {
    std::fputs("usage: resurface_bench DATA [--benchmark_filter=REGEX], where DATA holds fountain-P11 and other sets\n",
               stderr);
    return 2;
  }
  cv::setNumThreads(gpu::threadCount());
  bench::addFilters(argv[1]);
  bench::addSurf(argv[1]);
  bench::addAffine(argv[1]);
  bench::addVoting(argv[1]);
  bench::addMatchVoting(argv[1]);
  bench::addCuts(argv[1]);
  bench::addLabelling(argv[1]);
  bench::addPhotos(argv[1]);
  bench::addDetail();
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
