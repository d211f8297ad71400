/* The functions of a program or a shared library, read from its ELF file. */
#ifndef PERF_SYMBOLS_MODULE_H
#define PERF_SYMBOLS_MODULE_H

#include <stdint.h>

#include "util/strlist.h"

struct symbol {
    uint64_t address; /* as in the file: at run time, add the module's load bias */
    uint64_t size;
    char *name;     /* demangled, with parameters and without a return type */
    char *source;   /* the file that defines it, or NULL if unknown */
    bool is_system; /* from the compiler, the standard library or an installed header */
};

struct module {
    char *path;
    /*
     * hash_bytes from HASH_START over the GNU build id, or over the program headers if there is
     * none: a running program can work out the same from its memory.
     */
    uint64_t identity;
    bool calls_hooks; /* built with -finstrument-functions */
    bool is_stripped;
    struct symbol *symbols; /* by address, one for each */
    size_t symbol_count, symbol_capacity;
    struct strlist inlined; /* functions that only the debug information names, for suggestions */
};

/* What can be told without reading every symbol. */
struct module_traits {
    bool is_loadable; /* an ELF program or shared library */
    bool calls_hooks;
    bool links_runtime; /* needs libperf-runtime.so, or holds a perf_runtime_ function */
};

/* Any other file, or none, has no traits. */
struct module_traits module_probe(const char *path);
/* Free `out` whatever the result. */
int module_load(struct module *out, const char *path);
void module_free(struct module *module);

#endif
