/* The command line defines flash_size, ram_size and stack_size. */
MEMORY {
    FLASH (rx) : ORIGIN = 0, LENGTH = flash_size
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = ram_size
}
ENTRY(reset)
SECTIONS {
    .text : { KEEP(*(.vectors)) KEEP(*(.more_vectors)) *(.text*) *(.rodata*) . = ALIGN(4); } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : ALIGN(8) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT> FLASH
    .bss : { *(.bss*) *(COMMON) . = ALIGN(8); bss_end = .; } > RAM
    data_image = LOADADDR(.data);
    heap_start = bss_end;
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
    heap_end = stack_top - stack_size;
    ASSERT(heap_start <= heap_end, "the variables leave no room for the stack")
}
