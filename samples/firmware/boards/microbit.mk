# Links OUT/NAME.c and a sample's firmware.c into OUT/NAME.elf, for the micro:bit.

MIC ?= ../../../build/mic
BOARDS := ../boards
CFLAGS := -mcpu=cortex-m0 -mthumb -std=c99 -Wall -Wextra -Werror -Os -flto -ffreestanding -nostartfiles \
          --specs=nano.specs -Wl,--gc-sections,--defsym=flash_size=256K,--defsym=ram_size=16K,--defsym=stack_size=3K

$(OUT)/%.elf: $(OUT)/%.c firmware.c $(BOARDS)/cortex_m.c
	arm-none-eabi-gcc $(CFLAGS) -I$(BOARDS) -I$(OUT) -T$(BOARDS)/cortex_m.ld $^ -o $@
