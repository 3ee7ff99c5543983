/* The CUDA driver, loaded when the program first needs it. Nothing here needs a CUDA header or library to build. */

/* The compiled kernels: a file that defines the array `mi_gpu_image`. Without it, they run only on the CPU. */
#if defined(MI_GPU_IMAGE) && (defined(__unix__) || defined(__APPLE__))
#define MI_GPU_HAS_IMAGE 1
#include MI_GPU_IMAGE
#include <dlfcn.h>
#else
#define MI_GPU_HAS_IMAGE 0
#endif

typedef unsigned long long mi_DeviceAddress;

/* Each gives 0, or the code of an error. */
static struct {
    int (*init)(unsigned flags);
    int (*describe)(int error, const char **text);
    int (*get_device)(int *device, int ordinal);
    int (*retain_context)(void **context, int device);
    int (*set_context)(void *context);
    int (*wait)(void);
    int (*load_module)(void **module, const void *image);
    int (*get_function)(void **function, void *module, const char *name);
    int (*get_global)(mi_DeviceAddress *address, size_t *size, void *module, const char *name);
    int (*allocate)(mi_DeviceAddress *address, size_t size);
    int (*allocate_on_host)(void **memory, size_t size, unsigned flags);
    int (*release)(mi_DeviceAddress address);
    int (*fill)(mi_DeviceAddress address, unsigned char byte, size_t size);
    int (*upload)(mi_DeviceAddress to, const void *from, size_t size);
    int (*download)(void *to, mi_DeviceAddress from, size_t size);
    int (*copy)(mi_DeviceAddress to, mi_DeviceAddress from, size_t size);
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                  unsigned block_z, unsigned shared_size, void *stream, void **parameters, void **extra);
} mi_cuda;

static struct {
    bool has_chosen, has_device, is_busy;
    bool lacks_required_device;
    void *module;
    volatile mi_GpuFault *fault;
    const mi_Line *site_lines;
    mi_Line launch_line; /* Of the latest launch. */
    char failure[200];
} mi_gpu;

/* needs <stdio.h> */
static bool mi_gpu_note_failure(const char *what, const char *why) {
    snprintf(mi_gpu.failure, sizeof mi_gpu.failure, "%.60s: %.120s", what, why);
    return false;
}

/* needs <string.h> */
static mi_String mi_gpu_failure(void) { return mi_string_copy(mi_gpu.failure, strlen(mi_gpu.failure), false); }

/* needs <string.h> */
static MI_NORETURN MI_COLD void mi_gpu_panic(mi_Line line) {
    mi_panic_text(mi_gpu.failure, strlen(mi_gpu.failure), line);
}

/* After a kernel's fault every call of the driver fails, and the fault is what to report. */
static bool mi_cuda_check(int error, const char *what) {
    const char *why = NULL;
    if (error == 0) return true;
    mi_gpu.is_busy = false;
    if (mi_gpu.fault != NULL && mi_gpu.fault->kind != MI_NO_FAULT) {
        const mi_GpuFault *fault = (const mi_GpuFault *)(uintptr_t)mi_gpu.fault;
        const bool is_index = fault->kind == MI_INDEX_FAULT;
        mi_gpu.fault->kind = MI_NO_FAULT;
        if (is_index) mi_panic_index(fault->index, fault->length, mi_gpu.site_lines[fault->site]);
        mi_panic_text(fault->text, strlen(fault->text), mi_gpu.site_lines[fault->site]);
    }
    return mi_gpu_note_failure(what, mi_cuda.describe(error, &why) == 0 && why != NULL ? why : "unknown error");
}

static void mi_gpu_wait(void) {
    if (!mi_gpu.is_busy) return;
    if (!mi_cuda_check(mi_cuda.wait(), "a launch failed")) mi_gpu_panic(mi_gpu.launch_line);
    mi_gpu.is_busy = false;
}

/* needs <string.h> */
#if MI_GPU_HAS_IMAGE
static bool mi_cuda_load(void) {
    /* In the order of the members of mi_cuda. */
    static const char *const names[] = {
        "cuInit",           "cuGetErrorString", "cuDeviceGet",         "cuDevicePrimaryCtxRetain", "cuCtxSetCurrent",
        "cuCtxSynchronize", "cuModuleLoadData", "cuModuleGetFunction", "cuModuleGetGlobal_v2",     "cuMemAlloc_v2",
        "cuMemHostAlloc",   "cuMemFree_v2",     "cuMemsetD8_v2",       "cuMemcpyHtoD_v2",          "cuMemcpyDtoH_v2",
        "cuMemcpyDtoD_v2",  "cuLaunchKernel"};
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == NULL) return mi_gpu_note_failure("cannot load the CUDA driver", dlerror());
    for (size_t at = 0; at < sizeof names / sizeof *names; at++) {
        void *function = dlsym(library, names[at]);
        if (function == NULL) return mi_gpu_note_failure("the CUDA driver lacks a function", names[at]);
        memcpy((char *)&mi_cuda + at * sizeof function, &function, sizeof function);
    }
    return true;
}
#endif

/* needs <stdlib.h> */
/* needs <string.h> */
static bool mi_cuda_open(void) {
#if MI_GPU_HAS_IMAGE
    const char *const what = "cannot use the CUDA device";
    const unsigned visible_to_device = 2;
    int device;
    void *context, *fault;
    mi_DeviceAddress record;
    size_t size;
    const bool is_open =
        mi_cuda_load() && mi_cuda_check(mi_cuda.init(0), what) && mi_cuda_check(mi_cuda.get_device(&device, 0), what) &&
        mi_cuda_check(mi_cuda.retain_context(&context, device), what) &&
        mi_cuda_check(mi_cuda.set_context(context), what) &&
        mi_cuda_check(mi_cuda.load_module(&mi_gpu.module, mi_gpu_image), what) &&
        mi_cuda_check(mi_cuda.allocate_on_host(&fault, sizeof(mi_GpuFault), visible_to_device), what) &&
        mi_cuda_check(mi_cuda.get_global(&record, &size, mi_gpu.module, "mi_gpu_fault_record"), what) &&
        mi_cuda_check(mi_cuda.upload(record, &fault, sizeof fault), what);
    if (!is_open) return false;
    mi_gpu.fault = (mi_GpuFault *)memset(fault, 0, sizeof(mi_GpuFault));
    atexit(mi_gpu_wait);
    return true;
#else
    return mi_gpu_note_failure("cannot use a CUDA device", "the program was built without CUDA kernels");
#endif
}

/* Without a kernel there is nothing to give a device. */
/* unless kernels */
#define mi_gpu_has_kernels false

/* when kernels */
#define mi_gpu_has_kernels true

/* needs <stdlib.h> */
/* needs <string.h> */
static bool mi_gpu_has_device(void) {
    if (mi_gpu.has_chosen) return mi_gpu.has_device;
    const char *choice = getenv("MIRI_GPU");
    mi_gpu.has_chosen = true;
    if (!mi_gpu_has_kernels || (choice != NULL && strcmp(choice, "cpu") == 0)) return false;
    mi_gpu.has_device = mi_cuda_open();
    mi_gpu.lacks_required_device = !mi_gpu.has_device && choice != NULL && strcmp(choice, "cuda") == 0;
    return mi_gpu.has_device;
}
