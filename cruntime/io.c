/* Output, arguments and exit. By default output goes through <stdio.h>, which buffers by line only for a terminal, and
   which keeps it in order with what C code in the same program prints. */

/* needs <stdio.h> */
static void mi_flush(void) { fflush(stdout); }

static void mi_print(mi_String text) {
    if (text.size != 0) mi_host_write(text.bytes, text.size);
}

static void mi_println(mi_String text) {
    mi_print(text);
    mi_host_write("\n", 1);
}

static void mi_print_bytes(const uint8_t *bytes, int64_t count) {
    if (count != 0) mi_host_write((const char *)bytes, (size_t)count);
}

/* needs <stdio.h> */
static void mi_eprint(mi_String text) {
    mi_flush();
    if (text.size != 0) fwrite(text.bytes, 1, text.size, stderr);
}

static mi_String mi_line_end(void) {
#if defined(_WIN32)
    return mi_string_literal("\r\n", 2, true);
#else
    return mi_string_literal("\n", 1, true);
#endif
}

/* _Exit passes by every leak check. */
/* needs <stdio.h> */
/* needs <stdlib.h> */
static void mi_exit(int64_t status) {
    mi_check_output();
    fflush(NULL);
    _Exit((int)((uint64_t)status & 0xFF));
}

/* A launch on a device may still fault. */
/* when kernels */
/* needs <stdio.h> */
/* needs <stdlib.h> */
static void mi_exit(int64_t status) {
    mi_gpu_wait();
    mi_check_output();
    fflush(NULL);
    _Exit((int)((uint64_t)status & 0xFF));
}

static int mi_argc;

static char **mi_argv;

static void mi_start(int argc, char **argv) {
    mi_argc = argc;
    mi_argv = argv;
}
