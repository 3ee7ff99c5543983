// The diagnostics of lowering and its flow checks.
#pragma once

#include "support/diagnostics.h"

namespace mic::lower {

inline constexpr Error<NameId> kReadUnassigned{"E0701", "'{}' may be read before it has a value"};
inline constexpr Note<std::string> kHasNoZero{"declared here without one, and {} has no zero value"};

inline constexpr Error<NameId> kUseAfterMove{"E0702", "'{}' is used after it may have been moved"};
inline constexpr Note<> kMovedHere{"moved here"};
inline constexpr Note<> kMovedInEarlierPass{"moved here, in an earlier pass of the loop"};
inline constexpr Note<std::string> kResourcesMove{"{} has a 'drop', so passing, storing or returning it gives it away"};

inline constexpr Error<NameId> kFieldUsedEarly{"E0703", "field '{}' may not have a value yet"};
inline constexpr Error<NameId> kFieldLeftUnset{"E0704", "'init' can finish without giving field '{}' a value"};
inline constexpr Note<std::string> kFieldHasNoZero{"the field has no default, and {} has no zero value"};

inline constexpr Error<> kMissingSuperInit{"E0705", "'init' can finish without calling 'super.init'"};
inline constexpr Error<> kEndlessDefault{"E0706", "this default value needs itself"};

inline constexpr Error<> kTaskChangesArgument{"E0770", "a task cannot change its spawner's variable"};
inline constexpr Note<NameId> kChangedByCallee{"changes to '{}' are meant to reach the caller"};
inline constexpr Note<> kShareWithTask{"have the task return its result, or give it an object or a Channel to share"};

}  // namespace mic::lower
