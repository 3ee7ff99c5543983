#include <doctest/doctest.h>

#include "driver/pipeline.h"
#include "driver/render.h"

namespace mic::driver {

TEST_CASE("the whole library checks without a diagnostic") {
  // The usual platform comes last, since the width of `int` outlasts a compilation.
  for (const Platform platform : {Platform{.is_freestanding = true, .int_bits = 32}, Platform{}}) {
    Compilation compilation;
    run_pipeline(compilation, "main.mi", "",
                 {.platform = platform, .backend = {.goal = BackendOptions::Goal::kDiagnostics}});
    compilation.checker.check_whole_library();
    CHECK(render(compilation.diagnostics, compilation.program.sources, Style::kPlain) == "");
  }
}

}  // namespace mic::driver
