/* perf push and perf pull. */
#include "store/share.h"

#include <stdlib.h>

#include "cli/arguments.h"
#include "project/maintenance.h"
#include "util/error.h"
#include "util/terminal.h"
#include "util/text.h"

struct push_options {
    bool all;
};

struct direction {
    bool is_push;
    const char *verb, *done, *preposition;
    const char *without_store; /* follows the remote's name */
};

static size_t count_kept_profiles(const struct share_counts *counts)
{
    return counts->unpublished_profiles + counts->one_offs;
}

static void add_json(struct json *json, const struct share_report *report, bool is_push)
{
    json_open_object(json, NULL);
    json_text(json, "remote", report->remote);
    json_int(json, "profiles", (int64_t)report->counts.profiles);
    json_int(json, "records", (int64_t)report->counts.records);
    json_int(json, "removed", (int64_t)report->counts.removed);
    json_int(json, "left_out", (int64_t)report->counts.left_out);
    if (is_push) {
        json_int(json, "kept_back", (int64_t)count_kept_profiles(&report->counts));
        json_int(json, "kept_back_one_offs", (int64_t)report->counts.one_offs);
        json_int(json, "kept_back_records", (int64_t)report->counts.unpublished_records);
    }
    json_close_object(json);
}

static void add_amounts(struct buffer *out, size_t profiles, size_t records)
{
    if (profiles)
        buffer_printf(out, "%zu profile%s%s", profiles, text_plural(profiles),
                      records ? " and " : "");
    if (records)
        buffer_printf(out, "%zu record%s", records, text_plural(records));
}

static void add_kept_back(struct buffer *out, const struct share_report *report)
{
    const struct share_counts *counts = &report->counts;
    if (counts->unpublished_profiles || counts->unpublished_records) {
        buffer_add_text(out, "Kept back ");
        add_amounts(out, counts->unpublished_profiles, counts->unpublished_records);
        terminal_addf(out, false, STYLE_PLAIN, " of commits that are not on %s; %s", report->remote,
                      report->remote_lacks_code
                          ? "it has no branch, so if it is only for profiles, use 'perf push --all'"
                          : "push those first, or use --all");
        buffer_add_char(out, '\n');
    }
    if (counts->one_offs)
        buffer_printf(out,
                      "Kept back %zu profile%s of one-off commands; name them with --job when you "
                      "collect, or use --all\n",
                      counts->one_offs, text_plural(counts->one_offs));
}

static void add_text(struct buffer *out, const struct share_report *report,
                     const struct direction *direction)
{
    const struct share_counts *counts = &report->counts;
    if (counts->profiles || counts->records)
        buffer_printf(out, "%s ", direction->done);
    else
        buffer_printf(out, "Nothing new to %s", direction->verb);
    add_amounts(out, counts->profiles, counts->records);
    const bool has_any =
        report->remote_has_store || count_kept_profiles(counts) || counts->unpublished_records;
    terminal_addf(out, false, STYLE_PLAIN, " %s %s%s", direction->preposition, report->remote,
                  has_any ? "" : direction->without_store);
    if (counts->removed)
        buffer_printf(out, "; removed %zu profile%s", counts->removed,
                      text_plural(counts->removed));
    if (counts->left_out)
        buffer_printf(out, "; left out %zu file%s", counts->left_out,
                      text_plural(counts->left_out));
    buffer_add_char(out, '\n');
    add_kept_back(out, report);
}

static int share(struct share_report *report, struct project *project,
                 const struct invocation *invocation, bool is_push)
{
    const char *word = invocation_word(invocation, 0, "origin");
    if (!is_push)
        return share_pull(report, project->store, &project->repo, word);
    const struct push_options *options = invocation->options.values;
    if (project_open_history(project) < 0)
        return ERROR_FAILED;
    return share_push(report, project->store, &project->repo, word, options->all,
                      &project->history.configured);
}

static int run(struct invocation *invocation, const struct direction *direction)
{
    struct project *project = &invocation->project;
    struct share_report report = {0};
    if (project_find(project, &plugin_registry) < 0 || project_prepare_store(project) < 0)
        return ERROR_FAILED;
    const int result = share(&report, project, invocation, direction->is_push);
    if (!result && invocation->output.is_json)
        add_json(&invocation->output.json, &report, direction->is_push);
    else if (!result)
        add_text(&invocation->output.text, &report, direction);
    if (!result && report.counts.left_out && direction->is_push)
        warn_user("'perf fsck' checks the store for damage");
    free(report.remote);
    maintenance_start_if_due(project);
    return result;
}

static int run_push(struct invocation *invocation)
{
    return run(invocation,
               &(struct direction){true, "push", "Pushed", "to",
                                   ": no commit has a profile yet; run 'perf collect'"});
}

static int run_pull(struct invocation *invocation)
{
    return run(invocation, &(struct direction){false, "pull", "Pulled", "from",
                                               ": nobody has run 'perf push' to it yet"});
}

static const struct option_spec push_specs[] = {
    {"all", OPTION_FLAG, offsetof(struct push_options, all),
     .help = "also send one-offs, and what belongs to unpushed commits"},
};
static const struct option_table push_table = OPTION_TABLE(push_specs, struct push_options);

const struct command push_command = {
    .name = "push",
    .usage = "[REMOTE] [--all]",
    .summary = "send the stored profiles to a git remote",
    .description =
        "REMOTE is a name, a URL or a path; origin by default. The store there gains\n"
        "the profiles, acceptances and removals that it lacks, and keeps what others pushed.\n"
        "Failures and profiles of WORK stay here. So does what belongs to a commit that the\n"
        "remote's refs do not reach, and a command measured after '--' without --job.\n",
    .options = &push_table,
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
