// Teams that run side by side share the threads, and take over those of a team that has finished.
#pragma once

namespace resurface::gpu::detail {

// If this thread leads a team, brings its thread count up to date. For the start of a parallel loop.
void claimThreadShare();

}  // namespace resurface::gpu::detail
