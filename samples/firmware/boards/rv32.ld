ENTRY(start)
SECTIONS {
    . = 0x80000000;
    .text : { KEEP(*(.text.start)) *(.text*) *(.rodata* .srodata*) }
    .data : ALIGN(4K) { *(.data* .sdata*) }
    .bss : { *(.bss* .sbss*) *(COMMON) }
    heap_start = .;
    heap_end = heap_start + 1M;
    stack_top = ALIGN(heap_end + 64K, 16);
}
