// The header of a library.
#include <fmt/format.h>

#include "emit/c_text.h"
#include "emit/library.h"

namespace mic::emit {
namespace {

constexpr std::string_view kOwnership =
    "Ownership. The library only borrows what you pass it, and copies what it keeps. You own each string, list and "
    "handle that it gives you: free it once, with the function named beside it. A value passed by pointer is "
    "replaced; if it can hold one of those, it must be all zeros or have come from the library, and is freed first.";
constexpr std::string_view kText =
    "Text. Strings are UTF-8, and any other bytes are a panic. Those you pass need no terminator; those you own have "
    "one, which `size` leaves out.";
constexpr std::string_view kCallbacks =
    "Callbacks. The pointer that you pass beside one is its first argument. It borrows its arguments until it "
    "returns, and the library copies its result. It must stay valid while any object keeps it.";
constexpr std::string_view kThreads =
    "Threads. Any number may call at once. A handle, and any that shares objects with it, is for one thread at a time.";
constexpr std::string_view kThreadsWithState =
    "Threads. Any number may call at once. Each has its own module-level values, and a handle stays with the thread "
    "that got it.";
constexpr std::string_view kThreadsWithContext =
    "Threads. A context, with all that came from it, is for one thread at a time. Contexts share nothing.";
constexpr std::string_view kThreadsWithoutLocals =
    "Threads. Only one may be in the library at a time, unless {}_THREAD_LOCAL is defined as a storage class.";

constexpr std::string_view kArena = R"(/* Gives the library its heap. Call it once, before anything else. */
void mi_arena_init(void *memory, size_t size);

/* The least size that the heap could have had, for all that has happened so far. */
size_t mi_arena_high_water(void);

)";

struct Hook {
  std::string_view name;
  std::string_view declaration;
};
constexpr auto kHooks = std::to_array<Hook>({
    {"mi_host_alloc",
     "/* Gives a block aligned for any type, or NULL, which is a panic. */\nvoid *mi_host_alloc(size_t size);"},
    {"mi_host_free", "/* `size` is what was asked for. */\nvoid mi_host_free(void *block, size_t size);"},
    {"mi_host_write", "/* Receives what the Miri code prints. */\nvoid mi_host_write(const char *bytes, size_t size);"},
    {"mi_host_panic",
     "/* Must not return: if it does, it is called again. The line is 0 where it is not known. */\n"
     "void mi_host_panic(const char *message, const char *file, uint32_t line);"},
});

}  // namespace

std::string Library::constants() {
  const check::Module& module = unit_.checked.modules[unit_.checked.entry];
  std::string text;
  for (const ast::StmtId id : module.statements) {
    const ast::Stmt& statement = unit_.checked.tree[id];
    const auto* variables = statement.as<ast::Variables>();
    if (variables == nullptr || variables->visibility > ast::Visibility::kPublic) continue;
    for (const ast::Binding& binding : variables->bindings) {
      const check::Meaning meaning = unit_.checked.pattern_meaning[binding.pattern];
      const auto* name = std::get_if<check::VariableRef>(&meaning);
      if (name == nullptr) continue;
      const check::Variable& constant = unit_.checked.variables[name->variable];
      if (!constant.constant || !check::is_integer(constant.type) || check::bit_width(constant.type) > 64) continue;
      std::string macro = fmt::format("{}_{}", upper_case(unit_.prefix), constant.name);
      while (unit_.names.has(macro)) macro += '_';
      unit_.names.reserve(macro);
      const std::string value = unit_.integer_literal(constant.type, *constant.constant);
      text += block_comment(unit_.comment_above(unit_.checked.entry, statement.span.begin));
      text += fmt::format("#define {} {}\n", macro, value.starts_with('-') ? '(' + value + ')' : value);
    }
  }
  return text.empty() ? text : text + '\n';
}

std::string Library::rules() const {
  const auto exports_any = [&](auto is_wanted) { return std::ranges::any_of(unit_.program.exported_types, is_wanted); };
  std::vector<std::string> paragraphs;
  if (exports_any([&](TypeId type) { return unit_.layouts.of(type).is_managed; })) paragraphs.emplace_back(kOwnership);
  if (exports_any([&](TypeId type) { return unit_.layouts.of(type).shape == Shape::kString; }))
    paragraphs.emplace_back(kText);
  if (exports_any([&](TypeId type) { return boundary_.is_callback(type); })) paragraphs.emplace_back(kCallbacks);
  if (unit_.checked.platform.is_freestanding && has_variables_) {
    paragraphs.push_back(fmt::format(kThreadsWithoutLocals, upper_case(unit_.prefix)));
  } else {
    paragraphs.emplace_back(options_.catch_panics ? kThreadsWithContext : has_state_ ? kThreadsWithState : kThreads);
  }
  std::string text;
  for (const std::string& paragraph : paragraphs) text += block_comment({paragraph}) + '\n';
  return text;
}

std::string Library::hooks(const Runtime& runtime) const {
  std::string arena(unit_.checked.platform.has_arena ? kArena : "");
  std::string text;
  for (const Hook& hook : kHooks) {
    const bool is_replaced = !arena.empty() && (hook.name == "mi_host_alloc" || hook.name == "mi_host_free");
    if (runtime.has(hook.name) && !is_replaced) text += fmt::format("{}\n\n", hook.declaration);
  }
  if (text.empty()) return arena;
  const std::string_view duty =
      unit_.checked.platform.is_freestanding
          ? "The library calls these, and you must define them."
          : "The library calls these, and you may define your own. By default memory comes from malloc, text goes to "
            "stdout, and a panic traps without a word.";
  return arena + block_comment({std::string(duty)}) + '\n' + text;
}

void Library::take_public_runtime(Runtime& runtime) {
  if (!options_.catch_panics) return;
  runtime.add_needs_of("mi_api_status_t mi_api_allocator_t mi_api_panic_t mi_api_context_t");
  public_runtime_ = runtime.take_text() +
                    R"(/* `allocator` is copied; NULL means the hooks below. Gives NULL if there is no memory. */
mi_api_context_t *mi_api_context_open(const mi_api_allocator_t *allocator);

/* Frees the context and all that came from it, whether or not a call failed. NULL is ignored. */
void mi_api_context_close(mi_api_context_t *context);

/* Why the first failed call failed, until the context is closed; NULL if none has. */
const mi_api_panic_t *mi_api_context_panic(const mi_api_context_t *context);

)";
  runtime.add_needs_of(public_runtime_);
}

std::string Library::write_header(const Runtime& runtime) const {
  const std::string body = constants_ + public_runtime_ + boundary_.definitions() + prototypes_ + hooks(runtime);
  return fmt::format(R"(#ifndef {0}_H_INCLUDED
#define {0}_H_INCLUDED

{1}#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

{2}#ifdef __cplusplus
}}
#endif

#endif
)",
                     upper_case(unit_.prefix), rules(),
                     rename_words(body, [](std::string_view word) { return word == "mi_Unit" ? "uint8_t" : ""; }));
}

}  // namespace mic::emit
