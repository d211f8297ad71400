/*
 * The keys of the config file, as tables, and the readers that turn their nodes into a config.
 * A table's keys are read in the table's order, whatever the file's, so a reader may rely on those
 * above it. To add a key, add a row and a reader.
 */
#ifndef PERF_CONFIG_SCHEMA_H
#define PERF_CONFIG_SCHEMA_H

#include "config/config.h"
#include "config/tree.h"
#include "util/names.h"

enum { COMBINATIONS_MAX = 10000 };

/* What the readers fill, and what they tell one another. */
struct reading {
    struct config *config;
    const struct node *shared_build; /* the top-level one, or NULL */
    struct config_job *job;
    struct names variables; /* those that the job defines */
    struct size_range *range;
};

/* What a key's reader takes, for the manual and the JSON Schema. */
enum schema_shape {
    SHAPE_TEXT,
    SHAPE_NUMBER,
    SHAPE_FLAG,
    SHAPE_DURATION,
    SHAPE_COMMAND,
    SHAPE_PATHS,
    SHAPE_INPUT,
    SHAPE_HUNT,
    SHAPE_CTEST,
    SHAPE_ENV,
    SHAPE_MATRIX,
    SHAPE_JOBS,
    SHAPE_COLLECTORS,
    SHAPE_POSTPROCESSORS,
    SHAPE_CHECK,
    SHAPE_COUNT,
};

struct schema_key {
    const char *name;
    int (*read)(struct reading *reading, const struct node *value);
    const char *help; /* one phrase, lower case, no full stop */
    enum schema_shape shape;
};

struct schema {
    const struct schema_key *keys;
    size_t count;
    /* Whether a key that the table lacks is let through. May be NULL. */
    bool (*ignores)(const struct entry *entry);
    /* Where a key that the table lacks belongs instead, or NULL. May be NULL. */
    const char *(*find_home)(const char *key);
};

extern const struct schema schema_top, schema_job, schema_range;

bool schema_has(const struct schema *schema, const char *key);
/* Refuses unknown keys, then reads the known ones. `place` is such as "in job 'sort'". */
int schema_read(struct reading *reading, const struct schema *schema, const struct node *map,
                const char *place);

/* job.c */
int schema_read_job(struct reading *reading, const struct entry *entry);
void schema_free_job(struct config_job *job);

/* input.c */
extern const struct schema schema_hunt;
int schema_read_input(struct reading *reading, const struct node *value);
int schema_read_hunt(struct reading *reading, const struct node *value);

/* ctest.c */
extern const struct schema schema_ctest;
int schema_read_ctest(struct reading *reading, const struct node *value);

/* matrix.c */
int schema_read_matrix(struct reading *reading, const struct node *matrix);

/* plugins.c */
int schema_read_collectors(struct reading *reading, const struct node *value);
int schema_read_postprocessors(struct reading *reading, const struct node *value);
int schema_read_check(struct reading *reading, const struct node *value);
void schema_free_plugins(struct config_plugins *plugins);

/* command.c. Makes a template of text or a list of words; NULL if there is nothing. */
int schema_read_command(char **out, const struct node *value, const char *key);
/* These check that the job defines the variables that a value uses. */
int schema_check_command(const struct reading *reading, const struct node *value, const char *key);
int schema_check_plain(const struct reading *reading, const struct node *value, const char *key);

#endif
