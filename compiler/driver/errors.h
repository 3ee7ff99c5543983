// What can go wrong outside the program's text: with files, the C compiler and mic itself.
#pragma once

#include "support/diagnostics.h"

namespace mic::driver {

using Text = std::string_view;

inline constexpr Error<Text, Text> kCannotRead{"E0002", "cannot read '{}': {}"};
inline constexpr Error<Text, Text> kCannotWrite{"E0003", "cannot write '{}': {}"};

inline constexpr Error<Text> kOutputIsInput{"E0004", "the output would overwrite '{}', which is source code"};
inline constexpr Error<Text> kOutputIsForeign{"E0005", "the output would overwrite '{}', which mic did not generate"};
inline constexpr Note<> kChooseOutput{"name another output with -o"};

inline constexpr Error<Text, Text> kNoCCompiler{"E0006", "cannot start the C compiler '{}': {}"};
inline constexpr Note<> kChooseCCompiler{"install gcc or clang, or name a C compiler with --cc or the CC variable"};

inline constexpr Error<Text, int> kCCompilerFailed{"E0007", "the C compiler '{}' failed with status {}"};
inline constexpr Note<Text> kCCompilerSaid{"it said:\n{}"};
inline constexpr Note<> kWhoseFault{
    "if the fault lies in the generated C rather than in your flags or C files, it is a bug in mic: please report it"};

inline constexpr Error<NameId> kUndefinedRuntimeFunction{"E0008", "the linker found no C function named '{}'"};
inline constexpr Note<> kSupplyRuntimeFunction{
    "list the .c or .o file that defines it after the Miri file, or its library with --cflags=-lNAME"};

inline constexpr Error<Text, Text> kCannotStartProgram{"E0009", "cannot start '{}': {}"};
inline constexpr Note<> kMoveCache{"set MIC_CACHE_DIR to a folder where you may write and run programs"};

inline constexpr Error<Text> kInternalError{"E0010", "internal compiler error: {}"};
inline constexpr Note<> kReportBug{"this is a fault in mic, not in your program: please report it, with the source"};

inline constexpr Error<Text> kSystemFailure{"E0011", "{}"};

inline constexpr Error<Text, Text> kCannotMeasure{"E0020", "the size report needs '{}', which failed: {}"};

inline constexpr Error<Text> kNoLibclang{"E0030", "cannot load libclang, which reads C headers: {}"};
inline constexpr Note<> kInstallLibclang{
    "install it, as with 'apt-get install libclang1', or set MIC_LIBCLANG to its file"};
inline constexpr Error<Text> kBadHeader{"E0031", "libclang found errors in '{}'"};
inline constexpr Note<> kGiveHeaderFlags{"if it needs folders or macros, pass -I or -D with --cflags"};

inline constexpr Warning<Text> kCCompilerWarned{"W0001", "the C compiler '{}' gave a warning"};

}  // namespace mic::driver
