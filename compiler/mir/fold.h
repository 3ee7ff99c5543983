// Works out operations on constants, exactly as the generated program would.
#pragma once

#include "mir/mir.h"

namespace mic::mir {

// The number `value` as the number type `type`.
ConstantId convert_constant(Program& program, const Constant& value, TypeId type);

// The result of a statement of an instance, if its operands decide it; else nothing. A named constant is left
// standing, except where that would leave a comparison that C compilers warn is always true.
ConstantId fold(Program& program, const Function& function, const Statement& statement);

// Which target a branch or switch on a constant takes.
std::optional<size_t> decided_target(const Program& program, const Terminator& end);

Int128 least_of(TypeId integer_type);
// That of u128 is -1, as constants hold it.
Int128 greatest_of(TypeId integer_type);
bool is_comparison(ast::BinaryOp op);

}  // namespace mic::mir
