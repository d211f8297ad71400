#include "plugin/view.h"

#include "symbols/name.h"

static const char *const theme_names[] = {"auto", "light", "dark", NULL};
static const char *const order_names[] = {"total", "self", "calls", "mean", "name", NULL};

static const struct option_spec settings_specs[] = {
    {"series", OPTION_LIST, offsetof(struct view_settings, series), .value_name = "GLOB",
     .help = "only the series or functions with these names"},
    {"metric", OPTION_LIST, offsetof(struct view_settings, metrics), .value_name = "GLOB",
     .help = "only these metrics; '*' includes details such as user and system time"},
    {"file", OPTION_LIST, offsetof(struct view_settings, files), .value_name = "GLOB",
     .help = "only the source lines of these files"},
    {"root", OPTION_TEXT, offsetof(struct view_settings, root), .value_name = "FUNCTION",
     .help = "only the calls from this function down, or from a path such as main/parse"},
    {"sort", OPTION_CHOICE, offsetof(struct view_settings, sort), .value_name = "KEY",
     .choices = order_names, .fallback = "total", .help = "the order of a table of functions"},
    {"title", OPTION_TEXT, offsetof(struct view_settings, title), .value_name = "TEXT",
     .help = "the picture's title"},
    {"width", OPTION_INT, offsetof(struct view_settings, width), .value_name = "PIXELS",
     .least = 320, .most = 20000, .help = "the picture's width"},
    {"height", OPTION_INT, offsetof(struct view_settings, height), .value_name = "PIXELS",
     .least = 200, .most = 100000, .help = "the picture's height"},
    {"theme", OPTION_CHOICE, offsetof(struct view_settings, theme), .value_name = "NAME",
     .choices = theme_names, .fallback = "auto", .help = "the picture's colours"},
};

const struct option_table view_settings_table = OPTION_TABLE(settings_specs, struct view_settings);

bool view_wants_named(const struct view_settings *settings, const char *name, const char *metric,
                      const struct traits *traits)
{
    if (settings->series.count && !strlist_matches(&settings->series, name))
        return false;
    return settings->metrics.count ? strlist_matches(&settings->metrics, metric)
                                   : !traits->is_detail;
}

bool view_wants_series(const struct view_settings *settings, const struct series *series)
{
    return view_wants_named(settings, series->name, series->metric, &series->traits);
}

const struct view_acceptance *view_find_acceptance(const struct view_source *source,
                                                   const char *job)
{
    for (size_t i = 0; i < source->acceptance_count; i++)
        if (job_name_matches(source->acceptances[i].job_glob, job))
            return &source->acceptances[i];
    return NULL;
}

bool view_wants_function(const struct view_settings *settings, const struct profile *profile,
                         const char *name)
{
    for (size_t i = 0; settings->series.count && i < profile->cases.count; i++)
        if (strlist_matches(&settings->series, profile->cases.items[i].name))
            return true;
    for (size_t i = 0; i < settings->series.count; i++)
        if (symbol_matches(settings->series.items[i], name))
            return true;
    return !settings->series.count || strlist_matches(&settings->series, name);
}
