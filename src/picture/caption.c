#include "picture/caption.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

enum { NAMES_MAX = 3 };

void caption_add_drawn(struct caption *caption, const struct view_source *source,
                       const struct profile *profile)
{
    const struct profile_header *header = &profile->header;
    if (source->label)
        names_intern(&caption->sources, source->label);
    if (header->job)
        names_intern_bytes(&caption->jobs, header->job, strcspn(header->job, "["));
    if (header->machine)
        names_intern(&caption->machines, header->machine);
    if (header->time_ns > caption->newest_ns)
        caption->newest_ns = header->time_ns;
}

void caption_add_trouble(struct caption *caption, const char *owner, const struct profile *profile)
{
    const struct outcome *outcome = &profile->outcome;
    if (outcome->kind != OUTCOME_OK)
        strlist_take(&caption->notices,
                     xformat("%s failed: %s", owner,
                             outcome->reason ? outcome->reason : outcome_name(outcome->kind)));
    for (size_t i = 0; i < profile->warnings.count; i++)
        strlist_take(&caption->notices, xformat("%s: %s", owner, profile->warnings.items[i]));
}

/* Adds nothing, not even the separator, when there are no names. */
static void add_names(struct buffer *out, const char *separator, const struct names *names)
{
    const struct strlist *list = &names->list;
    if (list->count && out->length)
        buffer_add_text(out, separator);
    for (size_t i = 0; i < list->count && i < NAMES_MAX; i++)
        buffer_printf(out, "%s%s", i ? ", " : "", list->items[i]);
    if (list->count > NAMES_MAX)
        buffer_printf(out, " and %zu more", list->count - NAMES_MAX);
}

/* Whether each job is only its file's name without the endings, as an import names it. */
static bool jobs_repeat_files(const struct caption *caption)
{
    for (size_t i = 0; i < caption->jobs.list.count; i++) {
        bool is_repeated = false;
        for (size_t j = 0; j < caption->sources.list.count && !is_repeated; j++) {
            const char *rest =
                text_after(path_base(caption->sources.list.items[j]), caption->jobs.list.items[i]);
            is_repeated = rest && (*rest == '\0' || *rest == '.');
        }
        if (!is_repeated)
            return false;
    }
    return true;
}

char *caption_title(const struct caption *caption, const struct view_input *input)
{
    const struct view_source *source = input->sources;
    const bool is_file = !source->commit && !text_equal(source->label, PROFILE_WORK);
    struct buffer title = {0};
    if (!is_file || !jobs_repeat_files(caption))
        add_names(&title, "", &caption->jobs);
    add_names(&title, is_file ? " in " : " at ", &caption->sources);
    if (input->source_count == 1 && source->subject && *source->subject)
        buffer_printf(&title, ": %s", source->subject);
    return buffer_detach(&title);
}

char *caption_subtitle(const struct caption *caption)
{
    struct buffer subtitle = {0};
    add_names(&subtitle, "", &caption->machines);

    /* In UTC, so that the picture is the same wherever it is drawn. */
    const time_t seconds = (time_t)(caption->newest_ns / NS_PER_SECOND);
    struct tm parts;
    char date[64];
    if (seconds && gmtime_r(&seconds, &parts) &&
        strftime(date, sizeof(date), "%Y-%m-%d %H:%M UTC", &parts))
        buffer_printf(&subtitle, "%smeasured %s", subtitle.length ? " · " : "", date);
    return buffer_detach(&subtitle);
}

void caption_free(struct caption *caption)
{
    names_free(&caption->sources);
    names_free(&caption->jobs);
    names_free(&caption->machines);
    strlist_free(&caption->notices);
}

char *caption_name_profile(const struct view_input *input, const struct view_source *source,
                           const struct profile *profile)
{
    const struct profile_header *header = &profile->header;
    bool needs_machine = false;
    bool needs_collector = false;
    for (size_t i = 0; i < source->profile_count; i++) {
        const struct profile_header *other = &source->profiles[i].header;
        if (!text_equal(other->job, header->job))
            continue;
        needs_machine = needs_machine || !text_equal(other->machine, header->machine);
        needs_collector = needs_collector || !text_equal(other->collector, header->collector);
    }
    struct buffer name = {0};
    if (input->source_count > 1 && source->label)
        buffer_printf(&name, "%s: ", source->label);
    buffer_add_text(&name, header->job ? header->job : "unnamed job");
    if (needs_collector && header->collector)
        buffer_printf(&name, " (%s)", header->collector);
    if (needs_machine && header->machine)
        buffer_printf(&name, " on %s", header->machine);
    return buffer_detach(&name);
}

static bool is_named_after_job(const struct series *series, const char *job)
{
    const char *rest = job ? text_after(job, series->name) : NULL;
    return rest && (*rest == '\0' || *rest == '[');
}

char *caption_name_series(const char *profile_name, const struct profile *profile,
                          const struct series *series)
{
    return is_named_after_job(series, profile->header.job)
               ? xstrdup(profile_name)
               : xformat("%s · %s", profile_name, series->name);
}
