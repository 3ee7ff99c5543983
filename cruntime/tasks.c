/* The executor. One thread runs the tasks that are ready, in the order they became so. A task is a frame and a step
   function, which runs until the task ends or has put itself in some queue. */

/* The next step starts here: a step function is one `switch` on `resume_at`. Compilers take `if (0)` for no
 * fall-through. */
#define MI_RESUME_HERE(frame, point) frame->resume_at = point; if (0) case point: (void)0

typedef struct mi_TaskKind {
    bool (*step)(void *task);    /* True once the task has ended. */
    void (*abandon)(void *task); /* Releases what it holds, after a panic that is caught. */
    const char *name;
    size_t size; /* 0 for a call that waits on the C stack, having come from code that cannot suspend. */
} mi_TaskKind;

typedef struct mi_Task {
    const mi_TaskKind *kind;
    struct mi_Task *next;          /* In its queue. */
    struct mi_Task *older, *newer; /* Among all tasks. */
    struct mi_Task *outer;         /* While it is on the C stack: the task below it. */
    union {
        void **queue;
        struct mi_Task *sibling; /* Among the sleepers, with `next`. */
    } in;
    int64_t wake_at;
    uint32_t turn; /* Orders sleepers that wake together. */
    mi_Line line;  /* Where it last suspended. */
    bool is_asleep, is_resumed;
} mi_Task;

static struct {
    mi_Task *current, *oldest, *newest;
    void *ready;
    void *outlasting; /* The top level, once it has only the other tasks to wait for. */
    size_t spawned;
    mi_Task *sleepers; /* A skew heap. */
    uint32_t turns;
    int64_t polled_at;
    void (*wake_sleepers)(void); /* Set by the first sleeper, so that other programs need no clock. */
} mi_tasks;

/* A queue is NULL, or the last task of a ring. */
static inline void mi_task_enqueue(void **queue, mi_Task *task) {
    mi_Task *last = (mi_Task *)*queue;
    task->next = last != NULL ? last->next : task;
    task->in.queue = queue;
    if (last != NULL) last->next = task;
    *queue = task;
}

static inline mi_Task *mi_task_dequeue(void **queue) {
    mi_Task *last = (mi_Task *)*queue, *first = last->next;
    last->next = first->next;
    first->in.queue = NULL;
    if (first == last) *queue = NULL;
    return first;
}

/* The current task must suspend after each of these three. */
static inline void mi_task_wait(void **queue) { mi_task_enqueue(queue, mi_tasks.current); }

static inline void mi_task_yield(void) { mi_task_wait(&mi_tasks.ready); }

static void mi_task_wait_for_the_rest(void) {
    mi_task_wait(mi_tasks.spawned != 0 ? &mi_tasks.outlasting : &mi_tasks.ready);
}

/* What a step function returns when it suspends. */
static inline bool mi_task_suspend(mi_Line line) {
    mi_tasks.current->line = line;
    return false;
}

static inline void mi_task_wake_one(void **queue) {
    if (*queue != NULL) mi_task_enqueue(&mi_tasks.ready, mi_task_dequeue(queue));
}

static inline void mi_task_wake_all(void **queue) {
    while (*queue != NULL) mi_task_wake_one(queue);
}

static void mi_task_begin(mi_Task *task, const mi_TaskKind *kind) {
    task->kind = kind;
    task->in.queue = NULL;
    task->is_asleep = false;
    task->older = mi_tasks.newest;
    task->newer = NULL;
    *(task->older != NULL ? &task->older->newer : &mi_tasks.oldest) = task;
    mi_tasks.newest = task;
}

static void *mi_task_spawn(void *room, const mi_TaskKind *kind) {
    mi_task_begin((mi_Task *)room, kind);
    mi_task_enqueue(&mi_tasks.ready, (mi_Task *)room);
    mi_tasks.spawned++;
    return room;
}

/* How many tasks of each spawned function can be alive at once. */
#ifndef MI_TASK_SLOTS
#define MI_TASK_SLOTS 4
#endif

static void *mi_task_slot(void *slots, size_t size, mi_Line line) {
    for (size_t i = 0; i < MI_TASK_SLOTS; i++) {
        void *slot = (char *)slots + i * size;
        if (((mi_Task *)slot)->kind == NULL) return slot;
    }
    mi_panic_literal("no task slot is free", line);
}

/* How many Futures of each type can be alive at once. */
#ifndef MI_FUTURE_SLOTS
#define MI_FUTURE_SLOTS 8
#endif

static void *mi_object_slot(void *slots, size_t size, mi_Count kind) {
    for (size_t i = 0; i < MI_FUTURE_SLOTS; i++) {
        mi_Object *object = (mi_Object *)(void *)((char *)slots + i * size);
        if (object->count != 0) continue;
        object->count = 1;
        object->kind = kind;
        return object;
    }
    mi_panic_literal("no slot is free for a Future", 0);
}

/* when no-heap */
static inline void mi_task_free(mi_Task *task) { task->kind = NULL; }

static inline void mi_task_free(mi_Task *task) {
    const size_t size = task->kind->size;
    mi_free(task, size);
}

static void mi_task_end(mi_Task *task) {
    *(task->older != NULL ? &task->older->newer : &mi_tasks.oldest) = task->newer;
    *(task->newer != NULL ? &task->newer->older : &mi_tasks.newest) = task->older;
    if (task->kind->size == 0) return;
    mi_task_free(task);
    if (--mi_tasks.spawned == 0) mi_task_wake_all(&mi_tasks.outlasting);
}

static char *mi_append_text(char *to, char *end, const char *text) {
    while (*text != '\0' && to < end) *to++ = *text++;
    return to;
}

static char *mi_append_number(char *to, char *end, size_t number) {
    size_t power = 1;
    while (number / power >= 10) power *= 10;
    for (; power != 0 && to < end; power /= 10) *to++ = (char)('0' + number / power % 10);
    return to;
}

static MI_NORETURN MI_COLD MI_NOINLINE void mi_panic_deadlock(void) {
    char text[240], *const end = text + sizeof text - 1;
    char *at = mi_append_text(text, end, "deadlock: every task waits forever");
    size_t named = 0, unnamed = 0;
    mi_Line first_line = 0;
    for (const mi_Task *task = mi_tasks.oldest; task != NULL; task = task->newer) {
        mi_Line line = task->line;
        if (task == mi_tasks.outlasting) continue;
        if (named == 0) first_line = line;
        if (at > end - 90) {
            unnamed++;
            continue;
        }
        at = mi_append_text(mi_append_text(at, end, named++ == 0 ? ": " : ", "), end, task->kind->name);
        at = mi_append_text(mi_append_text(at, end, " at "), end, mi_file_of(&line));
        at = mi_append_number(mi_append_text(at, end, ":"), end, line);
    }
    if (unnamed != 0)
        at = mi_append_text(mi_append_number(mi_append_text(at, end, " and "), end, unnamed), end, " more");
    *at = '\0';
    mi_panic_terminated(text, first_line);
}

/* when no-panic-text */
#define mi_panic_deadlock() mi_panic_quietly(mi_tasks.current->line)

/* Gives the first task that is ready its turn. One that waits on the C stack goes on when the stack gets back to it. */
static inline void mi_task_run_next(void) {
    mi_Task *task = mi_task_dequeue(&mi_tasks.ready);
    task->is_resumed = true;
    if (task->kind->size == 0) return;
    task->outer = mi_tasks.current;
    mi_tasks.current = task;
    const bool has_ended = task->kind->step(task);
    mi_tasks.current = task->outer;
    if (has_ended) mi_task_end(task);
}

/* Runs a call to its end for a caller that cannot suspend. Whenever it waits, the other tasks run. */
static MI_OPAQUE void mi_task_run(mi_Task *task, const mi_TaskKind *kind) {
    mi_task_begin(task, kind);
    task->outer = mi_tasks.current;
    mi_tasks.current = task;
    while (!kind->step(task)) {
        for (task->is_resumed = false; !task->is_resumed; mi_task_run_next()) {
            if (mi_tasks.sleepers != NULL) mi_tasks.wake_sleepers();
            if (mi_tasks.ready == NULL) mi_panic_deadlock();
        }
    }
    mi_tasks.current = task->outer;
    mi_task_end(task);
}

static mi_Task *mi_merge_sleepers(mi_Task *first, mi_Task *second) {
    mi_Task *merged, **tail = &merged;
    while (first != NULL && second != NULL) {
        const bool is_first_sooner = first->wake_at != second->wake_at ? first->wake_at < second->wake_at
                                                                       : first->turn - second->turn > INT32_MAX;
        mi_Task *sooner = is_first_sooner ? first : second;
        second = is_first_sooner ? second : first;
        first = sooner->in.sibling;
        sooner->in.sibling = sooner->next;
        *tail = sooner;
        tail = &sooner->next;
    }
    *tail = first != NULL ? first : second;
    return merged;
}

static void mi_add_sleeper(mi_Task *task) {
    task->next = task->in.sibling = NULL;
    task->is_asleep = true;
    mi_tasks.sleepers = mi_merge_sleepers(mi_tasks.sleepers, task);
}

static mi_Task *mi_take_sleeper(void) {
    mi_Task *task = mi_tasks.sleepers;
    mi_tasks.sleepers = mi_merge_sleepers(task->next, task->in.sibling);
    task->is_asleep = false;
    return task;
}

static void mi_wake_sleepers_at(int64_t now) {
    while (mi_tasks.sleepers != NULL && mi_tasks.sleepers->wake_at <= now) {
        mi_task_enqueue(&mi_tasks.ready, mi_take_sleeper());
    }
}

/* Gives the time in nanoseconds. It may first idle, until that is `idle_until` at the latest. */
int64_t mi_host_clock(int64_t idle_until);

/* unless library */
static int64_t mi_task_clock(int64_t idle_until) {
    const int64_t now = mi_clock_nanos(false);
    if (idle_until > now) mi_sleep(idle_until - now);
    return now;
}

/* when freestanding */
/* unless library */
#define mi_task_clock(idle_until) mi_host_clock(idle_until)

/* when library */
static int64_t mi_task_clock(int64_t idle_until) {
    if (idle_until > mi_tasks.polled_at) {
        mi_panic_literal("a call from C cannot wait for a sleep, since time passes only between polls",
                         mi_tasks.current->line);
    }
    return mi_tasks.polled_at;
}

/* Returns once some task is ready. */
static void mi_wake_sleepers(void) {
    mi_wake_sleepers_at(mi_task_clock(INT64_MIN));
    while (mi_tasks.ready == NULL) mi_wake_sleepers_at(mi_task_clock(mi_tasks.sleepers->wake_at));
}

static int64_t mi_poll_tasks(int64_t now) {
    size_t turns = 0;
    mi_wake_sleepers_at(mi_tasks.polled_at = now);
    const mi_Task *const last = (const mi_Task *)mi_tasks.ready;
    for (const mi_Task *task = last; task != NULL; task = task->next != last ? task->next : NULL) turns++;
    while (turns-- > 0 && mi_tasks.ready != NULL) mi_task_run_next();
    if (mi_tasks.ready != NULL) return 0;
    return mi_tasks.sleepers != NULL ? mi_tasks.sleepers->wake_at - now : -1;
}

/* The current task must suspend after this. */
static void mi_task_sleep(int64_t nanos) {
    const int64_t now = mi_task_clock(INT64_MIN);
    mi_tasks.current->wake_at = nanos <= 0 ? now : now > INT64_MAX - nanos ? INT64_MAX : now + nanos;
    mi_tasks.current->turn = mi_tasks.turns++;
    mi_tasks.wake_sleepers = mi_wake_sleepers;
    mi_add_sleeper(mi_tasks.current);
}

/* Takes a task out of whatever it waits in. */
static void mi_task_withdraw(mi_Task *task) {
    void *others = NULL, **queue = task->is_asleep ? NULL : task->in.queue;
    const bool is_asleep = task->is_asleep;
    while (is_asleep ? mi_tasks.sleepers != NULL : queue != NULL && *queue != NULL) {
        mi_Task *one = is_asleep ? mi_take_sleeper() : mi_task_dequeue(queue);
        if (one != task) mi_task_enqueue(&others, one);
    }
    while (others != NULL && is_asleep) mi_add_sleeper(mi_task_dequeue(&others));
    while (others != NULL) mi_task_enqueue(queue, mi_task_dequeue(&others));
}

#define mi_current_task() NULL

/* when tasks */
static inline void *mi_current_task(void) { return mi_tasks.current; }

#define mi_abandon_tasks(survivor) ((void)0)

/* Ends the tasks that a caught panic jumps out of. */
/* when tasks */
static void mi_abandon_tasks(const void *survivor) {
    while (mi_tasks.current != survivor) {
        mi_Task *task = mi_tasks.current;
        mi_tasks.current = task->outer;
        mi_task_withdraw(task);
        task->kind->abandon(task);
        mi_task_end(task);
    }
}

/* A `drop` that this runs may spawn or wake tasks, so every queue is emptied before each round. */
static void mi_abandon_all_tasks(void) {
    while (mi_tasks.oldest != NULL) {
        const mi_Task *const newest = mi_tasks.newest;
        while (mi_tasks.ready != NULL) mi_task_dequeue(&mi_tasks.ready);
        mi_tasks.sleepers = NULL;
        for (mi_Task *task = mi_tasks.oldest; task != NULL; task = task->newer) {
            if (!task->is_asleep && task->in.queue != NULL) *task->in.queue = NULL;
        }
        for (bool is_last = false; !is_last; mi_task_end(mi_tasks.oldest)) {
            is_last = mi_tasks.oldest == newest;
            mi_tasks.oldest->kind->abandon(mi_tasks.oldest);
        }
    }
}
