#include "driver/nvcc.h"

#include <cstring>
#include <filesystem>

#include "driver/cache.h"
#include "driver/errors.h"
#include "emit/cuda.h"
#include "gpu/errors.h"
#include "support/files.h"

namespace mic::driver {
namespace {

// As words, since the driver needs the image aligned.
std::string as_c_array(std::string bytes) {
  bytes.resize((bytes.size() / sizeof(uint64_t) + 1) * sizeof(uint64_t));
  std::string text = "static const unsigned long long mi_gpu_image[] = {\n";
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    text += fmt::format("{:#x}u,\n", word);
  }
  return text + "};\n";
}

std::optional<std::string> compile_kernels(const std::string& nvcc, const std::string& cuda_text,
                                           Diagnostics& diagnostics) {
  const ScratchFolder scratch;
  const std::string source = scratch.path_of("kernels.cu");
  const std::string image = scratch.path_of("kernels.fatbin");
  Command command{nvcc};
  command.insert(command.end(), std::begin(emit::kNvccFlags), std::end(emit::kNvccFlags));
  command.insert(command.end(), {source, "-o", image});
  std::string error;
  const std::optional<Finished> finished =
      write_file(source, cuda_text, error) ? run_process(command, error) : std::nullopt;
  const std::optional<std::string> bytes =
      finished && finished->status == 0 ? read_file(image, error, kAnySize) : std::nullopt;
  if (bytes) return as_c_array(*bytes);
  Diagnostic& failure =
      diagnostics.report({}, gpu::kNvccFailed, error.empty() ? "nvcc failed" : error).help(gpu::kUseCpu);
  if (finished && !finished->output.empty()) failure.note({}, kCCompilerSaid, finished->output);
  return std::nullopt;
}

}  // namespace

std::string find_nvcc() { return find_program("nvcc"); }

CCompilerOptions with_kernels(CCompilerOptions options, const std::string& cuda_text, Diagnostics& diagnostics) {
  // A kernel runs so often that even a quick build pays for optimising.
  if (options.level.empty() && !options.sanitize) options.level = "2";
  options.flags.emplace_back("-pthread");
  if (cuda_text.empty()) return options;
  const std::string nvcc = find_nvcc();
  if (nvcc.empty()) {
    diagnostics.report({}, gpu::kNvccFailed, "nvcc is not in the PATH").help(gpu::kUseCpu);
    return options;
  }
  const std::string image = Cache().object_path(key_of_bytes(key_of_command({nvcc}) + cuda_text));
  const std::optional<std::string> text =
      Cache::has(image) ? std::nullopt : compile_kernels(nvcc, cuda_text, diagnostics);
  std::string error;
  if (text && !Cache::store(image, *text, error, FileMode::kText))
    diagnostics.report({}, kCannotWrite, image, error).help(kMoveCache);
  append(options.flags, {fmt::format("-DMI_GPU_IMAGE=\"{}\"", std::filesystem::absolute(image).string()), "-ldl"});
  return options;
}

}  // namespace mic::driver
