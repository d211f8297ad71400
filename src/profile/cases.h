/*
 * The cases of a benchmark program. Each is one size of one series, can be run by itself, and may
 * have a call tree and lines of its own. Start from a zeroed list.
 */
#ifndef PERF_PROFILE_CASES_H
#define PERF_PROFILE_CASES_H

#include "profile/call_tree.h"
#include "profile/line_table.h"

/* The metric of a case's time that its count does not account for, such as waiting. */
#define CASE_UNCOUNTED_METRIC "uncounted"

struct cJSON;
struct json;
struct profile;

struct benchmark_case {
    char *name;   /* of its series */
    double size;  /* or NaN */
    char *filter; /* what its program calls it, or the test that holds it */
    struct call_tree tree;
    struct line_table lines;
};

struct case_list {
    struct benchmark_case *items;
    size_t count, capacity;

    struct names index; /* private */
};

/* The case, which is added if it is new. Its address holds until the next is added. */
NEVER_NULL struct benchmark_case *case_list_add(struct case_list *list, const char *name,
                                                double size, const char *filter);
const struct benchmark_case *case_list_find(const struct case_list *list, const char *name,
                                            double size);
/* Adds a case that was read, with the tree and lines that it takes from `part`; or refuses it. */
int case_list_take(struct case_list *list, const char *name, double size, const char *filter,
                   struct profile *part);
/* Copies the cases that `list` lacks. */
void case_list_merge(struct case_list *list, const struct case_list *other);
void case_list_free(struct case_list *list);

/*
 * The profile whose tree and lines account for the series `name` at `size`, which is NaN for the
 * largest. That is `profile` itself unless it has cases, or lines at larger sizes. Otherwise it is
 * `scratch`, which holds nothing else but that name's series. Free `scratch` in either case.
 */
const struct profile *profile_focus(struct profile *scratch, const struct profile *profile,
                                    const char *name, double size);

/* The cases' part of a blob. `parent` may be NULL. */
void cases_encode(struct json *json, struct buffer *columns, const struct profile *profile,
                  const struct profile *parent);
int cases_decode(struct profile *out, const struct cJSON *metadata, struct byte_reader *columns,
                 const struct profile *parent);

#endif
