/* What kernels call. The definitions for CUDA take the place of others in a .cu file. */

/* `f16` is held in a float, and rounded to half precision after each operation. */
/* needs <math.h> */
static inline float mi_to_half(double value) {
    int exponent;
    if (!(fabs(value) < 65520.0)) return (float)(value * MI_INFINITY);
    frexp(value, &exponent);
    const double step = ldexp(1.0, (exponent < -13 ? -13 : exponent) - 11);
    return (float)(rint(value / step) * step);
}

/* The thread `offset` lanes higher in the same warp, or this one if there is none. */
static inline int64_t mi_lane_source(int64_t thread, int64_t offset, int64_t threads) {
    return thread % 32 + offset < 32 && thread + offset < threads ? thread + offset : thread;
}

typedef enum { MI_ADD, MI_MIN, MI_MAX, MI_AND, MI_OR, MI_XOR, MI_EXCHANGE, MI_COMPARE_EXCHANGE } mi_Update;

/* Signed numbers have been extended to 64 bits. */
static inline uint64_t mi_updated(mi_Update update, bool is_signed, uint64_t old, uint64_t expected, uint64_t value) {
    const bool is_less = is_signed ? (int64_t)value < (int64_t)old : value < old;
    switch (update) {
        case MI_ADD: return old + value;
        case MI_MIN: return is_less ? value : old;
        case MI_MAX: return is_less ? old : value;
        case MI_AND: return old & value;
        case MI_OR: return old | value;
        case MI_XOR: return old ^ value;
        case MI_EXCHANGE: return value;
        default: return old == expected ? value : old;
    }
}

/* One CPU thread runs a whole block, so only a buffer is contended. The arguments that choose a path are constants. */
static inline uint64_t mi_atomic(mi_Update update, void *item, size_t size, bool is_signed, uint64_t expected,
                                 uint64_t value, bool is_contended) {
    uint32_t *const narrow = (uint32_t *)item;
    uint64_t *const wide = (uint64_t *)item;
#if MI_GPU_HAS_THREADS
    const int order = __ATOMIC_RELAXED;
    if (is_contended && update == MI_ADD) {
        return size == 4 ? __atomic_fetch_add(narrow, (uint32_t)value, order) : __atomic_fetch_add(wide, value, order);
    }
    while (is_contended) {
        uint64_t old = size == 4 ? __atomic_load_n(narrow, order) : __atomic_load_n(wide, order);
        uint32_t low = (uint32_t)old;
        const uint64_t next =
            mi_updated(update, is_signed, size == 4 && is_signed ? (uint64_t)(int32_t)low : old, expected, value);
        if (size == 4 ? __atomic_compare_exchange_n(narrow, &low, (uint32_t)next, true, order, order)
                      : __atomic_compare_exchange_n(wide, &old, next, true, order, order)) {
            return old;
        }
    }
#endif
    const uint64_t before = size == 8 ? *wide : is_signed ? (uint64_t)(int32_t)*narrow : *narrow;
    const uint64_t after = mi_updated(update, is_signed, before, expected, value);
    (void)is_contended;
    if (size == 4) {
        *narrow = (uint32_t)after;
    } else {
        *wide = after;
    }
    return before;
}

/* when cuda */
template <class Bits, class Signed>
static inline Bits mi_atomic_on(mi_Update update, Bits *item, bool is_signed, Bits expected, Bits value) {
    switch (update) {
        case MI_ADD: return atomicAdd(item, value);
        case MI_MIN: return is_signed ? (Bits)atomicMin((Signed *)item, (Signed)value) : atomicMin(item, value);
        case MI_MAX: return is_signed ? (Bits)atomicMax((Signed *)item, (Signed)value) : atomicMax(item, value);
        case MI_AND: return atomicAnd(item, value);
        case MI_OR: return atomicOr(item, value);
        case MI_XOR: return atomicXor(item, value);
        case MI_EXCHANGE: return atomicExch(item, value);
        default: return atomicCAS(item, expected, value);
    }
}

/* when cuda */
static inline uint64_t mi_atomic(mi_Update update, void *item, size_t size, bool is_signed, uint64_t expected,
                                 uint64_t value, bool) {
    if (size == 4) return mi_atomic_on<unsigned, int>(update, (unsigned *)item, is_signed, expected, value);
    return mi_atomic_on<unsigned long long, long long>(update, (unsigned long long *)item, is_signed, expected, value);
}

/* The item is evaluated once: its other mentions only ask for its type. */
#define mi_atomic_update(update, item, expected, value, is_contended) \
    mi_atomic(update, item, sizeof *(item), (0 ? *(item) : 0) - 1 < 1, \
              (uint64_t)(expected), (uint64_t)(value), is_contended)

#define mi_atomic_add(item, value, is_contended) mi_atomic_update(MI_ADD, item, 0, value, is_contended)

#define mi_atomic_sub(item, value, is_contended) mi_atomic_update(MI_ADD, item, 0, 0 - (uint64_t)(value), is_contended)

#define mi_atomic_min(item, value, is_contended) mi_atomic_update(MI_MIN, item, 0, value, is_contended)

#define mi_atomic_max(item, value, is_contended) mi_atomic_update(MI_MAX, item, 0, value, is_contended)

#define mi_atomic_and(item, value, is_contended) mi_atomic_update(MI_AND, item, 0, value, is_contended)

#define mi_atomic_or(item, value, is_contended) mi_atomic_update(MI_OR, item, 0, value, is_contended)

#define mi_atomic_xor(item, value, is_contended) mi_atomic_update(MI_XOR, item, 0, value, is_contended)

#define mi_atomic_exchange(item, value, is_contended) mi_atomic_update(MI_EXCHANGE, item, 0, value, is_contended)

#define mi_atomic_compare_exchange(item, expected, value, is_contended) \
    mi_atomic_update(MI_COMPARE_EXCHANGE, item, expected, value, is_contended)

/* A resident Array or List, as a kernel is given it. */
typedef struct mi_GpuView {
    void *items;
    int64_t length;
} mi_GpuView;

typedef enum { MI_NO_FAULT, MI_INDEX_FAULT, MI_TEXT_FAULT } mi_FaultKind;

/* The first fault on the device. It lies in the host's memory, which outlives the kernel that is abandoned. */
typedef struct mi_GpuFault {
    int64_t index, length;
    uint32_t kind;
    uint32_t site; /* Numbers the places that can fault, so that the kernels do not depend on their lines. */
    char text[160];
} mi_GpuFault;

/* Set by the host. */
/* when cuda */
__device__ mi_GpuFault *mi_gpu_fault_record;

/* when cuda */
static unsigned mi_gpu_faults;

/* A later fault waits, so that the first can finish its record. */
/* when cuda */
static MI_NORETURN MI_NOINLINE void mi_gpu_fail(mi_FaultKind kind, int64_t index, int64_t length, const char *text,
                                                mi_Line site) {
    volatile mi_GpuFault *fault = mi_gpu_fault_record;
    if (atomicAdd(&mi_gpu_faults, 1u) == 0) {
        for (size_t at = 0; text[at] != 0 && at + 1 < sizeof fault->text; at++) fault->text[at] = text[at];
        fault->index = index;
        fault->length = length;
        fault->site = site;
        fault->kind = kind;
        __threadfence_system();
        __trap();
    }
    for (;;) __nanosleep(1000);
}

/* when cuda */
#define mi_panic_index(index, length, site) mi_gpu_fail(MI_INDEX_FAULT, index, length, "", site)

/* when cuda */
#define mi_panic_literal(text, site) mi_gpu_fail(MI_TEXT_FAULT, 0, 0, text, site)

/* when cuda */
#define mi_panic(text, site) mi_panic_literal(text, site)

/* when cuda */
#define mi_text(ascii) ascii

/* when cuda */
#define mi_utf8_text(text) text

/* when cuda */
#define mi_unreachable() __builtin_unreachable()

/* Device code only borrows buffers. */
/* when cuda */
#define mi_buffer_inc_ref(items) ((void)(items))

/* when cuda */
#define mi_buffer_dec_ref(items) ((void)(items), false)

/* when cuda */
#define mi_buffer_free(items, item_size) ((void)(items))

/* when cuda */
#define MI_OPAQUE

/* The grid may be smaller than the range, so a thread strides on until it is past the end. */
/* when cuda */
#define MI_FOR_EACH_POINT(at, axis, count) \
    for (uint64_t at = (uint64_t)blockIdx.axis * blockDim.axis + threadIdx.axis; at < (count); \
         at += (uint64_t)gridDim.axis * blockDim.axis)

/* when cuda */
#define mi_thread_number() ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)

/* when cuda */
#define mi_thread_count() (blockDim.x * blockDim.y * blockDim.z)

/* when cuda */
template <class Item>
static inline void mi_gpu_clear_shared(Item *items, unsigned count) {
    for (unsigned at = mi_thread_number(); at < count; at += mi_thread_count()) items[at] = Item();
}

/* The last warp of a block may have fewer than 32 lanes. */
/* when cuda */
template <class Number>
static inline Number mi_shuffle_down(Number value, int64_t offset) {
    const unsigned lane = mi_thread_number() % 32, left = mi_thread_count() - (mi_thread_number() - lane);
    const Number other = (Number)__shfl_down_sync(left >= 32 ? ~0u : (1u << left) - 1, +value, (unsigned)offset);
    return lane + offset < left ? other : value;
}

/* when cuda */
#define mi_barrier() __syncthreads()

/* when cuda */
#define mi_warp_lane_id() ((int64_t)(mi_thread_number() % 32))

/* when cuda */
#define mi_thread_idx_x() ((int64_t)threadIdx.x)

/* when cuda */
#define mi_thread_idx_y() ((int64_t)threadIdx.y)

/* when cuda */
#define mi_thread_idx_z() ((int64_t)threadIdx.z)

/* when cuda */
#define mi_block_idx_x() ((int64_t)blockIdx.x)

/* when cuda */
#define mi_block_idx_y() ((int64_t)blockIdx.y)

/* when cuda */
#define mi_block_idx_z() ((int64_t)blockIdx.z)

/* when cuda */
#define mi_block_dim_x() ((int64_t)blockDim.x)

/* when cuda */
#define mi_block_dim_y() ((int64_t)blockDim.y)

/* when cuda */
#define mi_block_dim_z() ((int64_t)blockDim.z)

/* when cuda */
#define mi_grid_dim_x() ((int64_t)gridDim.x)

/* when cuda */
#define mi_grid_dim_y() ((int64_t)gridDim.y)

/* when cuda */
#define mi_grid_dim_z() ((int64_t)gridDim.z)
