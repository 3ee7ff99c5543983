/* Compiles the tree of a regular expression to a program for a Thompson machine: once forwards, to find where a match
   ends, and once backwards, to find where it starts. mic includes this file too, to check literals. */

typedef struct mi_RegexInstruction {
    mi_RegexKind kind;
    uint32_t a, b;
} mi_RegexInstruction;

/* A search goes forwards from anywhere, forwards from just where it is, or backwards from there. */
typedef enum mi_RegexMode { MI_REGEX_FLOATING, MI_REGEX_ANCHORED, MI_REGEX_BACKWARDS } mi_RegexMode;

/* The head of a program. The instructions follow it, then the edges of its sets, then its prefix. */
typedef struct mi_RegexProgram {
    uint32_t instruction_count, edge_count;
    uint32_t prefix_size; /* Of the bytes that every match starts with. */
    uint32_t entry[3];    /* For each mode. */
    bool is_literal;      /* Whether the prefix is all there is to it. */
    bool has_assertions;
} mi_RegexProgram;

/* A program starts with a lazy loop over any character, which lets a match begin anywhere. */
enum { MI_REGEX_ANYWHERE = 2, MI_REGEX_HERE = 3 };

typedef struct mi_RegexCompiler {
    mi_RegexParser parser;
    mi_String instructions;
    uint32_t count;
    uint32_t visits; /* These are limited rather than the instructions, since a node may give none. */
    bool backwards;
} mi_RegexCompiler;

/* Valid until the next instruction is added. */
static mi_RegexInstruction *mi_regex_instruction(const mi_RegexCompiler *compiler, uint32_t place) {
    return (mi_RegexInstruction *)mi_blob_data(compiler->instructions) + place;
}

static uint32_t mi_regex_emit(mi_RegexCompiler *compiler, mi_RegexKind kind, uint32_t a, uint32_t b) {
    const mi_RegexInstruction instruction = {kind, a, b};
    mi_blob_add(&compiler->instructions, &instruction, sizeof instruction);
    return compiler->count++;
}

/* Makes the instruction at `place` choose between another repeat at `again` and what is emitted next. */
static void mi_regex_set_split(mi_RegexCompiler *compiler, uint32_t place, uint32_t again, bool is_lazy) {
    mi_regex_instruction(compiler, place)->a = is_lazy ? compiler->count : again;
    mi_regex_instruction(compiler, place)->b = is_lazy ? again : compiler->count;
}

static void mi_regex_emit_node(mi_RegexCompiler *compiler, uint32_t index);

/* Instructions that wait for their target form a chain through their operand `a`, which ends at 0. */
static void mi_regex_emit_choice(mi_RegexCompiler *compiler, uint32_t child) {
    uint32_t waiting = 0;
    for (uint32_t next; (next = mi_regex_node(&compiler->parser, child)->sibling[0]) != 0; child = next) {
        const uint32_t split = mi_regex_emit(compiler, MI_REGEX_SPLIT, 0, 0);
        mi_regex_emit_node(compiler, child);
        waiting = mi_regex_emit(compiler, MI_REGEX_JUMP, waiting, 0);
        mi_regex_set_split(compiler, split, split + 1, false);
    }
    mi_regex_emit_node(compiler, child);
    while (waiting != 0) {
        mi_RegexInstruction *jump = mi_regex_instruction(compiler, waiting);
        waiting = jump->a;
        jump->a = compiler->count;
    }
}

/* x{2,4} is xx(x(x)?)?, and x* is (x+)?, which keeps the priorities right if x can match nothing. */
static void mi_regex_emit_repeat(mi_RegexCompiler *compiler, const mi_RegexNode *node) {
    const bool is_lazy = node->kind == MI_REGEX_LAZY, is_endless = node->b == MI_REGEX_UNBOUNDED;
    const uint32_t copies = !is_endless ? node->b : node->a > 0 ? node->a : 1;
    uint32_t waiting = 0, last_copy = 0;
    for (uint32_t i = 0; i < copies && !compiler->parser.error; i++) {
        if (i >= node->a) waiting = mi_regex_emit(compiler, MI_REGEX_SPLIT, waiting, 0);
        last_copy = compiler->count;
        mi_regex_emit_node(compiler, node->child[0]);
    }
    if (is_endless) mi_regex_set_split(compiler, mi_regex_emit(compiler, MI_REGEX_SPLIT, 0, 0), last_copy, is_lazy);
    while (waiting != 0) {
        const uint32_t split = waiting;
        waiting = mi_regex_instruction(compiler, split)->a;
        mi_regex_set_split(compiler, split, split + 1, is_lazy);
    }
}

static void mi_regex_emit_node(mi_RegexCompiler *compiler, uint32_t index) {
    mi_RegexParser *parser = &compiler->parser;
    const mi_RegexNode *node = mi_regex_node(parser, index);
    if (++compiler->visits > MI_REGEX_SIZE_LIMIT) mi_regex_fail_size(parser);
    if (parser->depth > 4 * MI_REGEX_DEPTH_LIMIT) mi_regex_fail_size(parser);
    if (parser->error) return;
    parser->depth++;
    if (node->kind == MI_REGEX_SEQUENCE) {
        for (uint32_t child = node->child[compiler->backwards]; child != 0;) {
            mi_regex_emit_node(compiler, child);
            child = mi_regex_node(parser, child)->sibling[compiler->backwards];
        }
    } else if (node->kind == MI_REGEX_CHOICE) {
        mi_regex_emit_choice(compiler, node->child[0]);
    } else if (node->kind == MI_REGEX_GROUP) {
        mi_regex_emit(compiler, MI_REGEX_SAVE, node->a, 0);
        mi_regex_emit_node(compiler, node->child[0]);
        mi_regex_emit(compiler, MI_REGEX_SAVE, node->a, 1);
    } else if (node->kind == MI_REGEX_GREEDY || node->kind == MI_REGEX_LAZY) {
        mi_regex_emit_repeat(compiler, node);
    } else {
        mi_regex_emit(compiler, node->kind, node->a, node->b);
    }
    parser->depth--;
}

/* Fills in what the straight start of the program tells, and gives the prefix. */
static mi_String mi_regex_study(const mi_RegexCompiler *compiler, mi_RegexProgram *head) {
    const mi_RegexInstruction *next = mi_regex_instruction(compiler, MI_REGEX_HERE);
    mi_String prefix = mi_string_empty();
    bool is_anchored = false;
    for (uint32_t i = 0; i < compiler->count; i++) {
        head->has_assertions |= mi_regex_instruction(compiler, i)->kind == MI_REGEX_ASSERT;
    }
    for (; next->kind == MI_REGEX_CHARACTER || next->kind == MI_REGEX_SAVE || next->kind == MI_REGEX_ASSERT; next++) {
        if (next->kind == MI_REGEX_CHARACTER) mi_string_append_code(&prefix, next->a);
        is_anchored |= next->kind == MI_REGEX_ASSERT && next->a == MI_AT_TEXT_START;
    }
    head->entry[MI_REGEX_FLOATING] = is_anchored ? MI_REGEX_HERE : MI_REGEX_ANYWHERE;
    head->is_literal = next->kind == MI_REGEX_MATCH && !head->has_assertions;
    head->prefix_size = prefix.size;
    return prefix;
}

static void mi_regex_assemble(mi_RegexCompiler *compiler, uint32_t root, mi_String *program) {
    mi_RegexProgram head = {0, 0, 0, {0, 0, 0}, false, false};
    mi_String prefix;
    mi_regex_emit(compiler, MI_REGEX_SPLIT, MI_REGEX_HERE, 1);
    mi_regex_emit(compiler, MI_REGEX_ANY, 0, 0);
    mi_regex_emit(compiler, MI_REGEX_JUMP, 0, 0);
    for (int mode = MI_REGEX_ANCHORED; mode <= MI_REGEX_BACKWARDS; mode++) {
        compiler->backwards = mode == MI_REGEX_BACKWARDS;
        head.entry[mode] = compiler->count;
        mi_regex_emit_node(compiler, root);
        mi_regex_emit(compiler, MI_REGEX_MATCH, 0, 0);
    }
    head.instruction_count = compiler->count;
    head.edge_count = (uint32_t)(compiler->parser.edges.size / sizeof(uint32_t));
    prefix = mi_regex_study(compiler, &head);
    mi_blob_add(program, &head, sizeof head);
    mi_string_append(program, compiler->instructions);
    mi_string_append(program, compiler->parser.edges);
    mi_string_append(program, prefix);
    mi_string_dec_ref(prefix);
}

enum { MI_REGEX_COMPILED, MI_REGEX_FAULTY, MI_REGEX_TOO_LARGE };

/* Fills `program`, which is empty. `report` becomes a comma and a name for each group, or else the error. */
/* needs <string.h> */
static int64_t mi_regex_compile(mi_String pattern, mi_String flags, mi_String *program, mi_String *report) {
    mi_RegexCompiler compiler;
    mi_RegexParser *parser = &compiler.parser;
    uint32_t root;
    memset(&compiler, 0, sizeof compiler);
    root = mi_regex_parse(parser, pattern, flags);
    if (!parser->error) mi_regex_assemble(&compiler, root, program);
    if (parser->error) {
        mi_string_assign(&parser->names, mi_string_literal(parser->error, mi_terminated_size(parser->error), true));
    }
    mi_string_assign(report, parser->names);
    mi_string_dec_ref(parser->nodes);
    mi_string_dec_ref(parser->edges);
    mi_string_dec_ref(parser->ranges);
    mi_string_dec_ref(compiler.instructions);
    return !parser->error ? MI_REGEX_COMPILED : parser->is_too_large ? MI_REGEX_TOO_LARGE : MI_REGEX_FAULTY;
}
