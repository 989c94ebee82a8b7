// Names that release fd99df0 had, for programs that were written against it. Every include path of that release brings
// this file along, so it includes none of ours.
#pragma once

namespace resurface {}  // namespace resurface
