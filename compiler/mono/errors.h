// What generic code lets through, and an instance of it may then break.
#pragma once

#include "support/diagnostics.h"

namespace mic::mono {

inline constexpr Error<std::string_view, std::string, std::string> kBadOperands{"E0801",
                                                                                "'{}' cannot be applied to {} and {}"};
inline constexpr Error<std::string_view, std::string> kBadOperand{"E0802", "'{}' cannot be applied to {}"};
inline constexpr Error<std::string, std::string> kMismatch{"E0803", "expected {}, found {}"};
inline constexpr Error<std::string> kNotPrintable{"E0804", "{} cannot be printed"};
inline constexpr Error<std::string> kNoZero{"E0805", "a value is needed here, because {} has no zero value"};
inline constexpr Error<NameId> kEndlessInstances{
    "E0807", "'{}' is used with type arguments that keep growing, or are nested too deeply"};
inline constexpr Error<NameId> kUnknownIntrinsic{"E0808", "mic has no intrinsic called '{}'"};
inline constexpr Error<int64_t> kBadArraySize{"E0809", "an Array cannot have the size {}"};
inline constexpr Error<std::string, NameId> kNoMethod{"E0810", "{} has no method '{}' to call"};

inline constexpr Error<NameId, std::string> kCannotExport{"E0830", "'{}' cannot be exported to C: {}"};
inline constexpr Warning<NameId, std::string> kMethodLeftOut{"W0830", "the method '{}' is left out of the header: {}"};
inline constexpr Note<> kMakePrivate{"mark it 'private' to keep it inside the library"};
inline constexpr Error<NameId, std::string> kNotForC{"E0832", "the C function '{}' cannot take or give {}"};
inline constexpr Error<NameId> kNoFunctionPointer{
    "E0833", "the C function '{}' needs a function's own name here, or a lambda that captures nothing"};
inline constexpr Error<NameId, std::string> kBadHeaderField{"E0834",
                                                            "the field '{}' of a struct from a C header cannot be {}"};
inline constexpr Error<> kNoExports{"E0831", "this library exports nothing"};
inline constexpr Note<> kWhatExports{"a library exports the public functions of its entry file, except 'main'"};

inline constexpr Note<std::string> kInInstance{"needed by this code in {}"};

}  // namespace mic::mono
