/* (control.mi) */
static int64_t control_distance(List_Step steps) {
    int64_t travelled = 0;
    for (int64_t i = 0; i < steps.length; i++) {
        Step step = steps.items[i];
        /* `break` leaves the loop, so this cannot be a C switch. */
        if (step.tag == Step_Go) {
            travelled = mi_add_i64(travelled, step.as.Go);
        } else {
            if (step.tag == Step_Wait) continue;
            break;
        }
    }
    return travelled;
}

/* (control.mi) */
static int64_t control_digits(uint32_t number) {
    uint32_t rest = number;
    int64_t count = 0;
    do {
        rest /= 10;
        count = mi_add_i64(count, 1);
    } while (rest > 0 && count < 10);
    return count;
}

/* (control.mi) */
static mi_String control_grade(int64_t score) {
    switch (score) {
    case 10:
    case 9:
        return mi_text("high");
    case 0:
        return mi_text("none");
    default:
        return score < 5 ? mi_text("low") : mi_text("fair");
    }
}

int main(void) {
    List_Step_room_2 room;
    mi_printfln("%d %d %S", control_distance(List_Step_in_2(&room, Step_make_Go(2),
            Step_Stop_value)), control_digits(120), control_grade(7));
    return 0;
}
