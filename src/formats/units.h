/* Other people's names for units, and how to turn their numbers into ours: ns and B. */
#ifndef PERF_FORMATS_UNITS_H
#define PERF_FORMATS_UNITS_H

#include <stdbool.h>

struct unit_conversion {
    const char *unit;   /* "ns" or "B" */
    const char *metric; /* "wall" or "bytes", for a source that names none */
    double factor;
};

/* Takes any letter case, and plurals. kB is 1000 bytes, and KiB 1024. False if it is unknown. */
bool unit_find(struct unit_conversion *out, const char *name);
/* What k, K, M or G multiplies a count by; 0 for any other letter, since 2m is not two million. */
double unit_multiple(char letter);
/* Multiplies so that 1.001 ms is exactly 1001000 ns. The result may overflow to infinity. */
double unit_convert(double value, double factor);

#endif
