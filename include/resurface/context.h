// Context: a run's limits, threads, listeners and cancellation.
// Device: where it works. The results are the same bytes on either.
// Error: what any function throws, with the cause and the remedy.
#pragma once

#include "gpu/base/error.h"
#include "gpu/context.h"
#include "gpu/launch/device.h"
