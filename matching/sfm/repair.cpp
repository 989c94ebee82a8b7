#include "matching/sfm/repair.h"

#include "geometry/model/pair_agreement.h"

namespace resurface {
namespace {

std::vector<uint32_t> misfitsOf(const GrowingModel& model, const ViewGraph& graph) {
  const SparseModel& cameras = model.cameras();
  std::vector<const ViewPair*> strongest(cameras.shots.size());
  for (const ViewPair* pair : model.sample().links().strongestFirst()) {
    if (!cameras.isRegistered(pair->first) || !cameras.isRegistered(pair->second)) continue;
    for (const uint32_t photo : {pair->first, pair->second}) {
      if (strongest[photo] == nullptr) strongest[photo] = pair;
    }
  }
  return gpu::collect<uint32_t>(strongest.size(), [&](size_t photo, std::vector<uint32_t>& misfits) {
    const ViewPair* pair = strongest[photo];
    if (pair == nullptr) return;
    const PairAgreement found = agreementOf(cameras.camera(pair->first), cameras.camera(pair->second), graph, *pair);
    if (found.matches > 3 * kAmpleObservations && found.explained < found.matches / 2) misfits.push_back(photo);
  });
}

}  // namespace

void replaceMisfits(Growth& growth, const SparseModel& tagged, const ViewGraph& graph) {
  const std::vector<uint32_t> misfits = misfitsOf(growth.model, graph);
  SparseModel rest = growth.model.cameras();
  if (misfits.empty() || 4 * misfits.size() > rest.registeredPhotos().size()) return;
  for (const uint32_t photo : misfits) rest.shots[photo] = tagged.shots[photo];
  Growth again(GrowingModel(std::move(rest), growth.model.sample()), tagged, graph, growth.entries);
  again.model.settle({1});
  again.addAll({});
  again.model.settle({3, 1});
  if (ModelFit(again.model.cameras(), graph).explained() > ModelFit(growth.model.cameras(), graph).explained())
    growth = std::move(again);
}

void closeLoops(GrowingModel& model, const ViewGraph& graph) {
  const ModelFit before(model.cameras(), graph);
  const size_t open = openLoopsIn(before.pairs).size();
  if (open == 0) return;
  GrowingModel closed = model;
  closed.settle({128, 32, 8, 3, 1});
  const ModelFit after(closed.cameras(), graph);
  if (openLoopsIn(after.pairs).size() < open && after.explained() > before.explained()) model = std::move(closed);
}

}  // namespace resurface
