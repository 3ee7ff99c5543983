/* (objects.mi) */
static void Tally_init(Tally *self, int64_t size) {
    List_int_assign(&self->counts, List_int_of_2(size, 0));
}

/* (objects.mi) */
static void Tally_add(Tally *self, int64_t at) {
    List_int_store_unchecked(&self->counts, at,
            mi_add_i64(*List_int_at(self->counts, at, line_add_counts), 1));
}

/* (objects.mi) */
static Tally *objects_fresh(void) {
    return Tally_create(4);
}

int main(void) {
    Tally small_;
    Tally_create_in(&small_, 2);
    Tally_add(&small_, 1);
    int64_t item = *List_int_at(small_.counts, 1, line_main);
    Tally_release_parts(&small_);
    Tally *fresh = objects_fresh();
    mi_printfln("%d %d", item, (int64_t)fresh->counts.length);
    Tally_dec_ref(fresh);
    return 0;
}
