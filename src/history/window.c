#include "history/window.h"

#include <stdlib.h>

enum {
    WINDOWS = 8,
    STRIDE = 30, /* commits that one timeline serves */
    CAPACITY = WINDOW_CONTEXT + STRIDE + WINDOW_CONTEXT,
    WALK_MAX = 2000, /* commits looked at for one timeline, where few are measured */
};

/* Measured commits only. They fill the arrays from the end, so that the oldest comes first. */
struct window {
    struct object_id ids[CAPACITY];
    struct commit_summary summaries[CAPACITY];
    size_t count;
    struct ancestry ancestry; /* where the next older one is looked for */
    bool is_whole;            /* no older one is within reach */
    struct timeline timeline;
    size_t last_use;
};

struct windows {
    const struct previous_search *search;
    struct window items[WINDOWS];
    size_t uses;
};

struct windows *windows_open(const struct previous_search *search)
{
    struct windows *windows = xcalloc(1, sizeof(*windows));
    windows->search = search;
    return windows;
}

static void drop_newest(struct window *window, size_t dropped)
{
    const size_t first = CAPACITY - window->count;
    timeline_free(&window->timeline);
    for (size_t i = CAPACITY - dropped; i < CAPACITY; i++)
        summary_free(&window->summaries[i]);
    window->count -= dropped;
    memmove(window->ids + first + dropped, window->ids + first,
            window->count * sizeof(*window->ids));
    memmove(window->summaries + first + dropped, window->summaries + first,
            window->count * sizeof(*window->summaries));
}

static int fill(struct window *window, size_t wanted)
{
    int result = 1;
    for (size_t walked = 0; result > 0 && window->count < wanted && walked < WALK_MAX; walked++) {
        const size_t place = CAPACITY - 1 - window->count;
        result = ancestry_next_listed(&window->summaries[place], &window->ancestry,
                                      window->count ? &window->summaries[place + 1] : NULL);
        window->ids[place] = window->ancestry.id;
        if (result > 0 && window->summaries[place].count)
            window->count++;
        else
            summary_free(&window->summaries[place]);
    }
    window->is_whole = window->count < wanted;
    timeline_build(&window->timeline, window->summaries + CAPACITY - window->count, window->count);
    return result < 0 ? result : 0;
}

/* `newer` is how many of the window's commits are newer than this one. */
static bool find_commit(size_t *newer, const struct window *window, const struct object_id *commit)
{
    for (*newer = 0; *newer < window->count; ++*newer)
        if (memcmp(window->ids[CAPACITY - 1 - *newer].hex, commit->hex, OBJECT_ID_LENGTH) == 0)
            return true;
    return false;
}

/* Returns the window that holds the commit with the most newer ones, or NULL if none holds it. */
static struct window *find_window(size_t *newer, struct windows *windows,
                                  const struct object_id *commit)
{
    struct window *found = NULL;
    for (size_t i = 0; i < WINDOWS; i++) {
        size_t here = 0;
        if (find_commit(&here, &windows->items[i], commit) && (!found || here > *newer)) {
            found = &windows->items[i];
            *newer = here;
        }
    }
    return found;
}

static struct window *least_used(struct windows *windows)
{
    struct window *found = windows->items;
    for (size_t i = 1; i < WINDOWS; i++)
        found = windows->items[i].last_use < found->last_use ? &windows->items[i] : found;
    return found;
}

int windows_view(struct window_view *out, struct windows *windows, const struct object_id *commit)
{
    size_t newer = 0;
    int result = 0;
    struct window *window = find_window(&newer, windows, commit);
    if (!window) {
        window = least_used(windows);
        drop_newest(window, window->count);
        window->ancestry = (struct ancestry){.search = windows->search, .next = *commit};
        result = fill(window, STRIDE + WINDOW_CONTEXT);
    } else if (!window->is_whole && window->count - newer <= WINDOW_CONTEXT) {
        const size_t kept = newer < WINDOW_CONTEXT ? newer : WINDOW_CONTEXT;
        drop_newest(window, newer - kept);
        result = fill(window, kept + STRIDE + WINDOW_CONTEXT);
    }
    window->last_use = ++windows->uses;
    *out = find_commit(&newer, window, commit)
               ? (struct window_view){&window->timeline, window->count - 1 - newer}
               : (struct window_view){0};
    return result;
}

void windows_close(struct windows *windows)
{
    for (size_t i = 0; i < WINDOWS; i++)
        drop_newest(&windows->items[i], windows->items[i].count);
    free(windows);
}
