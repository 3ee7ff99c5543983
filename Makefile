# `make` builds build/mic. CXX and OPT may be set on the command line.

OPT ?= -O2
BUILD ?= build
GEN := $(BUILD)/gen
OBJ := $(BUILD)/obj

WARNINGS := -Wall -Wextra -Werror -Wno-missing-field-initializers
INCLUDES := -Icompiler -I$(GEN)
COMPILE := $(CXX) -std=c++20 $(OPT) $(WARNINGS) $(INCLUDES) $(CXXFLAGS)
# Loading shared libraries would take longer than checking a small program. Sanitizers need them, though.
STATIC ?= $(if $(findstring -fsanitize,$(COMPILE)),,-static)
LIBRARIES := -lxxhash

SOURCES := $(wildcard compiler/*/*.cpp)
GENERATED := $(patsubst compiler/%.re,$(GEN)/%.cpp,$(wildcard compiler/*/*.re)) \
             $(patsubst compiler/%.y,$(GEN)/%.cpp,$(wildcard compiler/*/*.y)) \
             $(addprefix $(GEN)/support/,library_files.cpp runtime_files.cpp explanation_files.cpp)
OBJECTS := $(SOURCES:compiler/%.cpp=$(OBJ)/%.o) $(GENERATED:$(GEN)/%.cpp=$(OBJ)/%.o)
PRECOMPILED := $(OBJ)/precompiled.h

.PHONY: all clean FORCE
.DELETE_ON_ERROR:
.SECONDARY: $(GENERATED)
MAKEFLAGS += --no-builtin-rules

all: $(BUILD)/mic

clean:
	rm -rf $(BUILD)

$(BUILD)/mic: $(OBJECTS)
	@echo "link $@"
	@$(COMPILE) $(STATIC) $(LDFLAGS) $^ $(LIBRARIES) -o $@

# Rewritten only when the command changes, so that a new CXX or OPT rebuilds everything.
$(OBJ)/command: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE)' | cmp -s - $@ || echo '$(COMPILE)' > $@

$(PRECOMPILED).gch: compiler/support/precompiled.h $(OBJ)/command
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

$(filter $(OBJ)/syntax/%,$(OBJECTS)): | $(patsubst compiler/%.y,$(GEN)/%.h,$(wildcard compiler/*/*.y))

$(GEN)/%.cpp: compiler/%.re
	@mkdir -p $(@D)
	re2c -c -W -Werror --no-generation-date $< -o $@

$(GEN)/%.cpp $(GEN)/%.h: compiler/%.y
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

-include $(OBJECTS:.o=.d)
