// Fails if the library changes its host's settings of Eigen.
#include <resurface/sfm.h>

#include <Eigen/Core>

int main() {
  using namespace resurface;
  Eigen::setCpuCacheSizes(1111, 22222, 333333);
  SparseModel model{{{Intrinsics::centred(101, 101, 100)}}, {{0, Pose{}}, {0, Pose{Mat3d::identity(), {1, 0, 0}}}}, {}};
  model.points.push_back({{0, 0, 5}, {{0, {50, 50}, 1, 1}, {1, {31, 50}, 1, 1}}});
  const bool factorised = bundleAdjust(model, {}).solver == BundleSolver::DenseSchur;
  return factorised && Eigen::l1CacheSize() == 1111 && Eigen::l3CacheSize() == 333333 ? 0 : 1;
}
