// The part of libclang that `mic import-c` uses. It is loaded when needed, so mic builds and runs without it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace mic::driver::clang {

// These mirror <clang-c/Index.h>, whose layouts and numbers never change.
enum class CursorKind : int32_t {
  kStruct = 2,
  kEnum = 5,
  kField = 6,
  kEnumConstant = 7,
  kFunction = 8,
  kVariable = 9,
  kTypedef = 20,
  kMacro = 501,
  kInclusion = 503,
};
enum class TypeKind : int32_t {
  kVoid = 2,
  kBool = 3,
  kUnsignedPlainChar = 4,
  kUnsignedLongLong = 11,
  kSignedPlainChar = 13,
  kLongLong = 19,
  kFloat = 21,
  kDouble = 22,
  kPointer = 101,
  kRecord = 105,
  kEnum = 106,
  kFunction = 111,
  kArray = 112,
  kIncompleteArray = 114,
};
enum class ValueKind : int32_t { kInteger = 1, kFloat = 2, kString = 4 };

struct Text {
  const void* data;
  unsigned flags;
};
struct Cursor {
  CursorKind kind;
  int extra;
  const void* data[3];
};
struct Type {
  TypeKind kind;
  void* data[2];
};
struct Location {
  const void* data[2];
  unsigned offset;
};
struct UnsavedFile {
  const char* name;
  const char* text;
  unsigned long size;
};
using Visitor = int (*)(Cursor child, Cursor parent, void* user);

// clang-format off
#define MIC_LIBCLANG(X) \
  X(createIndex, void*, int, int) \
  X(parseTranslationUnit, void*, void*, const char*, const char* const*, int, UnsavedFile*, unsigned, unsigned) \
  X(getNumDiagnostics, unsigned, void*) X(getDiagnostic, void*, void*, unsigned) X(getDiagnosticSeverity, int, void*) \
  X(formatDiagnostic, Text, void*, unsigned) X(getCString, const char*, Text) X(disposeString, void, Text) \
  X(getTranslationUnitCursor, Cursor, void*) X(visitChildren, unsigned, Cursor, Visitor, void*) \
  X(getCursorSpelling, Text, Cursor) X(getCursorUSR, Text, Cursor) X(getCursorType, Type, Cursor) \
  X(getCursorLocation, Location, Cursor) X(getIncludedFile, void*, Cursor) X(File_isEqual, int, void*, void*) \
  X(getExpansionLocation, void, Location, void**, unsigned*, unsigned*, unsigned*) \
  X(Location_isFromMainFile, int, Location) X(isCursorDefinition, unsigned, Cursor) \
  X(getCanonicalType, Type, Type) X(getPointeeType, Type, Type) X(getArrayElementType, Type, Type) \
  X(getResultType, Type, Type) X(getNumArgTypes, int, Type) X(getArgType, Type, Type, unsigned) \
  X(isFunctionTypeVariadic, unsigned, Type) X(isConstQualifiedType, unsigned, Type) X(Type_getSizeOf, long long, Type) \
  X(getTypeDeclaration, Cursor, Type) X(getTypeSpelling, Text, Type) X(getEnumDeclIntegerType, Type, Cursor) \
  X(getEnumConstantDeclValue, long long, Cursor) X(Cursor_getArgument, Cursor, Cursor, unsigned) \
  X(Cursor_isMacroFunctionLike, unsigned, Cursor) X(getEnumConstantDeclUnsignedValue, unsigned long long, Cursor) \
  X(isInvalidDeclaration, unsigned, Cursor) X(Cursor_Evaluate, void*, Cursor) X(EvalResult_getKind, ValueKind, void*) \
  X(EvalResult_getAsLongLong, long long, void*) X(EvalResult_getAsDouble, double, void*) \
  X(EvalResult_getAsStr, const char*, void*) X(EvalResult_dispose, void, void*) \
  X(disposeTranslationUnit, void, void*) X(disposeIndex, void, void*)
// clang-format on

// A parsed file, whose cursors last as long as it does.
struct Unit {
  using Owner = std::unique_ptr<void, void (*)(void*)>;
  Owner index;
  Owner parsed;
  Cursor root;
};

struct Library {
#define MIC_POINTER(name, result, ...) result (*name)(__VA_ARGS__) = nullptr;
  MIC_LIBCLANG(MIC_POINTER)
#undef MIC_POINTER

  // Tries the file that MIC_LIBCLANG names, or else the usual names. On failure `error` is the reason.
  bool load(std::string& error);

  std::string text(Text given) const;
  std::vector<Cursor> children(Cursor parent) const;
  // Of a C file with this text. Adds its errors to `errors`; has no children if it could not be read at all.
  Unit parse(const std::string& source, const std::vector<std::string>& flags, std::string& errors) const;
};

}  // namespace mic::driver::clang
