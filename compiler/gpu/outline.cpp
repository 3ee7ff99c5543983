#include "gpu/outline.h"

#include <algorithm>

namespace mic::gpu {
namespace {

using End = mir::Terminator::Kind;
using Kind = Node::Kind;

Nodes sequence(const mir::Function& function, mir::BlockId first, mir::BlockId stop, mir::BlockId loop_exit) {
  Nodes nodes;
  for (mir::BlockId id = first; id; id = function.blocks[id].end.exit) {
    for (const mir::Statement& statement : function.blocks[id].statements) nodes.push_back({.statement = statement});
    const mir::Terminator& end = function.blocks[id].end;
    if (end.kind == End::kLoop) {
      nodes.push_back({.kind = Kind::kLoop,
                       .arms = {sequence(function, end.targets[0], end.step, end.exit),
                                sequence(function, end.step, end.targets[0], end.exit)}});
    } else if (end.opens_region()) {
      Node choice{.kind = Kind::kChoice, .end = end};
      for (const mir::BlockId arm : end.targets) choice.arms.push_back(sequence(function, arm, end.exit, loop_exit));
      nodes.push_back(std::move(choice));
    } else if (end.kind != End::kJump) {
      nodes.push_back({end.kind == End::kReturn ? Kind::kReturn : Kind::kUnreachable});
    } else if (end.targets[0] != stop) {
      nodes.push_back({end.targets[0] == loop_exit ? Kind::kBreak : Kind::kContinue});
    }
  }
  return nodes;
}

}  // namespace

Nodes outline_of(const mir::Function& function) { return sequence(function, mir::BlockId{0}, {}, {}); }

bool can_leave(const Node& node, Kind jump) {
  if (node.kind == Kind::kLoop && jump != Kind::kReturn) return false;
  return node.kind == jump || std::ranges::any_of(node.arms, [&](const Nodes& arm) {
           return std::ranges::any_of(arm, [&](const Node& inner) { return can_leave(inner, jump); });
         });
}

bool can_leave(const Node& node) {
  return can_leave(node, Kind::kBreak) || can_leave(node, Kind::kContinue) || can_leave(node, Kind::kReturn);
}

}  // namespace mic::gpu
