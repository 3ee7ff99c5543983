/* C compilers are told that these are unused, without a read of one that has no value yet.
   (unused.mi) */
static void unused_ignore(Option_int choice, int64_t v_extra) {
    (void)v_extra;
    bool v_is_given;
    (void)&v_is_given;
    if (choice.is_some) {
        int64_t number = choice.value;
        mi_printfln("%d", number);
        v_is_given = true;
    } else {
        v_is_given = false;
    }
}

int main(void) {
    unused_ignore(Option_int_Some(1), 2);
    return 0;
}
