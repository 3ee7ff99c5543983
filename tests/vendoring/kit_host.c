/* Calls every function of kit.mi, as C or as C++. The allocator counts, and checks each size. */
#include "kit.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long live_bytes, allocations;

void *kit_host_alloc(size_t size) {
    live_bytes += (long)size;
    allocations++;
    return malloc(size);
}

void kit_host_free(void *block, size_t size) {
    live_bytes -= (long)size;
    free(block);
}

static bool is(kit_String text, const char *expected) {
    return text.size == strlen(expected) && strcmp(text.bytes, expected) == 0;
}

static void plain_values(void) {
    kit_Point point = {1, 2};
    const kit_Box box = {{0, 0}, {2, 3}, 1};
    const uint8_t bytes[] = {1, 2, 3, 250};
    int64_t rest = 0;
    assert(kit_mix(1, 2) == 93 && KIT_LIMIT == 100);
    kit_Point_shift(&point, 2);
    assert(kit_Point_dot(point, point) == 13 && kit_area(box) == 6);
    assert(kit_other(kit_Colour_Red) == kit_Colour_Green);
    assert(kit_circle(5).tag == kit_Shape_Circle && kit_circle(5).as.Circle._1 == 5);
    assert(kit_halve(8).is_some && kit_halve(8).value == 4 && !kit_halve(7).is_some);
    assert(kit_divide(7, 2, &rest) == 3 && rest == 1);
    assert(kit_sum(bytes, 4) == 256 && kit_sum(NULL, 0) == 0 && kit_first(bytes) == 1);
    assert(kit_letters("caf\303\251 and more", 5) == 4 && kit_letters(NULL, 0) == 0);
#ifndef MAY_COPY
    assert(allocations == 0);
#endif
}

static void owned_values(void) {
    const int64_t numbers[] = {1, 2};
    const kit_String tags[] = {{"old", 3}};
    const kit_Entry entry = {{"ada", 3}, {tags, 1}, {true, 9}};
    const kit_Tree leaf = {{"leaf", 4}, {NULL, 0}};
    kit_Result_String_String good = kit_repeat_word("ab", 2, 2), bad = kit_repeat_word("ab", 2, 101);
    kit_List_int list = kit_reversed(numbers, 2);
    kit_Entry copy = kit_tagged(entry, "new", 3);
    kit_List_Token tokens = kit_tokens("go 1", 4);
    kit_Tree tree = kit_grow(leaf);
    kit_String text = {NULL, 0};
    kit_shout(&text);
    kit_shout(&text);
    assert(is(text, "!!"));
    assert(good.tag == kit_Result_String_String_Ok && is(good.as.Ok, "abab") && is(bad.as.Err, "101 is too many"));
    assert(list.length == 3 && list.items[0] == 0 && list.items[2] == 1);
    assert(is(copy.name, "ada") && copy.tags.length == 2 && is(copy.tags.items[1], "new") && copy.score.value == 9);
    assert(tokens.length == 3 && is(tokens.items[0].as.Word, "go") && tokens.items[2].tag == kit_Token_End);
    assert(tree.children.length == 2 && is(tree.children.items[1].label, "leaf"));
    kit_String_free(text);
    kit_Result_String_String_free(good);
    kit_Result_String_String_free(bad);
    kit_List_int_free(list);
    kit_Entry_free(copy);
    kit_List_Token_free(tokens);
    kit_Tree_free(tree);
}

/* Grows the very list that is being walked. */
static void add_more(void *counter, const char *word, size_t size) {
    for (int i = 0; i < 20; i++) kit_Counter_add((kit_Counter *)counter, word, size);
}

static void handles(void) {
    char word[] = "kept";
    kit_Counter *counter = kit_counter();
    kit_Named *named = kit_as_named(counter);
    kit_String text;
    assert(kit_maybe_counter(false) == NULL);
    kit_Counter_free(kit_maybe_counter(true));
    kit_Counter_free(NULL);
    assert(kit_Counter_add(counter, word, 4) == 1 && kit_Counter_add(counter, "two", 3) == 2);
    word[0] = 'X';
    text = kit_Counter_word(counter, 0);
    assert(is(text, "kept"));
    kit_String_free(text);
    kit_Counter_each(counter, add_more, counter);
    kit_Counter_free(counter);
    text = kit_Named_name(named);
    assert(is(text, "counter of 42"));
    kit_String_free(text);
    kit_Named_free(named);
}

static int64_t scaled_sum(void *scale, int64_t total, int64_t number) { return total + *(int *)scale * number; }

static kit_String own_name(void *unused, kit_Entry entry) {
    (void)unused;
    return entry.name;
}

static void callbacks(void) {
    const int64_t numbers[] = {1, 2, 3};
    const kit_Entry entry = {{"ada", 3}, {NULL, 0}, {false, 0}};
    int scale = 10;
    kit_String name = kit_renamed(entry, own_name, NULL);
    assert(kit_fold(numbers, 3, scaled_sum, &scale) == 60 && is(name, "ada?"));
    kit_String_free(name);
}

int main(void) {
    plain_values();
    owned_values();
    handles();
    callbacks();
    assert(allocations > 0 && live_bytes == 0);
    puts("ok");
    return 0;
}
