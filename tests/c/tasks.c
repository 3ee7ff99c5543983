/* (tasks.mi) */
static bool tasks_wait_step(tasks_wait_Frame *frame) {
    switch (frame->resume_at) {
    default:
        if (frame->kind == 0) {
            task_yield_now_start(&frame->awaited.task_yield_now, line_wait_0);
            MI_RESUME_HERE(frame, 1);
            if (!task_yield_now_step(&frame->awaited.task_yield_now)) return false;
        } else if (frame->kind == 1) {
            mi_println(mi_text("one"));
        } else {
            mi_println(mi_text("many"));
        }
        return true;
    }
}

int main(void) {
    tasks_wait(0);
    return 0;
}
