#include "gpu/kernels.h"

#include <algorithm>

#include "check/gpu_facts.h"
#include "check/relations.h"
#include "gpu/errors.h"
#include "mir/device.h"
#include "mir/walk.h"

namespace mic::gpu {
namespace {

using check::TypeId;
using mir::FunctionId;
using mir::Op;
using Model = mir::Function::Model;

constexpr std::string_view kLargeArray = "a thread's own Array of more than 4096 bytes, or an element that holds one,";

// A device cannot build text, so the library's panics keep only the start of their messages.
void shorten_messages(mir::Program& program, mir::Function& function) {
  for (mir::Block& block : function.blocks.values()) {
    std::vector<mir::Statement>& statements = block.statements;
    const auto format = std::ranges::find(statements.rbegin(), statements.rend(), Op::kFormat, &mir::Statement::op);
    if (format == statements.rend() || statements.back().op != Op::kPanic || !format->operands[0].constant()) continue;
    std::string_view start = text_of(program.constant(format->operands[0])->text);
    start = start.substr(0, start.find_last_not_of(" :") + 1);
    statements = {{.op = Op::kPanic, .operands = {program.string(intern(start))}, .span = statements.back().span}};
  }
}

// Neighbouring threads should touch neighbouring memory, and an axis that is multiplied probably counts rows.
void find_row_axes(mir::Function& kernel) {
  mir::for_each_statement(kernel, [&](const mir::Statement& statement) {
    if (statement.op != Op::kBinary || statement.binary_op() != ast::BinaryOp::kMultiply) return;
    mir::for_each_use(statement, [&](mir::LocalId local) { kernel.locals[local].counts_rows = true; });
  });
}

class Separator {
 public:
  Separator(const opt::Context& context, Diagnostics& diagnostics)
      : context_(context), program_(context.program), diagnostics_(diagnostics) {}

  // `site` is the user's code that leads to the function.
  void prepare(FunctionId id, Model model, Span site) {
    mir::Function& function = program_.functions[id];
    function.model = model;
    if (!function.is_users) shorten_messages(program_, function);
    for (mir::Block& block : function.blocks.values()) {
      std::erase_if(block.statements,
                    [](const auto& one) { return one.op == Op::kEndScope || one.op == Op::kCheckReady; });
    }
    opt::simplify(context_, function);
    if (model == Model::kKernel) find_row_axes(function);
    open_.push_back(id);
    mir::for_each_statement(function, [&](mir::Statement& statement) {
      const Span span = function.is_users ? statement.span : site;
      if (!has_failed_) check(function, statement, span);
      if (!has_failed_ && statement.callee()) statement.index = copy_of(statement.callee(), span).index;
    });
    open_.pop_back();
    for (const mir::LocalId parameter : function.parameters()) {
      const mir::Local& local = function.locals[parameter];
      if (model == Model::kKernel && !has_failed_) check_value(local.type, local.is_reference, site);
    }
  }

 private:
  FunctionId copy_of(FunctionId original, Span site) {
    if (const FunctionId known = copies_[original]) {
      if (std::ranges::count(open_, known) != 0) refuse(site, "call a recursive function");
      return known;
    }
    const FunctionId copy = program_.functions.add(program_.functions[original]);
    copies_.set(original, copy);
    prepare(copy, Model::kDevice, site);
    return copy;
  }

  void refuse(Span span, const std::string& what) {
    diagnostics_.report(span, kNotForDevice, what);
    has_failed_ = true;
  }

  void refuse_large_array(Span span) {
    diagnostics_.report(span, kUnsupported, kLargeArray);
    has_failed_ = true;
  }

  // With `may_be_buffer`, its elements may lie elsewhere.
  void check_value(TypeId type, bool may_be_buffer, Span span) {
    const mono::Layout& layout = context_.layouts.of(type);
    const TypeId held = may_be_buffer && layout.element ? layout.element : type;
    if (!check::is_plain(program_.checked, held)) {
      refuse(span, fmt::format("hold a '{}'", check::type_name(program_.checked, held)));
    } else if (context_.layouts.of(held).is_managed) {
      refuse_large_array(span);
    }
  }

  void check(const mir::Function& function, mir::Statement& statement, Span span) {
    const bool only_names = statement.op == Op::kRead || statement.op == Op::kCopy;
    if (statement.result) check_value(function.locals[statement.result].type, only_names, span);
    if (statement.op == Op::kPanic && !statement.operands[0].constant()) refuse(span, "build the text of a panic");
    const std::string_view name = mir::runtime_name(statement);
    const bool is_device_call = name == mir::kBarrier || name == mir::kShuffleDown || name.starts_with("mi_atomic_");
    if (!name.empty() && !is_device_call && name != "mi_panic_index" && (!statement.is_pure || statement.is_foreign))
      refuse(span, "call a function that runs only on the host");
    for (mir::Place& place : statement.places) {
      if (place.root.global()) check_value(program_.type_of(function, place.root), false, span);
      const bool is_buffer =
          place.root.local() && function.locals[place.root.local()].space != mir::Local::Space::kThread;
      // A buffer is changed where it is, whoever else names it.
      if (is_buffer && !place.steps.empty()) place.steps[0].is_unique = true;
      if (!is_buffer && mir::writes_places(statement)) check_value(program_.type_of(function, place.root), false, span);
    }
  }

  const opt::Context& context_;
  mir::Program& program_;
  Diagnostics& diagnostics_;
  SideTable<FunctionId, FunctionId> copies_;
  std::vector<FunctionId> open_;
  bool has_failed_ = false;
};

}  // namespace

std::vector<FunctionId> launched_kernels(const mir::Program& program) {
  if (!program.checked.has_gpu_code) return {};
  std::vector<FunctionId> kernels = program.reached;
  std::erase_if(kernels, [&](FunctionId id) {
    const check::FunctionId source = program.functions[id].source;
    return !source || !program.checked.functions[source].is_kernel;
  });
  return kernels;
}

void separate_device_code(const opt::Context& context, Diagnostics& diagnostics) {
  Separator separator(context, diagnostics);
  for (const FunctionId kernel : launched_kernels(context.program)) {
    const Span span = context.program.functions[kernel].span;
    if (context.program.is_library) return void(diagnostics.report(span, kUnsupported, "a kernel in a library"));
    separator.prepare(kernel, Model::kKernel, span);
  }
}

mir::Program device_program(const mir::Program& program) {
  mir::Program device = program;
  mir::Block launches{.end = {.kind = mir::Terminator::Kind::kReturn, .operand = device.integer(check::kIntType, 0)}};
  for (const FunctionId kernel : launched_kernels(program))
    launches.statements.push_back({.op = Op::kCallRuntime, .index = intern("mi_launch").index, .kernel = kernel});
  mir::Function& entry = device.functions[device.entry];
  entry.locals = {};
  entry.blocks = {};
  entry.blocks.add(std::move(launches));
  device.drops.clear();
  device.catches_panics = false;
  return device;
}

}  // namespace mic::gpu
