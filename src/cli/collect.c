#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/collect_report.h"
#include "cli/initial_config.h"
#include "config/template.h"
#include "history/previous.h"
#include "project/approve.h"
#include "project/maintenance.h"
#include "run/environment.h"
#include "run/measure_lock.h"
#include "run/plan.h"
#include "run/test_jobs.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/terminal.h"
#include "util/text.h"
#include "vcs/range.h"

struct collect_options {
    struct strlist jobs;
    struct strlist sizes;
    int64_t timeout_ns;
    char *shard;
    struct thinning thinning;
    bool force, in_place, in_order, coarse_first, dry_run;
};

struct collect {
    struct invocation *invocation;
    const struct collect_options *options;
    struct project *project;
    const struct job **jobs;
    size_t job_count;
    struct target *targets;
    size_t target_count, target_capacity;
    struct task_list tasks;
};

static int apply_limits(struct config_job *definition, const struct collect_options *options)
{
    if (options->timeout_ns)
        definition->timeout_ns = options->timeout_ns;
    if (!options->sizes.count)
        return 0;
    size_list_free(&definition->sizes);
    char *sizes = strlist_join(&options->sizes, ",");
    const int result = size_list_parse(&definition->sizes, sizes);
    free(sizes);
    return result < 0 ? error_prefix("--size") : 0;
}

/*
 * Whether the command line says all that is to be measured. Options are enough for a collector that
 * runs nothing; given to the configured jobs, they would put other files into those jobs' history.
 */
static bool is_one_off(const struct collect *collect)
{
    const struct invocation *invocation = collect->invocation;
    const struct collector *collector = (const struct collector *)invocation->plugin;
    return invocation->program.count ||
           (collector->needs_no_command && invocation->plugin_options.given &&
            !collect->options->jobs.count);
}

/* The command after `--` becomes the one job of a config that is never written. */
static int define_program(struct collect *collect)
{
    const struct collect_options *options = collect->options;
    struct config *config = &collect->project->config;
    const bool has_command = collect->invocation->program.count > 0;
    if (collect->invocation->words.count) {
        const char *word = collect->invocation->words.items[0];
        if (!has_command)
            return error_set("files named on the command line are measured here and now; to build "
                             "%s, add --job with the job whose files they replace",
                             word);
        error_record("a command after '--' is measured here and now, so '%s' cannot be a revision",
                     word);
        return source_suggest_plugin(collect->invocation, word);
    }
    const char *name = strlist_last(&options->jobs);
    if (name && (!*name || strpbrk(name, "[]")))
        return error_set("--job: the name must not be empty, or hold brackets");
    config->path = xstrdup("the command line");
    struct config_job *definition =
        ARRAY_PUSH(config->jobs, config->job_count, config->job_capacity);
    struct config_plugins *collectors = &definition->collectors;
    definition->command =
        has_command ? initial_config_command(&collect->invocation->program) : NULL;
    environment_hide_secrets(&definition->command);
    definition->name = name          ? xstrdup(name)
                       : has_command ? initial_config_job_name(definition->command)
                                     : xstrdup("files");
    definition->is_one_off = !name;
    ARRAY_PUSH(collectors->items, collectors->count, collectors->capacity)->name =
        xstrdup(collect->invocation->plugin->name);
    const bool uses_size = has_command && template_uses(definition->command, "size");
    if (uses_size && !options->sizes.count)
        return error_set("the command uses $size; give the sizes, as in --size 1000..64000");
    if (options->sizes.count && has_command && !uses_size)
        warn_user(
            "the command does not use $size; write it in single quotes, or your shell takes it");
    if (apply_limits(definition, options) < 0)
        return ERROR_FAILED;
    return job_list_expand(&collect->project->jobs, config, &plugin_registry);
}

static int load_config(struct collect *collect)
{
    struct config *config = &collect->project->config;
    int result = project_load_config(collect->project);
    if (!result && !config->job_count)
        return error_set("%s has no jobs; add one ('perf help config'), or measure a command with "
                         "'perf collect time -- CMD'",
                         config->path);
    bool has_sizes = false;
    for (size_t i = 0; i < config->job_count && !result; i++) {
        has_sizes |= config->jobs[i].sizes.count > 0;
        struct collect_options limits = *collect->options;
        limits.sizes = config->jobs[i].sizes.count ? limits.sizes : (struct strlist){0};
        result = apply_limits(&config->jobs[i], &limits);
    }
    if (!result && collect->options->sizes.count && !has_sizes)
        return error_set("--size: no job in %s has sizes; add 'size' to a job's matrix",
                         config->path);
    return result;
}

static int select_jobs(struct collect *collect)
{
    const struct invocation *invocation = collect->invocation;
    struct job_list *all = &collect->project->jobs;
    const struct strlist *globs = invocation->program.count ? NULL : &collect->options->jobs;
    if (!invocation->program.count && project_check_job_globs(collect->project, globs, NULL) < 0)
        return ERROR_FAILED;
    collect->jobs = xcalloc(all->count, sizeof(struct job *));
    for (size_t i = 0; i < all->count; i++) {
        struct job *job = &all->items[i];
        const bool is_named = &job->collector->about == invocation->plugin;
        if (!job_select(job, globs) || (invocation->names_plugin && !is_named))
            continue;
        if (is_named)
            options_override(&job->options, &invocation->plugin_options);
        if (job_check_options(job) < 0)
            return ERROR_FAILED;
        options_override(&job->repeat, &invocation->plugin_settings);
        collect->jobs[collect->job_count++] = job;
    }
    if (collect->job_count)
        return 0;
    return error_set("no %sjob in %s uses the collector %s; add it under 'collectors:', or "
                     "give a command after '--'",
                     collect->options->jobs.count ? "such " : "", collect->project->config.path,
                     invocation->plugin->name);
}

static struct target *add_target(struct collect *collect)
{
    return ARRAY_PUSH(collect->targets, collect->target_count, collect->target_capacity);
}

static bool is_thinned(const struct thinning *thinning)
{
    return thinning->every || thinning->tags || thinning->first_parent || thinning->since;
}

static bool ends_at_shallow_edge(const struct range *range, struct repo *repo)
{
    struct commit oldest = {0};
    struct commit parent = {0};
    const bool is_cut = commit_read(&oldest, repo, &range->commits[range->count - 1]) == 0 &&
                        *oldest.parent.hex && commit_read(&parent, repo, &oldest.parent) < 0;
    commit_free(&parent);
    commit_free(&oldest);
    return is_cut;
}

static int add_range(struct collect *collect, const struct run_context *context,
                     const char *revisions)
{
    const struct thinning *thinning = &collect->options->thinning;
    struct range range;
    int result = range_list(&range, context->repo, revisions, thinning);
    for (size_t i = 0; i < range.count && !result; i++)
        result = target_of_commit(add_target(collect), context, &range.commits[i]);
    if (!result && !range.count)
        warn_user("the range %s holds no commit%s", revisions,
                  thinning->tags || thinning->since ? " that --tags or --since lets through" : "");
    else if (!result && ends_at_shallow_edge(&range, context->repo))
        warn_user("this shallow clone cuts %s short; 'git fetch --unshallow' completes it",
                  revisions);
    free(range.commits);
    return result;
}

static int add_targets(struct collect *collect, const struct run_context *context)
{
    const char *word = invocation_word(collect->invocation, 0, "HEAD");
    const bool wants_history = is_thinned(&collect->options->thinning);
    struct object_id id;
    if (wants_history &&
        (is_one_off(collect) || collect->options->in_place || text_equal(word, PROFILE_WORK)))
        return error_set("--every, --tags, --first-parent and --since choose among commits; "
                         "leave them out to measure your own tree");
    if (is_one_off(collect))
        return target_in_place(add_target(collect), context, collect->project->here);
    if (collect->options->in_place && !text_equal(word, "HEAD") && !text_equal(word, PROFILE_WORK))
        return error_set("--in-place measures your tree as it is; leave it out to measure %s",
                         word);
    if (collect->options->in_place)
        return target_in_place(add_target(collect), context, context->root);
    if (text_equal(word, PROFILE_WORK))
        return target_of_work(add_target(collect), context);
    if (repo_resolve(&id, context->repo, word) == 0)
        return wants_history ? add_range(collect, context, word)
                             : target_of_commit(add_target(collect), context, &id);
    if (strstr(word, "..") || text_ends_with(word, "^!") || text_ends_with(word, "^@") ||
        strstr(word, "^-"))
        return add_range(collect, context, word);
    if (text_equal(word, "HEAD"))
        return error_set("%s; 'perf collect WORK' measures uncommitted work", error_message());
    return source_suggest_plugin(collect->invocation, word);
}

static int plan(struct collect *collect, const struct run_context *context)
{
    const struct collect_options *options = collect->options;
    int result = add_targets(collect, context);
    if (result < 0)
        return result;
    struct plan_request request = {
        .context = context,
        .targets = collect->targets,
        .target_count = collect->target_count,
        .jobs = collect->jobs,
        .job_count = collect->job_count,
        .has_gaps = options->thinning.every > 1 || options->thinning.tags,
        .is_forced = options->force || is_one_off(collect),
        .is_coarse_first = options->coarse_first && !options->in_order,
    };
    if (options->shard && shard_parse(&request.shard, options->shard) < 0)
        return ERROR_FAILED;
    result = plan_tasks(&collect->tasks, &request);
    if (result < 0)
        return result;
    project_warn_of_unmatched_paths(collect->project);
    if (options->shard)
        terminal_say("shard %s takes %zu of %zu task%s", options->shard, collect->tasks.count,
                     request.target_count * request.job_count,
                     text_plural(request.target_count * request.job_count));
    return 0;
}

/* It is only a hint, so a commit that cannot be read gets none. */
static void offer_unlike_neighbours(struct collect *collect)
{
    struct project *project = collect->project;
    const struct previous_search search = {&project->repo, project->store,
                                           summary_cache_open(&project->history, NULL)};
    struct strlist offers = {0};
    for (size_t i = 0; i < collect->target_count; i++)
        if (!text_equal(collect->targets[i].name, PROFILE_WORK))
            unlike_list_offers(&offers, &search, &collect->targets[i].head, project->machine);
    for (size_t i = 0; i < offers.count; i++)
        terminal_say("hint: %s", offers.items[i]);
    strlist_free(&offers);
    summary_cache_close(search.cache);
}

static int plan_and_run(struct collect *collect)
{
    const struct run_context context = project_run_context(collect->project);
    int result = plan(collect, &context);
    if (result < 0)
        return result;
    if (collect->options->dry_run) {
        collect_report_plan(&collect->invocation->output, &collect->tasks);
        return 0;
    }
    struct collect_report report;
    collect_report_begin(&report, &collect->invocation->output, collect->project,
                         is_one_off(collect));
    result = collect_run(&context, &collect->tasks, collect_report_task, &report);
    if (!result && !is_one_off(collect))
        offer_unlike_neighbours(collect);
    return collect_report_end(&report, result);
}

static int open_project(struct collect *collect)
{
    const bool has_program = is_one_off(collect);
    int result = project_find(collect->project, &plugin_registry);
    if (result == ERROR_NOT_FOUND && has_program) {
        warn_user("this is no git repository, so the result is not stored");
        return define_program(collect);
    }
    if (result < 0 || (has_program ? define_program(collect) : load_config(collect)) < 0)
        return ERROR_FAILED;
    return collect->options->dry_run ? project_open_store(collect->project)
                                     : project_prepare_store(collect->project);
}

static int run_collect(struct invocation *invocation)
{
    struct collect collect = {.invocation = invocation,
                              .options = invocation->options.values,
                              .project = &invocation->project};
    struct measure_lock lock = {-1, -1};
    int result = ERROR_FAILED;
    if (open_project(&collect) < 0 || select_jobs(&collect) < 0)
        goto done;
    interrupt_catch();
    if (!collect.options->dry_run) {
        /* The store is read again, since others may have written while we waited for the lock. */
        if (measure_lock_take(&lock, collect.project->state, false) < 0 ||
            (collect.project->state && project_open_store(collect.project) < 0))
            goto done;
        if (!is_one_off(&collect))
            approve_config(collect.project);
    }
    result = plan_and_run(&collect);
done:
    measure_lock_release(&lock);
    free(collect.tasks.items);
    free(collect.targets);
    free(collect.jobs);
    maintenance_start_if_due(collect.project);
    return result;
}

static int check_shard(const char *text)
{
    struct shard shard;
    return shard_parse(&shard, text);
}

static const struct option_spec specs[] = {
    {"job", OPTION_TEXTS, offsetof(struct collect_options, jobs), .value_name = "GLOB",
     .help = "only these jobs; with a command, the name to store it under"},
    {"size", OPTION_TEXTS, offsetof(struct collect_options, sizes), .value_name = "LIST",
     .help = "the values of $size: 1000,5000 or 1000..64000 (doubling) or 1..9+2 or 10..1e6*10"},
    {"timeout", OPTION_DURATION, offsetof(struct collect_options, timeout_ns), .value_name = "TIME",
     .help = "end a run that takes longer (default: the job's, or 10m)"},
    {"force", OPTION_FLAG, offsetof(struct collect_options, force), 'f',
     .help = "measure again what is stored or has failed, and ignore 'paths:'"},
    {"shard", OPTION_TEXT, offsetof(struct collect_options, shard), .value_name = "K/N",
     .check = check_shard, .help = "only part K, from 1, of the work split N ways"},
    {"every", OPTION_INT, offsetof(struct collect_options, thinning.every), .value_name = "N",
     .least = 1, .most = INT32_MAX, .help = "only every Nth commit, counting from the newest"},
    {"every-commit", OPTION_INT, offsetof(struct collect_options, thinning.every),
     .value_name = "N", .least = 1, .most = INT32_MAX,
     .help = "the same, where the named collector has its own --every"},
    {"tags", OPTION_FLAG, offsetof(struct collect_options, thinning.tags),
     .help = "only tagged commits"},
    {"first-parent", OPTION_FLAG, offsetof(struct collect_options, thinning.first_parent),
     .help = "leave out the commits of merged branches"},
    {"since", OPTION_TEXT, offsetof(struct collect_options, thinning.since), .value_name = "DATE",
     .help = "only commits from then on: 2024-03-01 (UTC) or '6 months ago'"},
    {"in-order", OPTION_FLAG, offsetof(struct collect_options, in_order),
     .help = "oldest first, which builds each commit once (default)"},
    {"coarse-first", OPTION_FLAG, offsetof(struct collect_options, coarse_first),
     .help = "a range's ends first, then its middle, its quarters and so on"},
    {"in-place", OPTION_FLAG, offsetof(struct collect_options, in_place),
     .help = "build and run in your own tree"},
    {"dry-run", OPTION_FLAG, offsetof(struct collect_options, dry_run),
     .help = "only list what would run"},
};
static const struct option_table table = OPTION_TABLE(specs, struct collect_options);
static const struct command_plugin takes_collector = {PLUGIN_COLLECTOR, PROFILE_DEFAULT_COLLECTOR,
                                                      &repeat_settings_table};

const struct command collect_command = {
    .name = "collect",
    .usage = "[COLLECTOR] [REV|RANGE] [OPTIONS]\nCOLLECTOR [OPTIONS] -- CMD...",
    .summary = "measure commits with the configured jobs, or one command",
    .description =
        "Builds each commit in a scratch checkout and runs today's jobs on it, skipping what\n"
        "is stored. REV is HEAD by default; WORK is a copy of your uncommitted work. A job\n"
        "that fails is stored with the tail of its output, the others go on, and the exit\n"
        "code is 2. Ctrl-C keeps the jobs that have finished.\n"
        "\n"
        "A commit also runs in turns with its nearest measured ancestor, which gives the\n"
        "change between them. A range is measured oldest first.\n"
        "With --every, --tags, --first-parent or --since, REV stands for its whole history.\n"
        "\n"
        "A command after '--', like --in-place, runs in your own tree. It is stored under\n"
        "HEAD if no tracked file has changed, and otherwise under WORK:\n"
        "\n"
        "    perf collect time --size 1000..64000 -- ./sort '$size'\n",
    .options = &table,
    .plugin = &takes_collector,
    .most_words = 1,
    .takes_program = true,
    .run = run_collect,
};
