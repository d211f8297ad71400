/* --open: showing a file that we wrote in the user's browser. */
#ifndef PERF_CLI_OPENER_H
#define PERF_CLI_OPENER_H

#include "util/options.h"

/* For a struct of options that has `bool open`. */
#define OPEN_OPTION(type)                                       \
    {                                                           \
        "open", OPTION_FLAG, offsetof(type, open),              \
            .help = "open the result with $BROWSER or xdg-open" \
    }

/*
 * Starts the first program of $BROWSER that exists, or else xdg-open, and does not wait for it.
 * $BROWSER lists commands between colons. The file takes the place of a %s, or else comes last.
 */
int opener_open(const char *path);
/* Fails unless there will be a file: `destination` is the value of -o, or NULL. */
int opener_check(const char *destination, bool is_picture);

#endif
