/*
 * The head of a declaration at file scope: what stands before a brace, and tells what it opens.
 * Start from zero and add the tokens one by one. A head has a fixed size and owns nothing, so it
 * can be copied at each `#if`.
 */
#ifndef PERF_MARK_HEAD_H
#define PERF_MARK_HEAD_H

#include <stdint.h>

#include "mark/lexer.h"

/* The reasons to leave a function unmarked. */
enum mark_doubt {
    DOUBT_NONE,
    DOUBT_MACRO,
    DOUBT_UNKNOWN_BLOCK,
    DOUBT_INLINE,
    DOUBT_NAKED,
    DOUBT_NOT_INSTRUMENTED,
    DOUBT_MUST_COME_FIRST,
    DOUBT_TAIL_CALL,
    DOUBT_NEVER_CLOSED,
    DOUBT_STRAY_BRACE,
    DOUBT_NO_PLACE,
    DOUBT_NAME_TAKEN,
};

/* A phrase for users. */
const char *mark_doubt_explain(enum mark_doubt doubt);

enum block_kind {
    BLOCK_DATA,    /* an initialiser, or the members of a type: the declaration goes on after it */
    BLOCK_LINKAGE, /* extern "C" */
    BLOCK_BODY,    /* of a function, unless there is a doubt */
};

/* The outermost parentheses or brackets, and what they hold. */
struct head_group {
    size_t depth, token_count;
    bool is_attribute;
    bool is_declarator; /* (*name(void)) or (name) */
    bool has_types;     /* as only a list of parameters has */
    bool has_only_names;
    uint64_t names; /* a bit for each word's hash */
    struct token word_before, inner_name;
};

struct head {
    size_t token_count, first_line;
    struct token previous;
    struct head_group group;
    struct token name;
    enum mark_doubt doubt;
    size_t tag_words; /* since struct, union or enum, counting it; 0 when no such body can follow */
    bool has_type, has_prototype, has_initialiser, is_static, is_inline, is_linkage;
    bool ends_in_declarator;
    bool is_foreign; /* it holds something that no head of a C function does */

    /* In `int f(a, b) int a; char *b; {`, the semicolons do not end the head. */
    uint64_t old_parameters;
    bool names_old_parameter;
};

/* Takes any token but a brace. A semicolon empties the head, unless it is an old-style one. */
void head_add(struct head *head, const struct token *token);
/* Judges an opening brace. A body also gets its name, which may be empty, and any doubt. */
enum block_kind head_open_block(struct token *name, enum mark_doubt *doubt, struct head *head);
/* Takes in the head that another branch of an `#if` ended with. */
void head_merge(struct head *head, const struct head *other);

#endif
