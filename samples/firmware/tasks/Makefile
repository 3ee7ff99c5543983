# `make` builds the tasks for the micro:bit and runs them in QEMU.

OUT ?= ../../../build/tasks
include ../boards/microbit.mk

.PHONY: run
run: $(OUT)/beacon.elf
	qemu-system-arm -M microbit -display none -monitor none -nic none -serial none -chardev stdio,id=out \
	    -semihosting-config enable=on,target=native,chardev=out -kernel $<

$(OUT)/beacon.c: beacon.mi $(MIC)
	@mkdir -p $(OUT)
	$(MIC) --library --freestanding --no-heap --int=32 $< -o $@
