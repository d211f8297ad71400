#include "cli/command.h"
#include "project/maintenance.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/number.h"
#include "util/table.h"
#include "util/text.h"

#define TEXT_OF(number) #number
#define TEXT_OF_MACRO(macro) TEXT_OF(macro)

enum { DAYS_MAX = 10000 };

struct gc_options {
    int64_t keep_days;
    bool unreachable, dry_run;
};

static void add_json(struct json *json, const struct maintenance *maintenance)
{
    json_open_object(json, NULL);
    json_bool(json, "dry_run", maintenance->is_dry_run);
    json_open_array(json, "unreachable");
    for (size_t i = 0; i < maintenance->unreachable.count; i++) {
        json_open_object(json, NULL);
        json_text(json, "commit", maintenance->unreachable.items[i].commit);
        json_text(json, "job", maintenance->unreachable.items[i].job);
        json_close_object(json);
    }
    json_close_array(json);
    json_int(json, "work_profiles", (int64_t)maintenance->old_work.count);
    json_int(json, "checkouts", (int64_t)maintenance->trim.checkouts);
    json_int(json, "files", (int64_t)maintenance->trim.files);
    json_int(json, "trimmed_bytes", (int64_t)maintenance->trim.bytes);
    if (!maintenance->is_dry_run) {
        json_int(json, "bytes_before", (int64_t)maintenance->packing.bytes_before);
        json_int(json, "bytes_after", (int64_t)maintenance->packing.bytes_after);
        json_int(json, "strays", (int64_t)maintenance->packing.strays);
    }
    json_close_object(json);
}

static void list_unreachable(struct output *output, const struct drop_list *list)
{
    struct table table = {.alignment = "l", .indent = 4, .use_colour = output_wants_colour(output)};
    for (size_t i = 0; i < list->count; i++) {
        table_addf(&table, STYLE_YELLOW, "%.*s", SHORT_ID_LENGTH, list->items[i].commit);
        table_add(&table, STYLE_PLAIN, list->items[i].job);
        table_end_row(&table);
    }
    table_render(&output->text, &table);
}

static void add_text(struct output *output, const struct maintenance *maintenance)
{
    struct buffer *out = &output->text;
    const struct trim *trim = &maintenance->trim;
    const struct gc_report *packing = &maintenance->packing;
    const char *dropped = maintenance->is_dry_run ? "Would drop" : "Dropped";
    if (trim->checkouts || trim->files)
        buffer_printf(out, "%s %zu scratch checkout%s and %zu cached file%s, %s\n",
                      maintenance->is_dry_run ? "Would delete" : "Deleted", trim->checkouts,
                      text_plural(trim->checkouts), trim->files, text_plural(trim->files),
                      number_human((double)trim->bytes, "B").text);
    if (!maintenance->has_lock)
        buffer_add_text(out, "The scratch checkouts stay, since another perf is using them\n");
    if (maintenance->old_work.count)
        buffer_printf(out, "%s %zu old profile%s of WORK\n", dropped, maintenance->old_work.count,
                      text_plural(maintenance->old_work.count));
    if (maintenance->drops_unreachable)
        buffer_printf(out, "%s %zu profile%s of unreachable commits\n", dropped,
                      maintenance->unreachable.count, text_plural(maintenance->unreachable.count));
    if (maintenance->is_dry_run)
        list_unreachable(output, &maintenance->unreachable);
    if (packing->bytes_before)
        buffer_printf(out, "Packed the store from %s to %s\n",
                      number_human((double)packing->bytes_before, "B").text,
                      number_human((double)packing->bytes_after, "B").text);
    if (!out->length)
        buffer_add_text(out, "Nothing to delete\n");
}

static int run_gc(struct invocation *invocation)
{
    const struct gc_options *options = invocation->options.values;
    struct maintenance maintenance = {.days = options->keep_days,
                                      .is_dry_run = options->dry_run,
                                      .drops_unreachable = options->unreachable};
    interrupt_catch();
    if (project_find(&invocation->project, &plugin_registry) < 0)
        return ERROR_FAILED;
    const int result = maintenance_run(&maintenance, &invocation->project);
    if (!result && invocation->output.is_json)
        add_json(&invocation->output.json, &maintenance);
    else if (!result)
        add_text(&invocation->output, &maintenance);
    maintenance_free(&maintenance);
    return result;
}

static const struct option_spec specs[] = {
    {"keep-days", OPTION_INT, offsetof(struct gc_options, keep_days), .value_name = "N",
     .fallback = TEXT_OF_MACRO(MAINTENANCE_DAYS), .most = DAYS_MAX,
     .help = "keep checkouts, caches and profiles of WORK for this long"},
    {"unreachable", OPTION_FLAG, offsetof(struct gc_options, unreachable),
     .help = "also drop the profiles of commits that no ref or reflog leads to"},
    {"dry-run", OPTION_FLAG, offsetof(struct gc_options, dry_run),
     .help = "say what would go, and change nothing"},
};
static const struct option_table table = OPTION_TABLE(specs, struct gc_options);

const struct command gc_command = {
    .name = "gc",
    .usage = "[OPTIONS]",
    .summary = "pack the store, and trim what is no longer used",
    .description =
        "Packs the store, and deletes the scratch checkouts, caches and profiles of WORK that\n"
        "have grown old. It runs by itself in the background when needed, and is safe to\n"
        "interrupt. The profiles of commits stay, unless --unreachable is given.\n",
    .options = &table,
    .run = run_gc,
};
