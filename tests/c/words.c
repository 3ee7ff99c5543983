/* Sums the sizes of the long words.  (words.mi) */
static int64_t words_total(List_String words, int64_t least) {
    int64_t sum = 0;
    for (int64_t i = 0; i < words.length; i++) {
        mi_String word = words.items[i];
        if (mi_string_size(word) >= least) sum = mi_add_i64(sum, mi_string_size(word));
    }
    return sum;
}

int main(void) {
    List_String split = String_split(mi_text("a bb ccc"), mi_text(" "));
    mi_printfln("%d", words_total(split, 2));
    List_String_dec_ref(split);
    return 0;
}
