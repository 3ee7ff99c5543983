/* Sums the sizes of the long words.  (words.mi) */
static int64_t words_total(List_String words, int64_t least) {
    int64_t sum = 0;
    for (int64_t i = 0; i < words.length; i++) {
        mi_String word = words.items[i];
        if (mi_string_size(word) >= least) {
            sum = mi_add_i64(sum, mi_string_size(word));
        }
    }
    return sum;
}

int main(void) {
    List_String t1 = String_split(mi_text("a bb ccc"), mi_text(" "));
    int64_t t2 = words_total(t1, 2);
    List_String_dec_ref(t1);
    mi_String t3 = mi_format("%d", t2);
    mi_println(t3);
    mi_string_dec_ref(t3);
    return 0;
}
