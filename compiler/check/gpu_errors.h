// The diagnostics of GPU code. docs/diagnostics/gpu.md explains each code.
#pragma once

#include "check/errors.h"

namespace mic::check {

// Residency
inline constexpr Error<Text> kNotAccelerable{"E1201", "a value of type '{}' cannot be resident on the device"};
inline constexpr Error<NameId, Text> kFieldNotAccelerable{
    "E1202", "the field '{}' of an 'Accelerable' type has the type '{}', which is not accelerable"};
inline constexpr Error<Text, NameId> kHostTouchesResident{"E1203", "host code cannot {} the resident variable '{}'"};
inline constexpr Error<NameId> kMixedResidency{"E1204", "'{}' is resident, but the other operand is on the host"};
inline constexpr Error<Text, Text> kWrongResidency{"E1205", "this argument is {}, but its parameter takes {}"};
inline constexpr Error<NameId> kUnfitCombination{"E1206", "'{}' cannot take its arguments where they reside"};
inline constexpr Error<> kBadSlice{"E1207", "the 'slice' of a buffer takes one written range of integers"};
inline constexpr Error<Text> kBadReduction{"E1208", "the device cannot reduce {}"};
inline constexpr Note<> kWhatIsAccelerable{
    "use 'bool', numbers of up to 64 bits, tuples of them, or a type that implements 'Accelerable'"};
inline constexpr Note<NameId> kReadBackFirst{"read it back first: 'let copy = {}'"};
inline constexpr Note<> kUploadFirst{"put the value in a 'gpu let' or 'gpu var' first"};
inline constexpr Note<Text> kBecause{"{}"};
inline constexpr Note<> kReductionShape{
    "its whole body must join its two parameters with +, *, &, |, ^, 'min' or 'max'"};

// Device code
inline constexpr Error<Text> kNotPlain{"E1210", "device code cannot hold a value of type '{}'"};
inline constexpr Error<Text, Text> kNotDeviceCallable{"E1211", "device code cannot call '{}', because it {}"};
inline constexpr Error<NameId> kUnsimpleIndex{"E1212", "threads may collide in '{}', because this index is not simple"};
inline constexpr Error<NameId> kBufferIsReadOnly{"E1213", "the buffer '{}' is neither a 'gpu var' nor 'out'"};
inline constexpr Error<Text> kMisplacedAtomic{"E1214", "an atomic operation needs {}"};
inline constexpr Error<Text, Text, Text> kBadComponent{"E1215", "'{}' takes {}, not '{}'"};
inline constexpr Error<NameId, Text> kUnreachableFromDevice{"E1216", "device code cannot use '{}', which is {}"};
inline constexpr Error<NameId, Text> kDeviceChanges{"E1217", "device code cannot change '{}' {}"};
inline constexpr Error<Text> kNotOnDevice{"E1218", "{} cannot stand in device code"};
inline constexpr Note<> kWhatIsPlain{
    "device values are 'bool', numbers of up to 64 bits, and arrays, tuples, structs and enums of them"};
inline constexpr Note<> kWhatIsSimple{
    "join literals, variables and 'kernel' fields with +, - and *; to scatter, use 'Atomic' elements"};

// `forall` and frames
inline constexpr Error<> kNothingResident{"E1220", "this loop must run on the device, but names no resident variable"};
inline constexpr Error<Text> kLeavesDeviceBody{"E1221", "{} cannot leave the body of a device 'forall'"};
inline constexpr Error<Text> kBadFrame{"E1222", "a 'gpu frame' {}"};
inline constexpr Error<Text> kBadPass{"E1223", "a pass {}"};
inline constexpr Note<> kReturnEndsThread{"a bare 'return' ends this thread"};
inline constexpr Note<> kUseTwoBuffers{"write into a second buffer, and swap their roles in the next pass"};

// Kernels
inline constexpr Error<Text> kBadKernel{"E1230", "a 'gpu fn' cannot {}"};
inline constexpr Error<Text> kBadLaunch{"E1231", "this launch {}"};
inline constexpr Error<> kKernelEscapes{"E1232", "a 'Kernel' can only be launched, dropped, or held in a local 'let'"};
inline constexpr Error<Text> kBadShared{"E1233", "'shared' {}"};
inline constexpr Error<Text> kDivergent{"E1234", "not every thread of a block may reach this {}"};
inline constexpr Error<> kBadShuffle{"E1235", "a shuffle takes a number, and a constant offset from 0 to 31"};
inline constexpr Note<> kVariesHere{"this differs from thread to thread"};
inline constexpr Warning<> kGpuContextName{"W1201", "'gpu_context' is deprecated; write 'kernel'"};

}  // namespace mic::check
