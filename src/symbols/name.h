/* The names of C and C++ functions: demangling them, and matching what users type. */
#ifndef PERF_SYMBOLS_NAME_H
#define PERF_SYMBOLS_NAME_H

#include "util/strlist.h"

/* As in `struct symbol`. A name that is not mangled is copied. */
NEVER_NULL char *symbol_demangle(const char *raw);
/*
 * The length of a raw name without its version and the suffixes that compilers add, and whether
 * those mark a clone or a fragment of a function.
 */
size_t symbol_plain_length(bool *is_clone, const char *raw);
/* Demangled, and without the suffixes and hashes that differ from one build to the next. */
NEVER_NULL char *symbol_lasting_name(const char *raw);

/*
 * Whether a name or glob selects the function. It may leave out the parameters, the template
 * arguments and leading scopes, so `List::find` selects `ns::List<int>::find(int) const`; with
 * parameters it picks one overload. A pattern without `::` that is a plain C identifier selects,
 * among C functions, only the one of that very name.
 */
bool symbol_matches(const char *pattern, const char *name);

/* The function's own identifier, as __func__ starts: "find", "~List", or "operator". */
NEVER_NULL char *symbol_identifier(const char *name);

/* Adds the names nearest to a pattern that matched nothing, best first and each once. */
void symbol_suggest(struct strlist *nearest, const char *pattern, const struct strlist *names,
                    size_t most);

#endif
