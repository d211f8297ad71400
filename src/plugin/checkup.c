#include "plugin/checkup.h"

#include <stdlib.h>

#include "util/buffer.h"
#include "util/text.h"

void checkup_add(struct checkup *list, const char *topic, enum checkup_level level,
                 const char *cure, const char *format, ...)
{
    struct buffer text = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    bool is_new = true;
    for (size_t i = 0; i < list->count; i++)
        is_new &= !text_equal(list->items[i].topic, topic) ||
                  !text_equal(list->items[i].text, buffer_text(&text));
    if (is_new)
        *ARRAY_PUSH(list->items, list->count, list->capacity) = (struct checkup_item){
            .topic = topic,
            .level = level,
            .text = buffer_detach(&text),
            .cure = cure ? xstrdup(cure) : NULL,
            .job = list->job ? xstrdup(list->job) : NULL,
        };
    buffer_free(&text);
}

size_t checkup_count(const struct checkup *list, enum checkup_level level)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->items[i].level == level;
    return count;
}

void checkup_free(struct checkup *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].text);
        free(list->items[i].cure);
        free(list->items[i].job);
    }
    free(list->items);
    *list = (struct checkup){0};
}
