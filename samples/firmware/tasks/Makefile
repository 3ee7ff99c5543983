# `make` builds the tasks for the micro:bit and runs them in QEMU.

MIC ?= ../../../build/mic
OUT ?= ../../../build/tasks
BOARDS := ../boards
CFLAGS := -mcpu=cortex-m0 -mthumb -std=c99 -Wall -Wextra -Werror -Os -flto -ffreestanding -nostartfiles \
          --specs=nano.specs -Wl,--gc-sections,--defsym=flash_size=256K,--defsym=ram_size=16K,--defsym=stack_size=3K

.PHONY: run
run: $(OUT)/beacon.elf
	qemu-system-arm -M microbit -display none -monitor none -nic none -serial none -chardev stdio,id=out \
	    -semihosting-config enable=on,target=native,chardev=out -kernel $<

$(OUT)/beacon.elf: $(OUT)/beacon.c firmware.c $(BOARDS)/cortex_m.c
	arm-none-eabi-gcc $(CFLAGS) -I$(BOARDS) -I$(OUT) -T$(BOARDS)/cortex_m.ld $^ -o $@

$(OUT)/beacon.c: beacon.mi $(MIC)
	@mkdir -p $(OUT)
	$(MIC) --library --freestanding --no-heap --int=32 $< -o $@
