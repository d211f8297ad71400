/* What a command prints to stdout, with git's rules for colour and the pager. */
#ifndef PERF_CLI_OUTPUT_H
#define PERF_CLI_OUTPUT_H

#include <sys/types.h>

#include "util/child.h"
#include "util/json.h"
#include "util/options.h"

enum colour_choice { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER };

/* The options that every command takes. */
struct output_settings {
    bool json;
    enum colour_choice colour;
    bool pager;
    bool help;
};
extern const struct option_table output_settings_table;

struct output {
    const struct output_settings *settings;
    struct buffer text; /* not yet written */
    struct json json;   /* writes into `text` */
    bool is_json;
    bool has_written;
    bool is_closed; /* the reader has left, as when the user quits the pager */
    int failure;    /* the errno of a write that failed; it sticks */
    int fd;
    pid_t pager;
    struct child colour_query; /* no pid unless git is being asked */
};

void output_init(struct output *output, const struct output_settings *settings);
/* It asks git, so keep the answer. */
bool output_wants_colour(struct output *output);
/* Starts asking, so that a command in a hurry can work meanwhile. */
void output_ask_colour(struct output *output);
void output_start_pager(struct output *output);
void output_flush(struct output *output);
/* Writes the rest and waits for the pager. Fails if any write did. */
int output_close(struct output *output);

/* Whether `word`, which may be NULL, is a value of --color. */
bool output_is_colour_choice(const char *word);

#endif
