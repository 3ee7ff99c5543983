// A function's regions as a tree, which is easier to cut up than its blocks.
#pragma once

#include "mir/mir.h"

namespace mic::gpu {

struct Node;
using Nodes = std::vector<Node>;

struct Node {
  enum class Kind : uint8_t { kStatement, kUnreachable, kChoice, kLoop, kBreak, kContinue, kReturn };

  Kind kind = Kind::kStatement;
  mir::Statement statement;
  mir::Terminator end;      // Of a choice.
  std::vector<Nodes> arms;  // Of a choice; or a loop's body and its step.
};

Nodes outline_of(const mir::Function& function);

// Whether the test holds for the node or for one inside it.
template <class Test>
bool any_node(const Node& node, const Test& test) {
  if (test(node)) return true;
  for (const Nodes& arm : node.arms) {
    for (const Node& inner : arm) {
      if (any_node(inner, test)) return true;
    }
  }
  return false;
}

// Whether control can jump out of the node in this way.
bool can_leave(const Node& node, Node::Kind jump);
bool can_leave(const Node& node);

}  // namespace mic::gpu
