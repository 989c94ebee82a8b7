// Ownership of PROJ's objects. Only for this folder.
#pragma once

#include <memory>

#include "datasets/modules/proj.h"

namespace resurface {

struct ProjDeleter {
  void operator()(PJ* object) const { libProj().proj_destroy(object); }
  void operator()(PJ_CONTEXT* context) const { libProj().proj_context_destroy(context); }
  void operator()(PJ_OBJ_LIST* list) const { libProj().proj_list_destroy(list); }
  void operator()(PJ_OPERATION_FACTORY_CONTEXT* search) const {
    libProj().proj_operation_factory_context_destroy(search);
  }
};

template <class T = PJ>
using ProjOwned = std::unique_ptr<T, ProjDeleter>;

// One that prints nothing. Throws if PROJ lacks its database.
ProjOwned<PJ_CONTEXT> openProj();

}  // namespace resurface
