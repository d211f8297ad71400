/* What a REV or a FILE stands for: its profiles, and the facts to label them with. */
#ifndef PERF_CLI_SOURCE_H
#define PERF_CLI_SOURCE_H

#include "cli/command.h"
#include "formats/format.h"
#include "plugin/view.h"
#include "project/project.h"

struct source {
    const char *word; /* as the user gave it */
    char *label;
    struct commit commit; /* without an id for WORK or a file */
    bool is_file;
    const struct project *project; /* NULL for a file */
    struct profile_list profiles;
};

struct source_request {
    const char *word;
    enum history_form form;
    const struct strlist *job_globs;
    const struct format_options *file; /* how to read a FILE; NULL takes only a REV */
    bool skips_pipeline;               /* for a file, whatever the form */
    bool prints_warnings;              /* a file's, on stderr, for output that does not show them */
    bool keeps_lone_job;               /* a file with one job is kept, whatever the glob */
};

/*
 * Opens `project`, which starts zeroed, if it has to. Having no profile is an error that says how
 * to make one. A file gets the default pipeline, unless the form is HISTORY_COLLECTED.
 * Free `out` whatever the result.
 */
int source_load(struct source *out, struct project *project, const struct source_request *request);
/* A source without profiles, for a commit that the caller has resolved; none stands for WORK. */
int source_init(struct source *out, struct project *project, const struct object_id *id);
void source_free(struct source *source);

/* Fails if the word names both a file and a revision. */
int source_names_file(bool *out, const char *word);
/* What a revision's profiles are stored under: its full id, or WORK. */
const char *source_stored_name(const struct source *source);
/* It points into the source. */
struct view_source source_as_view(const struct source *source);

/* After a word was no revision: adds to the error if it is close to the name of a plug-in. */
int source_suggest_plugin(const struct invocation *invocation, const char *word);

#endif
