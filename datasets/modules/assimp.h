// The functions of Assimp that we call.
#pragma once

#include <assimp/cimport.h>

#include "datasets/io/module.h"

namespace resurface {

struct AssimpFunctions {
  RS_IMPORT(aiGetErrorString);
  RS_IMPORT(aiImportFileFromMemory);
  RS_IMPORT(aiReleaseImport);
};

inline const AssimpFunctions& libAssimp() {
  static const auto& kFunctions = loadModule<AssimpFunctions>("assimp", "--mesh");
  return kFunctions;
}

}  // namespace resurface
