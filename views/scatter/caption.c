#include "views/scatter/caption.h"

#include <stdlib.h>
#include <time.h>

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

char *caption_title(const struct caption *caption, const struct view_input *input)
{
    const struct view_source *source = input->sources;
    const bool is_file = !source->commit && !text_equal(source->label, PROFILE_WORK);
    struct buffer title = {0};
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
