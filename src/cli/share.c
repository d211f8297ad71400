/* perf push and perf pull. */
#include "store/share.h"

#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/project.h"
#include "util/error.h"
#include "util/terminal.h"
#include "util/text.h"

struct direction {
    int (*share)(struct share_report *, struct store *, const struct repo *, const char *);
    const char *verb, *done, *preposition;
    const char *without_store; /* follows the remote's name */
};

static void add_json(struct json *json, const struct share_report *report)
{
    json_open_object(json, NULL);
    json_text(json, "remote", report->remote);
    json_int(json, "profiles", (int64_t)report->counts.profiles);
    json_int(json, "records", (int64_t)report->counts.records);
    json_int(json, "removed", (int64_t)report->counts.removed);
    json_int(json, "left_out", (int64_t)report->counts.left_out);
    json_close_object(json);
}

static void add_text(struct buffer *out, const struct share_report *report,
                     const struct direction *direction)
{
    const struct share_counts *counts = &report->counts;
    if (counts->profiles || counts->records)
        buffer_printf(out, "%s ", direction->done);
    else
        buffer_printf(out, "Nothing new to %s", direction->verb);
    if (counts->profiles)
        buffer_printf(out, "%zu profile%s%s", counts->profiles, text_plural(counts->profiles),
                      counts->records ? " and " : "");
    if (counts->records)
        buffer_printf(out, "%zu record%s", counts->records, text_plural(counts->records));
    terminal_addf(out, false, STYLE_PLAIN, " %s %s%s", direction->preposition, report->remote,
                  report->remote_has_store ? "" : direction->without_store);
    if (counts->removed)
        buffer_printf(out, "; removed %zu profile%s", counts->removed,
                      text_plural(counts->removed));
    if (counts->left_out)
        buffer_printf(out, "; left out %zu file%s", counts->left_out,
                      text_plural(counts->left_out));
    buffer_add_char(out, '\n');
}

static int run(struct invocation *invocation, const struct direction *direction)
{
    struct project project;
    struct share_report report = {0};
    int result = project_find(&project, NULL);
    result = result ? result : project_prepare_store(&project);
    result = result ? result
                    : direction->share(&report, project.store, &project.repo,
                                       invocation_word(invocation, 0, "origin"));
    if (!result && invocation->output.is_json)
        add_json(&invocation->output.json, &report);
    else if (!result)
        add_text(&invocation->output.text, &report, direction);
    if (!result && report.counts.left_out && direction->share == share_push)
        warn_user("'perf fsck' checks the store for damage");
    free(report.remote);
    project_free(&project);
    return result;
}

static int run_push(struct invocation *invocation)
{
    return run(invocation,
               &(struct direction){share_push, "push", "Pushed", "to",
                                   ": no commit has a profile yet; run 'perf collect'"});
}

static int run_pull(struct invocation *invocation)
{
    return run(invocation, &(struct direction){share_pull, "pull", "Pulled", "from",
                                               ": nobody has run 'perf push' to it yet"});
}

const struct command push_command = {
    .name = "push",
    .usage = "[REMOTE]",
    .summary = "send the stored profiles to a git remote",
    .description =
        "REMOTE is a name, a URL or a path; origin by default. Its ref refs/perf/store gains\n"
        "the profiles, acceptances and removals that it lacks, and keeps what others pushed.\n"
        "Failures and profiles of WORK stay here.\n",
    .most_words = 1,
    .run = run_push,
};

const struct command pull_command = {
    .name = "pull",
    .usage = "[REMOTE]",
    .summary = "get the profiles that others pushed",
    .description =
        "REMOTE is a name, a URL or a path; origin by default. Its profiles, acceptances and\n"
        "removals are checked and merged into the store. A fresh clone needs nothing else.\n",
    .most_words = 1,
    .run = run_pull,
};
