/* The first config of a project, and jobs made from a command line. */
#ifndef PERF_CLI_INITIAL_CONFIG_H
#define PERF_CLI_INITIAL_CONFIG_H

#include "util/buffer.h"
#include "util/strlist.h"

/* `build` may be NULL, to go by the files in `root`. `program`, given in `here`, may be empty. */
int initial_config_write(struct buffer *out, const char *root, const char *here, const char *build,
                         const struct strlist *program);

/* The words after `--` as a command. One word with blanks that is no file is a command line. */
char *initial_config_command(const struct strlist *program);
/* A job's name, after the program that `command` runs. */
char *initial_config_job_name(const char *command);

#endif
