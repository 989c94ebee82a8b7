#include "compat/frame.h"

namespace resurface {

Frame RunFolder::frame() const {
  const WorldFrame world = worldFrame();
  return {world.localOrigin, world.up, world.geodeticOrigin};
}

}  // namespace resurface
