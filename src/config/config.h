/*
 * The config file, .perf/config.yml, read and checked. Every error names the file, the line, the
 * key and, for a misspelling, the nearest right one.
 *
 * This folder does not know the plug-ins. It keeps their names and options as text with line
 * numbers, and config_apply_options later checks those against the plug-in's own table.
 */
#ifndef PERF_CONFIG_CONFIG_H
#define PERF_CONFIG_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

#include "config/pattern.h"
#include "util/options.h"
#include "util/strlist.h"

/* The variable that holds the name of a test, in the jobs that `ctest` makes. */
#define CONFIG_TEST_VARIABLE "test"

/* The input sizes of a job: ascending, without repeats, from 0 to 2^53. */
struct size_list {
    int64_t *items;
    size_t count, capacity;
};

/* One `key: value` or `key: [values]` under a plug-in. */
struct config_option {
    char *key;
    struct strlist values;
    bool is_list;
    size_t line;
};

struct config_plugin {
    char *name;
    size_t line;
    struct config_option *options;
    size_t option_count, option_capacity;
};

struct config_plugins {
    struct config_plugin *items;
    size_t count, capacity;
    bool is_given; /* tells `postprocessors: []` from the default */
};

/* A variable of the matrix, other than size. */
struct config_variable {
    char *name;
    struct strlist values;
};

/* One item of a list under `input`. */
struct input_part {
    char *text; /* as pattern.h reads it; or the template of a path */
    bool repeats, is_file;
};

/* Commands, `input` and the values in `env` are templates: see template.h. */
struct config_job {
    char *name;
    size_t line;
    char *command; /* or NULL, if the job names its collectors */
    char *build;   /* the job's own, else the top-level one, else NULL */
    char *setup;   /* or NULL */
    char *input;   /* a path, or how `parts` reads in a config; or NULL */
    struct input_part *parts;
    size_t part_count, part_capacity;
    struct strlist samples; /* globs, for a hunt */
    /* Or NULL. With it, `command` only names the job in its key; see run/test_jobs.h. */
    char *ctest_folder;
    struct strlist ctest_tests;        /* globs; none for all */
    struct strlist env;                /* NAME=VALUE */
    struct strlist paths;              /* that a commit must touch, if any; a leading ! excludes */
    struct strlist former_names;       /* whose history goes on here */
    char *since;                       /* the oldest revision that it runs on, or NULL */
    struct config_variable *variables; /* in the file's order */
    size_t variable_count, variable_capacity;
    struct size_list sizes;
    struct config_plugins collectors;
    struct config_plugins postprocessors;
    struct config_plugins check; /* none, or the options under `check:` and then each rule */
    int64_t timeout_ns;          /* for each run; 0 when the file gives none */
    bool runs_in_hook;
    bool is_paired;
    bool is_one_off; /* from the command line, and named after its command */
};

struct config {
    char *path;              /* as messages show it */
    char *build;             /* the top-level one, or NULL */
    struct strlist overlay;  /* relative, without "..", "./" or a final slash */
    struct strlist keep;     /* likewise, and "." for the whole project */
    struct config_job *jobs; /* may be none, as after a bare `perf init` */
    size_t job_count, job_capacity;
};

/* Reads `path`, which messages call `shown_path`. A missing file is ERROR_NOT_FOUND. */
int config_load(struct config *out, const char *path, const char *shown_path);
int config_parse(struct config *out, const char *bytes, size_t length, const char *shown_path);
/* Also safe after a failed load. */
void config_free(struct config *config);

/* The job with this name, or else the one that once had it; or NULL. */
const struct config_job *config_find_successor(const struct config *config, const char *name);

/* Sets a plug-in's options, each in the first of `targets` whose table has it. */
int config_apply_options(struct options *const *targets, size_t target_count,
                         const struct config *config, const struct config_plugin *plugin);

/* Joins a job's parts, with its files from `folder`. Refuses a pattern too long at this size. */
int config_make_pattern(struct pattern *out, const struct config_job *job,
                        const struct strlist *variables, const char *folder, int64_t size);

/* Reads sizes from the command line: "1000,2000,4000", "1000..64000" (doubling), "1..9+2",
 * "10..1e6*10". */
int size_list_parse(struct size_list *out, const char *text);
void size_list_free(struct size_list *sizes);

#endif
