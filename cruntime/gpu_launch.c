/* Starts a kernel, on the device if there is one. */

typedef struct mi_GpuKernel {
    mi_GpuRow run_on_cpu;
    const char *name;          /* In the .cu file. */
    const mi_Line *site_lines; /* The line of each place there that can fault. */
    void *function;
} mi_GpuKernel;

/* One point, until its axes are set. */
static inline mi_GpuRange mi_gpu_point(void) {
    const mi_GpuRange range = {{0, 0, 0}, {1, 1, 1}, {0, 0, 0}};
    return range;
}

/* Gives whether the axis has any points. */
static inline bool mi_gpu_set_axis(mi_GpuRange *range, int axis, int64_t start, int64_t end, bool is_inclusive) {
    const uint64_t distance = (uint64_t)end - (uint64_t)start;
    range->first[axis] = start;
    range->count[axis] = is_inclusive && distance != UINT64_MAX ? distance + 1 : distance;
    return is_inclusive ? start <= end : start < end;
}

/* Gives whether the grid has any blocks. */
static bool mi_gpu_set_grid(mi_GpuRange *range, int64_t grid_x, int64_t grid_y, int64_t grid_z, int64_t block_x,
                            int64_t block_y, int64_t block_z, mi_Line line) {
    const mi_GpuRange grid = {
        {0, 0, 0}, {(uint64_t)grid_x, (uint64_t)grid_y, (uint64_t)grid_z}, {block_x, block_y, block_z}};
    if (grid.count[0] > INT32_MAX || grid.count[1] > 65535 || grid.count[2] > 65535) {
        mi_panic_literal("a grid must be from (0, 0, 0) to (2147483647, 65535, 65535)", line);
    }
    if (block_x < 1 || block_y < 1 || block_z < 1 || block_z > 64 || block_x > 1024 / block_z / block_y) {
        mi_panic_literal("a block must have 1 to 1024 threads, with z at most 64", line);
    }
    *range = grid;
    return grid_x != 0 && grid_y != 0 && grid_z != 0;
}

/* A `forall` gets blocks of up to 256 threads, in rows as wide as a warp where it has several axes. */
static void mi_gpu_choose_sizes(const mi_GpuRange *range, unsigned *grid, unsigned *block) {
    unsigned room = 256;
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t count = range->count[axis], most_blocks = axis == 0 ? INT32_MAX : 65535;
        const unsigned widest = axis == 2 ? 64 : axis == 0 && range->count[1] >= 8 ? 32 : 256;
        block[axis] = range->block[axis] != 0 ? (unsigned)range->block[axis] : 1;
        while (range->block[axis] == 0 && block[axis] < count && block[axis] < widest && room > 1) {
            block[axis] *= 2;
            room /= 2;
        }
        const uint64_t blocks = range->block[axis] != 0 ? count : (count - 1) / block[axis] + 1;
        grid[axis] = (unsigned)(blocks < most_blocks ? blocks : most_blocks);
    }
}

static void mi_gpu_launch(mi_GpuKernel *kernel, void *arguments, mi_GpuRange *range, mi_Line line) {
    const char *const what = "cannot launch on the device";
    void *parameters[2];
    unsigned grid[3], block[3];
    if (!mi_gpu_counts.is_paused) mi_gpu_counts.launches++;
    if (!mi_gpu_has_device()) {
        if (mi_gpu.lacks_required_device) mi_gpu_panic(line);
        mi_gpu_run_on_cpu(kernel->run_on_cpu, arguments, range);
        return;
    }
    if (kernel->function == NULL &&
        !mi_cuda_check(mi_cuda.get_function(&kernel->function, mi_gpu.module, kernel->name), what)) {
        mi_gpu_panic(line);
    }
    parameters[0] = arguments;
    parameters[1] = range;
    mi_gpu_choose_sizes(range, grid, block);
    mi_gpu.site_lines = kernel->site_lines;
    mi_gpu.launch_line = line;
    mi_gpu.is_busy = true;
    const int error = mi_cuda.launch(kernel->function, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0, NULL,
                                     parameters, NULL);
    if (!mi_cuda_check(error, what)) mi_gpu_panic(line);
}
