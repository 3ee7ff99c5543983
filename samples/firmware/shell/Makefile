# `make` builds the shell for the micro:bit and runs it in QEMU, with the terminal as its serial line.

MIC ?= ../../../build/mic
OUT ?= ../../../build/shell
BOARDS := ../boards
CFLAGS := -mcpu=cortex-m0 -mthumb -std=c99 -Wall -Wextra -Werror -Os -flto -ffreestanding -nostartfiles \
          --specs=nano.specs -Wl,--gc-sections,--defsym=flash_size=256K,--defsym=ram_size=16K,--defsym=stack_size=3K

.PHONY: run
run: $(OUT)/shell.elf
	qemu-system-arm -M microbit -display none -monitor none -serial stdio -semihosting -kernel $<

$(OUT)/shell.elf: $(OUT)/shell.c firmware.c $(BOARDS)/cortex_m.c
	arm-none-eabi-gcc $(CFLAGS) -I$(BOARDS) -I$(OUT) -T$(BOARDS)/cortex_m.ld $^ -o $@

$(OUT)/shell.c: $(wildcard *.mi) $(MIC)
	@mkdir -p $(OUT)
	$(MIC) --library --freestanding --no-heap --no-recursion --int=32 shell.mi -o $@
