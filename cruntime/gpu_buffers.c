/* Resident buffers, in the memory of a device or of the host, and the counters of `system.gpu`.
   A function that gives false has left the reason for mi_gpu_failure. */

typedef struct mi_GpuMemory {
    char *items; /* On a device, an address there. */
    size_t size;
} mi_GpuMemory;

typedef struct mi_GpuBuffer {
    mi_GpuMemory memory;
    int64_t length;
    size_t item_size;
    bool is_uploaded;
} mi_GpuBuffer;

static struct {
    int64_t uploads, launches, readbacks, releases;
    bool is_paused; /* The steps of a reduction are not the program's own. */
} mi_gpu_counts;

static void mi_gpu_reset_counts(void) {
    mi_gpu_counts.uploads = mi_gpu_counts.launches = mi_gpu_counts.readbacks = mi_gpu_counts.releases = 0;
}

static int64_t mi_gpu_upload_count(void) { return mi_gpu_counts.uploads; }

static int64_t mi_gpu_launch_count(void) { return mi_gpu_counts.launches; }

static int64_t mi_gpu_readback_count(void) { return mi_gpu_counts.readbacks; }

static int64_t mi_gpu_release_count(void) { return mi_gpu_counts.releases; }

static void mi_gpu_note_readback(void) { mi_gpu_counts.readbacks++; }

static void mi_gpu_note_upload(void *buffer) {
    ((mi_GpuBuffer *)buffer)->is_uploaded = true;
    mi_gpu_counts.uploads++;
}

static void mi_gpu_note_use(void *buffer) {
    if (!((mi_GpuBuffer *)buffer)->is_uploaded && !mi_gpu_counts.is_paused) mi_gpu_note_upload(buffer);
}

static void mi_gpu_begin_reduction(void *buffer) {
    if (((mi_GpuBuffer *)buffer)->length != 0) {
        mi_gpu_note_use(buffer);
        mi_gpu_counts.launches++;
    }
    mi_gpu_counts.is_paused = true;
}

static void mi_gpu_end_reduction(void) { mi_gpu_counts.is_paused = false; }

#define mi_gpu_address(items) ((mi_DeviceAddress)(uintptr_t)(items))

enum { MI_GPU_SPARES = 16 };

/* Released memory, the newest first. Allocating on a device is slow, and waits for it. */
static mi_GpuMemory mi_gpu_spares[MI_GPU_SPARES];

/* needs <stdlib.h> */
static void mi_gpu_free_spare(int at) {
    char *items = mi_gpu_spares[at].items;
    mi_gpu_spares[at].items = NULL;
    if (items == NULL) return;
    if (!mi_gpu.has_device) {
        free(items - MI_GPU_HEAD_SIZE);
    } else if (!mi_cuda_check(mi_cuda.release(mi_gpu_address(items)), "cannot release device memory")) {
        mi_gpu_panic(mi_gpu.launch_line);
    }
}

static void mi_gpu_keep_spare(mi_GpuMemory memory) {
    int gap = 0;
    if (memory.items == NULL) return;
    while (gap < MI_GPU_SPARES - 1 && mi_gpu_spares[gap].items != NULL) gap++;
    mi_gpu_free_spare(gap);
    for (; gap > 0; gap--) mi_gpu_spares[gap] = mi_gpu_spares[gap - 1];
    mi_gpu_spares[0] = memory;
}

/* needs <stdlib.h> */
/* needs <string.h> */
static bool mi_gpu_allocate_anew(mi_GpuMemory *memory) {
    const char *const what = "cannot allocate a resident buffer";
    if (mi_gpu.has_device) {
        mi_DeviceAddress address = 0;
        if (!mi_cuda_check(mi_cuda.allocate(&address, memory->size), what)) return false;
        memory->items = (char *)(uintptr_t)address;
        return true;
    }
    char *block = (char *)malloc(MI_GPU_HEAD_SIZE + memory->size);
    if (block == NULL) return mi_gpu_note_failure(what, "out of memory");
    memory->items = (char *)memset(block, 0, MI_GPU_HEAD_SIZE) + MI_GPU_HEAD_SIZE;
    return true;
}

static bool mi_gpu_allocate(mi_GpuMemory *memory) {
    for (int at = 0; at < MI_GPU_SPARES; at++) {
        if (mi_gpu_spares[at].items == NULL || mi_gpu_spares[at].size != memory->size) continue;
        memory->items = mi_gpu_spares[at].items;
        mi_gpu_spares[at].items = NULL;
        return true;
    }
    if (mi_gpu_allocate_anew(memory)) return true;
    for (int at = 0; at < MI_GPU_SPARES; at++) mi_gpu_free_spare(at);
    return mi_gpu_allocate_anew(memory);
}

/* The items are left undefined. */
static bool mi_gpu_resize(mi_GpuBuffer *buffer, int64_t length) {
    mi_GpuMemory memory = {NULL, 0};
    if (!mi_gpu_has_device() && mi_gpu.lacks_required_device) return false;
    if ((uint64_t)length > SIZE_MAX / 2 / buffer->item_size) {
        return mi_gpu_note_failure("cannot allocate a resident buffer", "out of memory");
    }
    memory.size = ((size_t)length * buffer->item_size | 255) + 1;
    if (memory.size != buffer->memory.size) {
        if (!mi_gpu_allocate(&memory)) return false;
        mi_gpu_keep_spare(buffer->memory);
        buffer->memory = memory;
    }
    buffer->length = length;
    return true;
}

/* needs <stdlib.h> */
static void *mi_gpu_buffer_new(size_t item_size) {
    mi_GpuBuffer *buffer = (mi_GpuBuffer *)calloc(1, sizeof *buffer);
    if (buffer == NULL) mi_out_of_memory();
    buffer->item_size = item_size;
    return buffer;
}

#define mi_gpu_buffer_like(items) ((void)(items), mi_gpu_buffer_new(sizeof *(items)))

/* needs <stdlib.h> */
static void mi_gpu_release(void *handle) {
    const mi_GpuBuffer buffer = *(mi_GpuBuffer *)handle;
    free(handle);
    mi_gpu_keep_spare(buffer.memory);
    if (!buffer.is_uploaded) return;
    mi_gpu_counts.releases++;
    mi_gpu_wait();
}

static int64_t mi_gpu_length(void *buffer) { return ((mi_GpuBuffer *)buffer)->length; }

/* needs <string.h> */
static bool mi_gpu_clear(void *handle, int64_t length) {
    mi_GpuBuffer *buffer = (mi_GpuBuffer *)handle;
    if (!mi_gpu_resize(buffer, length)) return false;
    if (!mi_gpu.has_device) return memset(buffer->memory.items, 0, buffer->memory.size) != NULL;
    return mi_cuda_check(mi_cuda.fill(mi_gpu_address(buffer->memory.items), 0, buffer->memory.size),
                         "cannot clear a buffer");
}

/* needs <string.h> */
static bool mi_gpu_write(void *handle, const void *items, int64_t length) {
    mi_GpuBuffer *buffer = (mi_GpuBuffer *)handle;
    const size_t size = (size_t)length * buffer->item_size;
    if (!mi_gpu_resize(buffer, length)) return false;
    if (size == 0) return true;
    if (!mi_gpu.has_device) return memcpy(buffer->memory.items, items, size) != NULL;
    return mi_cuda_check(mi_cuda.upload(mi_gpu_address(buffer->memory.items), items, size), "cannot upload a buffer");
}

/* needs <string.h> */
static bool mi_gpu_read(void *handle, int64_t start, int64_t count, void *items) {
    const mi_GpuBuffer *buffer = (mi_GpuBuffer *)handle;
    const size_t size = (size_t)count * buffer->item_size, offset = (size_t)start * buffer->item_size;
    if (buffer->is_uploaded && !mi_gpu_counts.is_paused) mi_gpu_note_readback();
    mi_gpu_wait();
    if (size == 0) return true;
    if (!mi_gpu.has_device) return memcpy(items, buffer->memory.items + offset, size) != NULL;
    return mi_cuda_check(mi_cuda.download(items, mi_gpu_address(buffer->memory.items) + offset, size),
                         "cannot read a buffer back");
}

/* needs <string.h> */
static bool mi_gpu_copy(void *handle, void *source_handle) {
    mi_GpuBuffer *buffer = (mi_GpuBuffer *)handle;
    const mi_GpuBuffer *source = (mi_GpuBuffer *)source_handle;
    const size_t size = (size_t)source->length * source->item_size;
    if (!mi_gpu_resize(buffer, source->length)) return false;
    buffer->is_uploaded = buffer->is_uploaded || source->is_uploaded;
    if (size == 0 || buffer == source) return true;
    if (!mi_gpu.has_device) return memcpy(buffer->memory.items, source->memory.items, size) != NULL;
    return mi_cuda_check(mi_cuda.copy(mi_gpu_address(buffer->memory.items), mi_gpu_address(source->memory.items), size),
                         "cannot copy a buffer");
}

/* For a launch that is not empty. */
static mi_GpuView mi_gpu_view(void *buffer) {
    const mi_GpuView view = {((mi_GpuBuffer *)buffer)->memory.items, ((mi_GpuBuffer *)buffer)->length};
    mi_gpu_note_use(buffer);
    return view;
}
