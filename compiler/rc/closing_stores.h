// The analysis behind rc/cycles.h.
#pragma once

#include "opt/passes.h"
#include "support/graph.h"

namespace mic::rc {

// Which types can hold which, through subclasses, captures and elements, starting from the classes.
class TypeGraph {
 public:
  explicit TypeGraph(const opt::Context& context);

  // Whether a `value` that a `holder` holds can lead back to it.
  bool leads_back(check::TypeId value, check::TypeId holder) const;
  bool has_cycles() const { return std::ranges::count(components_.has_cycle, true) != 0; }
  bool is_on_cycle(check::TypeId type) const;
  HashSet<check::TypeId> types_reaching(const HashSet<check::TypeId>& classes) const;

 private:
  uint32_t node_of(check::TypeId type);

  mono::Layouts& layouts_;
  HashMap<check::TypeId, uint32_t> nodes_;
  std::vector<check::TypeId> types_;
  Graph edges_;
  Components components_;
};

struct ClosingStore {
  mir::FunctionId function;
  mir::BlockId block;
  size_t statement;
  mir::Place holder;
};

// In the order of each function's statements.
std::vector<ClosingStore> find_closing_stores(const opt::Context& context, const TypeGraph& types);

}  // namespace mic::rc
