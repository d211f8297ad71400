/* A number with its unit, as programs print them: 1,234.5 ms, 1e6, 2.5k ops/s, 1m3.2s. */
#ifndef PERF_COLLECTORS_REGEX_QUANTITY_H
#define PERF_COLLECTORS_REGEX_QUANTITY_H

#include "formats/format.h"

struct quantity {
    double value;
    char *unit;         /* ns, B, B/s, the program's own, or "" */
    const char *metric; /* for when the user names none */
    bool is_rate;
};

/* `unit` is for a text that has none; it may be NULL. After success, free `out->unit`. */
int quantity_read(struct quantity *out, const char *text, const char *unit, enum decimal_mark mark);

#endif
