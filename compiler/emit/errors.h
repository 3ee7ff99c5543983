// What a program may do in general, but not on the platform that it is built for.
#pragma once

#include "support/diagnostics.h"

namespace mic::emit {

inline constexpr Error<std::string> kNeedsHeap{"E0850", "{} needs the heap, which --no-heap rules out"};
inline constexpr Note<> kUseValues{
    "use structs, Arrays and the types of system.collections.fixed, and give an f-string straight to 'print'"};

inline constexpr Error<std::string> kNeedsRecursion{"E0851", "{} is recursive, which --no-recursion rules out"};
inline constexpr Note<> kUseLoop{"write a loop, or let the function call itself only as its very last step"};

inline constexpr Error<std::string> kNeedsCLibrary{"E0852", "{} needs the C library, which --freestanding rules out"};
inline constexpr Note<> kCallTheHost{"write what the board offers as a C function, and declare it with 'runtime fn'"};

}  // namespace mic::emit
