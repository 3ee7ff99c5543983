#include "emit/kernels.h"

#include <fmt/format.h>

#include <algorithm>

#include "mir/device.h"

namespace mic::emit {
namespace {

using mir::LocalId;
using Space = mir::Local::Space;

constexpr std::string_view kAxes = "xyz";
constexpr auto kOwnNames =
    std::to_array<const char*>({"arguments", "given", "range", "start", "count", "at", "x", "y", "z", "kernel", "line",
                                "grid_x", "grid_y", "grid_z", "block_x", "block_y", "block_z", "unused"});

class KernelWriter {
 public:
  KernelWriter(Unit& unit, mir::FunctionId id)
      : unit_(unit),
        id_(id),
        kernel_(unit.program.functions[id]),
        is_loop_(!unit.checked.tree[unit.checked.functions[kernel_.source].syntax].is_gpu),
        scope_(&unit.names) {
    for (const LocalId parameter : kernel_.parameters()) {
      unit.c_type(local(parameter).type);
      if (local(parameter).space == Space::kAxis) axes_.push_back(parameter);
    }
    for (const char* name : kOwnNames) scope_.reserve(name);
    for (const LocalId parameter : kernel_.parameters()) names_.push_back(scope_.claim(text_of(local(parameter).name)));
    std::ranges::stable_sort(axes_, {}, [&](LocalId axis) { return local(axis).counts_rows; });
  }

  std::string launcher_header(const std::string& name) {
    std::vector<std::string> parameters;
    for (const LocalId id : kernel_.parameters()) {
      const Space space = local(id).space;
      if (space == Space::kThread) parameters.push_back(unit_.declarator(local(id).type) + names_[id.index]);
      if (space == Space::kBuffer) parameters.push_back("void *" + names_[id.index]);
      if (space == Space::kAxis && is_loop_)
        parameters.push_back(
            fmt::format("int64_t {0}_start, int64_t {0}_end, bool {0}_is_inclusive", kAxes[axis_of(id)]));
    }
    if (!is_loop_)
      parameters.emplace_back(
          "int64_t grid_x, int64_t grid_y, int64_t grid_z, int64_t block_x, int64_t block_y, int64_t block_z");
    return fmt::format("static void {}({}, mi_Line line)", name, fmt::join(parameters, ", "));
  }

  std::string launcher(const CudaModule* cuda) {
    const CudaModule::Entry entry = cuda != nullptr ? cuda->entries.at(id_) : CudaModule::Entry{};
    std::string text = arguments_struct(entry);
    const std::string row = unit_.names.claim(unit_.function_name(id_) + "_row");
    text += cpu_row(row);
    text += launcher_header(launcher_name(unit_, id_)) + " {\n";
    text += fmt::format("    static mi_GpuKernel kernel = {{{}, \"{}\", {}, NULL}};\n    {} arguments;\n", row,
                        entry.name, cuda != nullptr ? site_lines(*cuda) : "NULL", arguments_type_);
    text += "    mi_GpuRange range = mi_gpu_point();\n";
    if (!is_loop_)
      text += "    if (!mi_gpu_set_grid(&range, grid_x, grid_y, grid_z, block_x, block_y, block_z, line)) return;\n";
    for (size_t axis = 0; is_loop_ && axis < axes_.size(); axis++)
      text += fmt::format("    if (!mi_gpu_set_axis(&range, {0}, {1}_start, {1}_end, {1}_is_inclusive)) return;\n",
                          axis, kAxes[axis]);
    for (const LocalId id : kernel_.parameters()) {
      if (local(id).space == Space::kThread) text += fmt::format("    arguments.{0} = {0};\n", names_[id.index]);
      if (local(id).space == Space::kBuffer)
        text += fmt::format("    arguments.{0} = mi_gpu_view({0});\n", names_[id.index]);
    }
    for (const mir::GlobalId constant : entry.constants)
      text += fmt::format("    arguments.{0} = {0};\n", unit_.global(constant));
    return text + "    mi_gpu_launch(&kernel, &arguments, &range, line);\n}\n\n";
  }

  std::string cuda_entry(const CudaModule::Entry& entry) {
    const auto [x, y, z] = kernel_.block_size;
    const int threads = x * y * z != 0 ? std::min(x * y * z, mir::kMostThreads) : mir::kMostThreads;
    std::string text = arguments_struct(entry);
    text += fmt::format("extern \"C\" __global__ void {}{}({} arguments, mi_GpuRange range) {{\n",
                        is_loop_ ? "" : fmt::format("__launch_bounds__({}) ", threads), entry.name, arguments_type_);
    for (const mir::GlobalId constant : entry.constants)
      text += fmt::format("    {0} = arguments.{0};\n", unit_.global(constant));
    text += views(
        [&](LocalId id) { return fmt::format("    __shared__ {}{}[{}];\n", element(id), items_of(id), count_of(id)); });
    if (const std::string clears = clear_shared("    "); !clears.empty()) text += clears + "    mi_barrier();\n";
    std::string indent = "    ";
    for (size_t axis = axes_.size(); axis-- > 0; indent += "    ")
      text += fmt::format("{0}MI_FOR_EACH_POINT({1}, {1}, range.count[{2}])\n", indent, kAxes[axis], axis);
    return text + indent +
           call([](size_t axis) { return fmt::format("(int64_t)(range.first[{}] + {})", axis, kAxes[axis]); }) +
           "}\n\n";
  }

 private:
  const mir::Local& local(LocalId id) const { return kernel_.locals[id]; }
  size_t axis_of(LocalId id) const { return static_cast<size_t>(std::ranges::find(axes_, id) - axes_.begin()); }
  const Layout& layout(LocalId id) { return unit_.layouts.of(local(id).type); }
  std::string element(LocalId id) { return unit_.declarator(layout(id).element); }
  int64_t count_of(LocalId id) { return std::max<int64_t>(layout(id).length, 1); }
  bool is_blocks_own(LocalId id) const { return local(id).space == Space::kShared || local(id).space == Space::kSaved; }

  const std::string& items_of(LocalId id) {
    std::string& name = item_names_[id];
    if (name.empty()) name = scope_.claim(names_[id.index] + "_items");
    return name;
  }

  std::string arguments_struct(const CudaModule::Entry& entry) {
    std::string members;
    for (const LocalId id : kernel_.parameters()) {
      if (!mir::is_argument(local(id))) continue;
      members += fmt::format("    {}{};\n", local(id).is_reference ? "mi_GpuView " : unit_.declarator(local(id).type),
                             names_[id.index]);
    }
    for (const mir::GlobalId constant : entry.constants)
      members +=
          fmt::format("    {}{};\n", unit_.declarator(unit_.program.globals[constant].type), unit_.global(constant));
    arguments_type_ = unit_.names.claim(unit_.function_name(id_) + "_arguments");
    return fmt::format("typedef struct {{\n{}}} {};\n\n", members.empty() ? "    mi_Unit unused;\n" : members,
                       arguments_type_);
  }

  std::string site_lines(const CudaModule& cuda) {
    std::string& name = unit_.site_table;
    if (!name.empty() || cuda.sites.empty()) return name.empty() ? "NULL" : name;
    std::vector<std::string> lines;
    for (const Span site : cuda.sites) lines.push_back(unit_.line_of(unit_.program.entry, site));
    name = unit_.names.claim("kernel_lines");
    unit_.section(Section::kData) += fmt::format("static const mi_Line {}[] = {{{}}};\n", name, fmt::join(lines, ", "));
    return name;
  }

  // Gives each buffer and each of the block's arrays its Miri type. `storage` defines the items of the latter.
  std::string views(Callback<std::string(LocalId)> storage) {
    std::string text;
    for (const LocalId id : kernel_.parameters()) {
      if (!local(id).is_reference) continue;
      const std::string& name = names_[id.index];
      const std::string type = unit_.c_type(local(id).type);
      const std::string items = is_blocks_own(id) ? items_of(id) : fmt::format("arguments.{}.items", name);
      const std::string length = layout(id).length >= 0 ? std::to_string(layout(id).length)
                                                        : fmt::format("(mi_Size)arguments.{}.length", name);
      if (is_blocks_own(id)) text += storage(id);
      text += layout(id).shape == Shape::kBuffer
                  ? fmt::format("    {} {} = {{({}*){}, {}}};\n", type, name, element(id), items, length)
                  : fmt::format("    {0} *{1} = ({0} *){2};\n", type, name, items);
    }
    return text;
  }

  std::string clear_shared(std::string_view indent) {
    std::string text;
    for (const LocalId id : kernel_.parameters()) {
      if (local(id).space == Space::kShared)
        text += fmt::format("{}mi_gpu_clear_shared({}, {});\n", indent, items_of(id), count_of(id));
    }
    return text;
  }

  std::string call(Callback<std::string(size_t)> position) {
    std::vector<std::string> arguments;
    size_t sizes = 0;
    for (const LocalId id : kernel_.parameters()) {
      const std::string& name = names_[id.index];
      if (local(id).is_reference) {
        arguments.push_back(layout(id).shape == Shape::kBuffer ? '&' + name : name);
      } else if (local(id).space == Space::kThread) {
        arguments.push_back(fmt::format("{}arguments.{}", local(id).is_view ? "&" : "", name));
      } else if (local(id).space == Space::kAxis) {
        arguments.push_back(position(axis_of(id)));
      } else {
        arguments.push_back(
            fmt::format(fmt::runtime(sizes < 3 ? "(int64_t)range->count[{}]" : "range->block[{}]"), sizes % 3));
        sizes++;
      }
    }
    // Only the library's kernels take a line, and none of them can fault.
    if (unit_.takes_line(id_)) arguments.emplace_back("0");
    return fmt::format("{}({});\n", unit_.function_name(id_), fmt::join(arguments, ", "));
  }

  std::string cpu_row(const std::string& name) {
    std::string text = fmt::format(
        "static void {0}(const void *given, const mi_GpuRange *range, const int64_t *start, int64_t count) {{\n"
        "    const {1} arguments = *(const {1} *)given;\n",
        name, arguments_type_);
    for (size_t axis = 0; axis < axes_.size(); axis++)
      text += fmt::format("    const int64_t {} = start[{}];\n", kAxes[axis], axis);
    std::string releases;
    text += views([&](LocalId id) {
      releases += fmt::format("    mi_gpu_free_scratch({});\n", items_of(id));
      return fmt::format("    {0}*{1} = ({0}*)mi_gpu_scratch({2} * sizeof *{1});\n", element(id), items_of(id),
                         count_of(id));
    });
    text += "    for (int64_t at = 0; at < count; at++) {\n" + clear_shared("        ") + "        ";
    text += call([](size_t axis) { return axis == 0 ? "x + at" : std::string(1, kAxes[axis]); });
    return text + "    }\n" + releases + "    (void)arguments, (void)range;\n}\n\n";
  }

  Unit& unit_;
  mir::FunctionId id_;
  const mir::Function& kernel_;
  bool is_loop_;
  NameScope scope_;
  std::vector<std::string> names_;  // Of the parameters.
  std::map<LocalId, std::string> item_names_;
  std::vector<LocalId> axes_;
  std::string arguments_type_;
};

}  // namespace

const std::string& launcher_name(Unit& unit, mir::FunctionId kernel) {
  std::string& name = unit.launchers[kernel];
  if (!name.empty()) return name;
  name = unit.names.claim(unit.function_name(kernel) + "_launch");
  const std::string header = KernelWriter(unit, kernel).launcher_header(name);
  unit.section(Section::kPrototypes) += header + ";\n";
  return name;
}

std::string write_launcher(Unit& unit, mir::FunctionId kernel, const CudaModule* cuda) {
  return KernelWriter(unit, kernel).launcher(cuda);
}

std::string write_cuda_entry(Unit& unit, mir::FunctionId kernel, const CudaModule::Entry& entry) {
  return KernelWriter(unit, kernel).cuda_entry(entry);
}

}  // namespace mic::emit
