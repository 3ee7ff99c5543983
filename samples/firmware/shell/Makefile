# `make` builds the shell for the micro:bit and runs it in QEMU, with the terminal as its serial line.

OUT ?= ../../../build/shell
include ../boards/microbit.mk

.PHONY: run
run: $(OUT)/shell.elf
	qemu-system-arm -M microbit -display none -monitor none -serial stdio -semihosting -kernel $<

$(OUT)/shell.c: $(wildcard *.mi) $(MIC)
	@mkdir -p $(OUT)
	$(MIC) --library --freestanding --no-heap --no-recursion --int=32 shell.mi -o $@
