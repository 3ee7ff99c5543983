// Every phase recurses over expressions, and a chain of operators is as deep as it is long.
#pragma once

#include <functional>

namespace mic {

// Calls `work` on a stack of gigabytes, whose pages cost nothing until they are touched. Passes its exception on.
void call_on_large_stack(const std::function<void()>& work);

}  // namespace mic
