#include "hunt/corpus.h"

#include <stdlib.h>

#include "util/bytes.h"
#include "util/folder.h"

enum {
    RIVALS = 3,       /* for each choice of a parent */
    SYMBOLS_FREE = 8, /* added to a pattern's length, so that the shortest do not win by default */
    STORED_MAX = 4000,
    STORED_BYTES_MAX = 64 << 20,
    STORED_SYMBOLS_MAX = 1 << 16,
};

static const double RECORD_STEP = 1.1;

void corpus_init(struct corpus *out, const struct counted_program *program,
                 const struct trial *empty)
{
    *out = (struct corpus){.records = xcalloc(program->count, sizeof(*out->records))};
    for (size_t i = 0; i < empty->hits.count && !empty->is_over; i++)
        out->records[empty->hits.items[i].counter].at_rest = empty->hits.items[i].count;
}

double corpus_net_count(const struct corpus *corpus, uint32_t counter, uint64_t count)
{
    const uint64_t at_rest = corpus->records[counter].at_rest;
    return count > at_rest ? (double)(count - at_rest) : 0;
}

bool corpus_offer(struct corpus *corpus, const struct trial *trial)
{
    bool is_kept = false;
    for (size_t i = 0; i < trial->hits.count; i++) {
        const struct hit *hit = &trial->hits.items[i];
        struct counter_record *record = &corpus->records[hit->counter];
        if (hit->count <= record->at_rest || record->is_explained)
            continue;
        const uint64_t count = hit->count - record->at_rest;
        const uint64_t magnitude = UINT64_C(1) << (63 - __builtin_clzll(count));
        const double score = (double)count / (double)(trial->pattern->length + SYMBOLS_FREE);
        if (!record->magnitudes) {
            *ARRAY_PUSH(corpus->held.items, corpus->held.count, corpus->held.capacity) =
                hit->counter;
            if (record->is_wanted)
                *ARRAY_PUSH(corpus->wanted.items, corpus->wanted.count, corpus->wanted.capacity) =
                    hit->counter;
        }
        is_kept |= !(record->magnitudes & magnitude);
        record->magnitudes |= magnitude;
        if (score > RECORD_STEP * record->score) {
            record->score = score;
            record->holder = (uint32_t)corpus->count;
            is_kept = true;
        }
    }
    if (is_kept) {
        struct corpus_entry *entry = ARRAY_PUSH(corpus->entries, corpus->count, corpus->capacity);
        pattern_copy(&entry->pattern, trial->pattern);
        entry->price = 1 + (size_t)(trial->cost / POOL_START_COST);
    }
    return is_kept;
}

uint32_t corpus_pick_counter(const struct corpus *corpus, struct random *random)
{
    const struct counter_list *list =
        corpus->wanted.count && random_below(random, 3) ? &corpus->wanted : &corpus->held;
    uint32_t best = 0;
    double fewest = -1;
    for (size_t i = 0; i < RIVALS; i++) {
        const uint32_t counter = list->items[random_below(random, list->count)];
        const struct counter_record *record = &corpus->records[counter];
        const double tries =
            record->is_explained ? (double)SIZE_MAX : (double)corpus->entries[record->holder].tries;
        if (fewest < 0 || tries < fewest)
            best = counter, fewest = tries;
    }
    return best;
}

void corpus_free(struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->count; i++)
        pattern_free(&corpus->entries[i].pattern);
    free(corpus->entries);
    free(corpus->records);
    free(corpus->held.items);
    free(corpus->wanted.items);
    *corpus = (struct corpus){0};
}

struct pattern *pattern_list_add(struct pattern_list *list)
{
    return ARRAY_PUSH(list->items, list->count, list->capacity);
}

void pattern_list_load(struct pattern_list *list, const char *path)
{
    struct buffer bytes = {0};
    file_read(&bytes, path, STORED_BYTES_MAX);
    struct byte_reader reader = bytes_reader(buffer_text(&bytes), bytes.length);
    for (size_t count = 0; reader.left && !reader.failed && count < STORED_MAX; count++) {
        const size_t length = bytes_read_count(&reader);
        if (length > STORED_SYMBOLS_MAX)
            break;
        struct pattern *pattern = pattern_list_add(list);
        while (pattern->length < length)
            pattern_add(pattern, (uint16_t)(bytes_read_varint(&reader) % PATTERN_SYMBOLS));
    }
    buffer_free(&bytes);
}

static void add_once(struct buffer *out, struct names *seen, const struct pattern *pattern)
{
    const size_t before = seen->list.count;
    char *text = pattern_text(pattern);
    if (before < STORED_MAX && pattern->length <= STORED_SYMBOLS_MAX &&
        names_intern(seen, text) == before) {
        bytes_add_varint(out, pattern->length);
        for (size_t i = 0; i < pattern->length; i++)
            bytes_add_varint(out, pattern->symbols[i]);
    }
    free(text);
}

void corpus_list_holders(struct pattern_list *list, const struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->held.count; i++)
        pattern_copy(pattern_list_add(list),
                     &corpus->entries[corpus->records[corpus->held.items[i]].holder].pattern);
}

int pattern_list_store(const struct pattern_list *list, const char *path)
{
    struct buffer bytes = {0};
    struct names seen = {0};
    for (size_t i = 0; i < list->count; i++)
        add_once(&bytes, &seen, &list->items[i]);
    int result = folder_make_parent(path);
    if (result == 0)
        result = file_replace(path, buffer_text(&bytes), bytes.length, 0600);
    names_free(&seen);
    buffer_free(&bytes);
    return result;
}

void pattern_list_free(struct pattern_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        pattern_free(&list->items[i]);
    free(list->items);
    *list = (struct pattern_list){0};
}
