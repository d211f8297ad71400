/*
 * Reading a demangled name, or a pattern, one scope at a time. `ns::List<int>::find(int) const`
 * has three parts, and the last is the function's own. Any text can be read, balanced or not.
 */
#ifndef PERF_SYMBOLS_SCOPE_H
#define PERF_SYMBOLS_SCOPE_H

#include <stdbool.h>

/* Each piece runs up to the start of the next, and may be empty. */
struct name_part {
    const char *start;      /* find, operator<<, (anonymous namespace), {lambda(int)#1} */
    const char *arguments;  /* <int> */
    const char *parameters; /* (int) */
    const char *qualifiers; /* const & */
    const char *end;
    const char *next; /* the part after "::", or NULL */
};

struct name_part name_first_part(const char *name);
struct name_part name_last_part(const char *name);

bool name_is_word_char(char character);
/* Whether `text` starts with the keyword `operator`. */
bool name_is_operator(const char *text);
/* Goes from an opening bracket to just past its partner, or to the end of the text. */
const char *name_skip_brackets(const char *at);

#endif
