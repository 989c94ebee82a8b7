// Photos to cameras, points and a mesh:
//
//   const resurface::Reconstruction model = resurface::run("photos", "out");
//   model.exportTo("model.obj");
//
// The papers' kernels and the conversions to other libraries have headers of their own, beside this one.
#pragma once

#include "resurface/context.h"
#include "resurface/reconstruction.h"
#include "resurface/run.h"
