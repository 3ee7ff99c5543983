#include <doctest/doctest.h>

#include "driver/pipeline.h"
#include "driver/render.h"

namespace mic::driver {

TEST_CASE("the whole library checks without a diagnostic") {
  Compilation compilation;
  run_pipeline(compilation, "main.mi", "", {.backend = {.goal = BackendOptions::Goal::kDiagnostics}});
  compilation.checker.check_whole_library();
  CHECK(render(compilation.diagnostics, compilation.program.sources, Style::kPlain) == "");
}

}  // namespace mic::driver
