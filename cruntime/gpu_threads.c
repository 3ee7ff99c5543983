/* Runs the points of a launch on every core, or on the calling thread where there are no others. */

/* A box of points: the threads of a `forall`, or the blocks of a `gpu fn`. The first axis varies fastest. */
typedef struct mi_GpuRange {
    int64_t first[3];
    uint64_t count[3];
    int64_t block[3]; /* The size of a block. */
} mi_GpuRange;

/* Runs `count` neighbouring points, of which the first is at `start`. */
typedef void (*mi_GpuRow)(const void *arguments, const mi_GpuRange *range, const int64_t *start, int64_t count);

/* The points are divided into lanes. Each thread starts on the same one in every launch, so that its data stays in its
   cache, and then helps with the others. */
enum { MI_GPU_MOST_LANES = 32 };

typedef struct mi_GpuLane {
    uint64_t taken;
    uint64_t padding[7]; /* To a cache line. */
} mi_GpuLane;

typedef struct mi_GpuJob {
    mi_GpuRow run;
    const void *arguments;
    const mi_GpuRange *range;
    uint64_t points;
    uint64_t share; /* How many points a thread takes at a time. */
    uint64_t limit; /* After a fault, only the points below it still matter. */
    uint64_t lane_count;
    mi_GpuLane *lanes;
} mi_GpuJob;

static void mi_gpu_run_points(const mi_GpuJob *job, uint64_t point, uint64_t end) {
    const mi_GpuRange *range = job->range;
    while (point < end) {
        const uint64_t x = point % range->count[0], row = point / range->count[0];
        const uint64_t count = end - point < range->count[0] - x ? end - point : range->count[0] - x;
        int64_t start[3];
        start[0] = (int64_t)((uint64_t)range->first[0] + x);
        start[1] = (int64_t)((uint64_t)range->first[1] + row % range->count[1]);
        start[2] = (int64_t)((uint64_t)range->first[2] + row / range->count[1]);
        job->run(job->arguments, range, start, (int64_t)count);
        point += count;
    }
}

#if __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8 && (__unix__ || __APPLE__) && !defined(MI_GPU_NO_THREADS)
#define MI_GPU_HAS_THREADS 1
#include <pthread.h>
#include <setjmp.h>
#include <unistd.h>
#else
#define MI_GPU_HAS_THREADS 0
#endif

/* needs <string.h> */
#if MI_GPU_HAS_THREADS
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_job, is_idle;
    mi_GpuJob *job; /* Null once no more threads should join it. */
    uint64_t jobs_started, workers;
    int threads, busy;
    /* Of the faults in a launch, the one at the lowest point is kept. */
    bool has_fault;
    uint64_t fault_point;
    mi_Line fault_line;
    size_t fault_size;
    char fault_text[160];
} mi_gpu_pool;
#endif

#if MI_GPU_HAS_THREADS
static __thread jmp_buf *mi_gpu_way_out;
static __thread uint64_t mi_gpu_first_point;
#endif

/* A panic in a kernel is handed to the thread that launched it. Anywhere else, this returns. */
/* needs <string.h> */
static void mi_gpu_leave_kernel(const char *bytes, size_t size, mi_Line line) {
#if MI_GPU_HAS_THREADS
    if (mi_gpu_way_out == NULL) return;
    pthread_mutex_lock(&mi_gpu_pool.lock);
    if (!mi_gpu_pool.has_fault || mi_gpu_first_point < mi_gpu_pool.fault_point) {
        mi_gpu_pool.has_fault = true;
        mi_gpu_pool.fault_point = mi_gpu_first_point;
        mi_gpu_pool.fault_line = line;
        mi_gpu_pool.fault_size = size < sizeof mi_gpu_pool.fault_text ? size : sizeof mi_gpu_pool.fault_text;
        if (size != 0) memcpy(mi_gpu_pool.fault_text, bytes, mi_gpu_pool.fault_size);
    }
    pthread_mutex_unlock(&mi_gpu_pool.lock);
    longjmp(*mi_gpu_way_out, 1);
#else
    (void)bytes, (void)size, (void)line;
#endif
}

/* when kernels */
/* needs <stdlib.h> */
/* needs <string.h> */
static MI_NORETURN MI_COLD void mi_panic_text(const char *bytes, size_t size, mi_Line line) {
    mi_gpu_leave_kernel(bytes, size, line);
    const char *file = mi_file_of(&line);
    mi_throw(bytes, size);
    char *terminated = (char *)calloc(size + 1, 1);
    if (terminated != NULL && size != 0) memcpy(terminated, bytes, size);
    mi_stop(terminated != NULL ? terminated : "out of memory", file, line);
}

#if MI_GPU_HAS_THREADS
static MI_NOINLINE void mi_gpu_take_shares(mi_GpuJob *job, uint64_t home) {
    const uint64_t width = (job->points - 1) / job->lane_count + 1;
    for (uint64_t turn = 0; turn < job->lane_count; turn++) {
        const uint64_t lane = (home + turn) % job->lane_count;
        const uint64_t end = (lane + 1) * width < job->points ? (lane + 1) * width : job->points;
        for (;;) {
            const uint64_t first =
                lane * width + __atomic_fetch_add(&job->lanes[lane].taken, job->share, __ATOMIC_RELAXED);
            if (first >= end || first >= __atomic_load_n(&job->limit, __ATOMIC_RELAXED)) break;
            mi_gpu_first_point = first;
            mi_gpu_run_points(job, first, end - first < job->share ? end : first + job->share);
        }
    }
}
#endif

#if MI_GPU_HAS_THREADS
static void mi_gpu_join_job(mi_GpuJob *job, uint64_t home) {
    jmp_buf way_out;
    if (setjmp(way_out) != 0) {
        pthread_mutex_lock(&mi_gpu_pool.lock);
        __atomic_store_n(&job->limit, mi_gpu_pool.fault_point, __ATOMIC_RELAXED);
        pthread_mutex_unlock(&mi_gpu_pool.lock);
    }
    mi_gpu_way_out = &way_out;
    mi_gpu_take_shares(job, home);
    mi_gpu_way_out = NULL;
}
#endif

#if MI_GPU_HAS_THREADS
static void *mi_gpu_work(void *unused) {
    uint64_t jobs_seen = 0;
    pthread_mutex_lock(&mi_gpu_pool.lock);
    const uint64_t home = ++mi_gpu_pool.workers;
    for (;;) {
        while (mi_gpu_pool.job == NULL || jobs_seen == mi_gpu_pool.jobs_started) {
            pthread_cond_wait(&mi_gpu_pool.has_job, &mi_gpu_pool.lock);
        }
        mi_GpuJob *job = mi_gpu_pool.job;
        jobs_seen = mi_gpu_pool.jobs_started;
        mi_gpu_pool.busy++;
        pthread_mutex_unlock(&mi_gpu_pool.lock);
        mi_gpu_join_job(job, home);
        pthread_mutex_lock(&mi_gpu_pool.lock);
        if (--mi_gpu_pool.busy == 0) pthread_cond_signal(&mi_gpu_pool.is_idle);
    }
    return unused;
}
#endif

/* The launching thread works too, so a thread that fails to start only costs time. */
/* needs <stdlib.h> */
#if MI_GPU_HAS_THREADS
static void mi_gpu_start_threads(void) {
    const char *chosen = getenv("MIRI_GPU_THREADS");
    const long wanted = chosen != NULL ? strtol(chosen, NULL, 10) : sysconf(_SC_NPROCESSORS_ONLN);
    pthread_t thread;
    pthread_mutex_init(&mi_gpu_pool.lock, NULL);
    pthread_cond_init(&mi_gpu_pool.has_job, NULL);
    pthread_cond_init(&mi_gpu_pool.is_idle, NULL);
    for (mi_gpu_pool.threads = 1; mi_gpu_pool.threads < wanted && mi_gpu_pool.threads < 1024; mi_gpu_pool.threads++) {
        if (pthread_create(&thread, NULL, mi_gpu_work, NULL) != 0) break;
        pthread_detach(thread);
    }
}
#endif

static void mi_gpu_run_on_cpu(mi_GpuRow run, const void *arguments, const mi_GpuRange *range) {
    mi_GpuJob job = {run, arguments, range, 1, 1, UINT64_MAX, 1, NULL};
    for (int axis = 0; axis < 3; axis++) {
        /* No run lasts long enough to tell 2^63 points from more. */
        job.points = range->count[axis] > INT64_MAX / job.points ? INT64_MAX : job.points * range->count[axis];
    }
#if MI_GPU_HAS_THREADS
    if (mi_gpu_pool.threads == 0) mi_gpu_start_threads();
    /* Many shares even out the threads' loads, and small ones let a fault stop the launch promptly. */
    job.share = job.points / ((uint64_t)mi_gpu_pool.threads * 32) + 1;
    if (job.share > 65536) job.share = 65536;
    mi_GpuLane lanes[MI_GPU_MOST_LANES];
    job.lanes = lanes;
    job.lane_count = (uint64_t)(mi_gpu_pool.threads < MI_GPU_MOST_LANES ? mi_gpu_pool.threads : MI_GPU_MOST_LANES);
    for (uint64_t lane = 0; lane < job.lane_count; lane++) lanes[lane].taken = 0;
    pthread_mutex_lock(&mi_gpu_pool.lock);
    mi_gpu_pool.job = &job;
    mi_gpu_pool.jobs_started++;
    pthread_mutex_unlock(&mi_gpu_pool.lock);
    if (job.points > 1) pthread_cond_broadcast(&mi_gpu_pool.has_job);
    mi_gpu_join_job(&job, 0);
    pthread_mutex_lock(&mi_gpu_pool.lock);
    mi_gpu_pool.job = NULL;
    while (mi_gpu_pool.busy != 0) pthread_cond_wait(&mi_gpu_pool.is_idle, &mi_gpu_pool.lock);
    pthread_mutex_unlock(&mi_gpu_pool.lock);
    if (!mi_gpu_pool.has_fault) return;
    mi_gpu_pool.has_fault = false;
    mi_panic_text(mi_gpu_pool.fault_text, mi_gpu_pool.fault_size, mi_gpu_pool.fault_line);
#else
    mi_gpu_run_points(&job, 0, job.points);
#endif
}

/* Before the items of a buffer on the CPU. As zeros, they are the head of a counted block that is never freed. */
enum { MI_GPU_HEAD_SIZE = 64 };

/* Room for a block's shared array, or for a value of each of its threads. */
/* needs <stdlib.h> */
static inline void *mi_gpu_scratch(size_t size) {
    char *block = (char *)calloc(MI_GPU_HEAD_SIZE + size, 1);
    if (block == NULL) mi_out_of_memory();
    return block + MI_GPU_HEAD_SIZE;
}

/* needs <stdlib.h> */
static inline void mi_gpu_free_scratch(void *items) { free((char *)items - MI_GPU_HEAD_SIZE); }

/* needs <string.h> */
#define mi_gpu_clear_shared(items, count) memset(items, 0, (count) * sizeof *(items))
