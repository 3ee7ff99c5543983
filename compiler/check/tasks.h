// `spawn`.
#pragma once

#include "check/bodies.h"

namespace mic::check {

TypeId check_spawn(Context& cx, ast::ExprId operand);

inline constexpr Error<> kBadSpawn{"E0470", "'spawn' needs a call of a function or a method"};
inline constexpr Note<> kSpawnAFunction{"put the work in a function, and spawn a call of that"};

}  // namespace mic::check
