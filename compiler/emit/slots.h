// Without a heap, the result of a task lives in one of a fixed number of slots, like the task itself.
#pragma once

#include "check/relations.h"

namespace mic::emit {

inline bool has_fixed_slots(const check::Program& checked, check::TypeId type) {
  const check::TypeDecl* declared = check::declaration_of(checked, type);
  const check::TypeDeclId future = checked.known[static_cast<size_t>(check::Known::kFuture)];
  return !checked.platform.has_heap && declared != nullptr && declared->module == checked.type_decls[future].module;
}

}  // namespace mic::emit
