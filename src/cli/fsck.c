#include <stdlib.h>

#include "cli/arguments.h"
#include "store/repair.h"
#include "util/error.h"
#include "util/terminal.h"
#include "util/text.h"

enum { SHOWN_ID_LENGTH = 12, LINES_MAX = 50 };

struct fsck_options {
    bool repair, drop;
};

static const char *const kind_names[] = {
    [DAMAGE_FRAME] = "repository", [DAMAGE_OBJECT] = "object", [DAMAGE_PACK] = "pack",
    [DAMAGE_REF] = "ref",          [DAMAGE_FOLDER] = "folder", [DAMAGE_MARKER] = "marker",
    [DAMAGE_PROFILE] = "profile",  [DAMAGE_RECORD] = "record", [DAMAGE_HISTORY] = "history",
};

static const char *const state_names[] = {
    [DAMAGE_PRESENT] = "damaged",
    [DAMAGE_REPAIRED] = "repaired",
    [DAMAGE_REBUILT] = "rebuilt",
    [DAMAGE_DROPPED] = "dropped",
};

static char *describe(const struct damage *damage)
{
    const char *kind = kind_names[damage->kind];
    switch (damage->kind) {
    case DAMAGE_FRAME:
        return xstrdup("the store's HEAD, config or list of refs");
    case DAMAGE_HISTORY:
        return xstrdup("the store's earlier states, which only packing and pulling read");
    case DAMAGE_REF:
        return xformat("the ref %s, or the top folder that it leads to", damage->path);
    case DAMAGE_PROFILE:
    case DAMAGE_RECORD:
        return xformat("the %s %.*s of %.*s", kind, SHOWN_ID_LENGTH, damage->id, SHORT_ID_LENGTH,
                       damage->commit);
    default:
        return xformat("the %s %s", kind, damage->path);
    }
}

/* NULL if nothing is left to do. */
static const char *cure_of(const struct damage *damage, bool was_tried)
{
    if (damage->state == DAMAGE_REBUILT)
        return "it has every intact file that was found; 'perf collect' fills any gap";
    if (damage->state == DAMAGE_DROPPED && damage->kind != DAMAGE_RECORD)
        return "'perf collect' measures it again";
    if (damage->state != DAMAGE_PRESENT)
        return NULL;
    switch (damage->kind) {
    case DAMAGE_PROFILE:
    case DAMAGE_RECORD:
    case DAMAGE_FOLDER:
        if (!was_tried)
            return "'perf fsck --repair [REMOTE]' restores it, if a sound copy is left anywhere";
        return damage->is_local ? "no remote has failures or WORK; 'perf fsck --drop' gives it up"
                                : "try 'perf fsck --repair REMOTE' with another remote or a "
                                  "colleague's .perf/store; 'perf fsck --drop' gives it up";
    default:
        return was_tried ? "check the disk and the permissions; or move the store away, and run "
                           "'perf pull'"
                         : "'perf fsck --repair' replaces it, and keeps all that can be read";
    }
}

static void add_json(struct json *json, const struct survey *survey, bool was_tried)
{
    json_open_object(json, NULL);
    json_int(json, "profiles", (int64_t)survey->profiles);
    json_int(json, "records", (int64_t)survey->records);
    json_open_array(json, "damage");
    for (size_t i = 0; i < survey->count; i++) {
        const struct damage *damage = &survey->items[i];
        json_open_object(json, NULL);
        json_text(json, "kind", kind_names[damage->kind]);
        json_text(json, "state", state_names[damage->state]);
        json_text(json, "path", damage->path);
        json_text(json, "id", *damage->id ? damage->id : NULL);
        json_text(json, "commit", *damage->commit ? damage->commit : NULL);
        json_text(json, "cure", cure_of(damage, was_tried));
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

/* A cure follows the last of the lines that share it. */
static void add_state(struct output *output, const struct survey *survey, enum damage_state state,
                      bool was_tried, bool use_colour)
{
    static const enum style styles[] = {STYLE_RED, STYLE_GREEN, STYLE_YELLOW, STYLE_YELLOW};
    struct buffer *out = &output->text;
    const char *cure = NULL;
    size_t lines = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const struct damage *damage = &survey->items[i];
        if (damage->state != state || lines++ >= LINES_MAX)
            continue;
        if (cure && cure != cure_of(damage, was_tried))
            buffer_printf(out, "%10s%s\n", "", cure);
        cure = cure_of(damage, was_tried);
        char *subject = describe(damage);
        terminal_addf(out, use_colour, styles[state], "%-10s", state_names[state]);
        terminal_add(out, false, STYLE_PLAIN, subject);
        buffer_add_char(out, '\n');
        free(subject);
    }
    if (cure)
        buffer_printf(out, "%10s%s\n", "", cure);
    if (lines > LINES_MAX)
        buffer_printf(out, "%-10s%zu more; --json lists all\n", state_names[state],
                      lines - LINES_MAX);
}

static void add_text(struct output *output, const struct survey *survey, size_t remaining,
                     bool was_tried)
{
    static const enum damage_state order[] = {DAMAGE_REPAIRED, DAMAGE_REBUILT, DAMAGE_DROPPED,
                                              DAMAGE_PRESENT};
    const bool use_colour = survey->count && output_wants_colour(output);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        add_state(output, survey, order[i], was_tried, use_colour);
    buffer_printf(&output->text, "%zu sound profile%s and %zu record%s; ", survey->profiles,
                  text_plural(survey->profiles), survey->records, text_plural(survey->records));
    if (remaining)
        buffer_printf(&output->text, "%zu damaged part%s\n", remaining, text_plural(remaining));
    else
        buffer_add_text(&output->text, survey->count ? "no damage is left\n" : "no damage\n");
}

static int run_fsck(struct invocation *invocation)
{
    const struct fsck_options *options = invocation->options.values;
    const bool repairs = options->repair || options->drop;
    struct project *project = &invocation->project;
    struct survey survey = {0};
    const struct repair_request request = {&project->repo, invocation_word(invocation, 0, NULL),
                                           options->drop};
    if (request.remote && !repairs)
        return error_set("a remote is only used to repair; add --repair");
    if (project_find(project, &plugin_registry) < 0)
        return ERROR_FAILED;
    struct store *store = project_new_store(project);
    const int result =
        repairs ? repair_store(&survey, store, &request) : survey_store(&survey, store);
    store_close(store);
    size_t remaining = 0;
    for (size_t i = 0; i < survey.count; i++)
        remaining += survey.items[i].state == DAMAGE_PRESENT;
    if (!result && invocation->output.is_json)
        add_json(&invocation->output.json, &survey, repairs);
    else if (!result)
        add_text(&invocation->output, &survey, remaining, repairs);
    survey_free(&survey);
    return !result && remaining ? EXIT_ERROR : result;
}

static const struct option_spec specs[] = {
    {"repair", OPTION_FLAG, offsetof(struct fsck_options, repair),
     .help = "restore what can be restored, here and from REMOTE"},
    {"drop", OPTION_FLAG, offsetof(struct fsck_options, drop),
     .help = "repair, and give up what cannot be restored"},
};
static const struct option_table table = OPTION_TABLE(specs, struct fsck_options);

const struct command fsck_command = {
    .name = "fsck",
    .usage = "[OPTIONS]\n--repair [--drop] [REMOTE]",
    .summary = "check every stored profile, and repair the store",
    .description =
        "Names each damage and its cure, and exits with 2 if any is left. REMOTE is a name,\n"
        "a URL or a path; origin by default. Damaged files are kept in the store's folder\n"
        "damaged/.\n",
    .options = &table,
    .most_words = 1,
    .run = run_fsck,
};
