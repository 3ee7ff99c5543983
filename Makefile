# make          builds build/mic; CXX and OPT may be set on the command line
# make demo     shows a sample's C and runs it
# make test     runs the tests, or those whose names contain ONLY; `make bless` rewrites their expectations
# make coverage runs the tests with mic built under the sanitizers, and counts the lines that they reach
# make lint     checks formatting, and runs clang-tidy, ruff and mypy
# make bench    times mic's programs against C++, Rust and Nim; with PUBLISH=1 it updates docs/performance.md
# make install  copies mic below DESTDIR and PREFIX; `make dist` and `make deb` write packages to build/
# Only `demo` and `test` install other packages.

ifeq ($(origin CXX),default)
CXX := c++
endif
OPT ?= -O3
BUILD ?= build
GEN := $(BUILD)/gen
OBJ := $(BUILD)/obj

WARNINGS := -Wall -Wextra -Werror -Wno-missing-field-initializers
# Both are about libstdc++ 12 itself: clang 19 sees it use what it deprecates, and g++ 12 sees impossible sizes in it.
CLANG_ALARMS := -Wno-deprecated-declarations
GCC_ALARMS := -Wno-restrict -Wno-stringop-overflow -Wno-array-bounds
FALSE_ALARMS := $(if $(findstring clang,$(shell $(CXX) --version)),$(CLANG_ALARMS),$(GCC_ALARMS))
INCLUDES := -Icompiler -I$(GEN)
# At a fixed address, mic has no tables to relocate as it starts.
COMPILE := $(CXX) -std=c++20 -fno-pie $(OPT) $(WARNINGS) $(FALSE_ALARMS) $(INCLUDES) $(CXXFLAGS)
# Loading shared libraries would take longer than checking a small program. Sanitizers need them, though, and
# `mic import-c` needs the shared C library to load libclang.
STATIC ?= $(if $(findstring -fsanitize,$(COMPILE)),,-static-libstdc++ -static-libgcc)
LIBRARIES := -l:libxxhash.a -ldl

SOURCES := $(wildcard compiler/*/*.cpp)
GENERATED := $(patsubst compiler/%.re,$(GEN)/%.cpp,$(wildcard compiler/*/*.re)) \
             $(patsubst compiler/%.y,$(GEN)/%.cpp,$(wildcard compiler/*/*.y)) \
             $(addprefix $(GEN)/support/,library_files.cpp runtime_files.cpp explanation_files.cpp)
OBJECTS := $(SOURCES:compiler/%.cpp=$(OBJ)/%.o) $(GENERATED:$(GEN)/%.cpp=$(OBJ)/%.o)
UNIT_SOURCES := $(wildcard tests/unit/*.cpp)
UNIT_OBJECTS := $(UNIT_SOURCES:%.cpp=$(OBJ)/%.o)
PRECOMPILED := $(OBJ)/precompiled.h

.PHONY: all demo test bless coverage lint bench clean FORCE
.DELETE_ON_ERROR:
.SECONDARY: $(GENERATED)
MAKEFLAGS += --no-builtin-rules --no-print-directory

REQUIRE := CXX='$(CXX)' CXXFLAGS='$(CXXFLAGS)' tools/require
# Uses every core unless the caller chose a number of jobs.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
RUNNER := python3 -m tests.runner --mic $(BUILD)/mic $(if $(THOROUGH),--thorough) $(ONLY)

all: $(BUILD)/mic

demo:
	@$(REQUIRE) --install build run
	@$(MAKE) $(JOBS) all
	@printf '\n==== samples/demo/main.mi ====\n' && cat samples/demo/main.mi
	@$(BUILD)/mic --emit-c samples/demo/main.mi -o $(BUILD)/demo.c
	@printf '\n==== Its part of $(BUILD)/demo.c ====\n' && sed '1,/---- Program ----/d; /---- Runtime and library ----/,$$d' $(BUILD)/demo.c
	@printf '\n==== Its output ====\n' && $(BUILD)/mic run samples/demo/main.mi

test:
	@$(REQUIRE) --install build run test firmware
	@$(MAKE) $(JOBS) all $(BUILD)/unit_tests
	@$(RUNNER)

bless: all
	@$(RUNNER) --bless

coverage: SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -gline-tables-only
coverage: COUNTERS := -fprofile-instr-generate -fcoverage-mapping -fprofile-update=atomic -mllvm -runtime-counter-relocation
coverage:
	@$(REQUIRE) build run test firmware coverage
	@$(MAKE) $(JOBS) BUILD=$(BUILD)/coverage CXX=clang++-19 OPT=-O0 CXXFLAGS='$(SANITIZERS) $(COUNTERS)' \
	    LDFLAGS=-Wno-unused-command-line-argument all $(BUILD)/coverage/unit_tests
	python3 -m tools.coverage $(BUILD)/coverage $(ONLY)

lint: CXX_FILES = $(shell git ls-files '*.cpp' 'compiler/*.h' 'tests/cuda_double/*.h')
lint: C_FILES = $(filter-out $(CXX_FILES) tests/c/% %_tables.c,$(shell git ls-files '*.[ch]' '*.cu'))
lint: $(GENERATED)
	@$(REQUIRE) build test lint
	clang-format-19 --dry-run --Werror $(CXX_FILES)
	clang-format-19 --dry-run --Werror --style=file:cruntime/.clang-format $(C_FILES)
	ruff format --check
	ruff check
	mypy
	ls $(SOURCES) $(UNIT_SOURCES) tools/fuzz/*.cpp | xargs -P $$(nproc) -I {} clang-tidy-19 --quiet {} -- -std=c++20 $(WARNINGS) $(CLANG_ALARMS) $(INCLUDES)

bench: all
	python3 -m tools.bench.run --mic $(BUILD)/mic $(if $(PUBLISH),--publish) $(ONLY)

clean:
	rm -rf $(BUILD)

$(BUILD)/mic: $(OBJECTS)
$(BUILD)/unit_tests: $(UNIT_OBJECTS) $(OBJ)/support/allocator.o
# It makes do with malloc, since mic's own allocator is not meant for one compilation after another.
$(BUILD)/fuzzer: $(OBJ)/tools/fuzz/compiler.o
$(BUILD)/unit_tests $(BUILD)/fuzzer: $(filter-out $(OBJ)/driver/main.o $(OBJ)/support/allocator.o,$(OBJECTS))
$(BUILD)/mic $(BUILD)/unit_tests $(BUILD)/fuzzer:
	@echo "link $@"
	@$(COMPILE) -no-pie $(STATIC) $(LDFLAGS) $^ $(LIBRARIES) -o $@

# Rewritten only when the command changes, so that a new CXX or OPT rebuilds everything.
$(OBJ)/command: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE)' | cmp -s - $@ || echo '$(COMPILE)' > $@

$(OBJ)/packages:
	@$(REQUIRE) build
	@mkdir -p $(@D) && touch $@

$(PRECOMPILED).gch: compiler/support/precompiled.h $(OBJ)/command | $(OBJ)/packages
	@echo "precompile $<"
	@cp $< $(PRECOMPILED)
	@$(COMPILE) -x c++-header -c $(PRECOMPILED) -o $@

define compile
@echo "compile $<"
@mkdir -p $(@D)
@$(COMPILE) -include $(PRECOMPILED) -fpch-preprocess -MMD -MP -c $< -o $@
endef

$(OBJ)/%.o: compiler/%.cpp $(PRECOMPILED).gch
	$(compile)

$(OBJ)/%.o: $(GEN)/%.cpp $(PRECOMPILED).gch
	$(compile)

$(OBJ)/%.o: %.cpp $(PRECOMPILED).gch
	$(compile)

$(filter $(OBJ)/syntax/%,$(OBJECTS)): | $(patsubst compiler/%.y,$(GEN)/%.h,$(wildcard compiler/*/*.y))

$(GEN)/%.cpp: compiler/%.re | $(OBJ)/packages
	@mkdir -p $(@D)
	re2c -c -W -Werror --no-generation-date $< -o $@

$(GEN)/%.cpp $(GEN)/%.h: compiler/%.y | $(OBJ)/packages
	@mkdir -p $(@D)
	bison -Wall -Werror --defines=$(GEN)/$*.h -o $(GEN)/$*.cpp $<

# $(call embedded,FUNCTION,FOLDER,PATTERN). Folders are prerequisites too, so that removing a file is noticed.
define embedded
$(GEN)/support/$1.cpp: tools/embed $(if $(wildcard $2),$(shell find $2 -type d -o -name '$3'))
	@mkdir -p $$(@D)
	tools/embed $1 $2 '$3' > $$@
endef
$(eval $(call embedded,library_files,compiler/stdlib,*.mi))
$(eval $(call embedded,runtime_files,cruntime,*.c))
$(eval $(call embedded,explanation_files,docs/diagnostics,*.md))

include tools/packaging/rules.mk
-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d) $(OBJ)/tools/fuzz/compiler.d
