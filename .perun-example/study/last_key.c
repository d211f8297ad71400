/* Searches for the last key in skip lists of SIZE keys. */
#include "../structures/skiplist.h"

enum {
    KEYS_IN_ALL = 1 << 20, /* one list's path is a matter of luck, so build as many as fit */
    LISTS_MAX = 64,
    BATCHES = 3,
    SEARCHES = 100, /* in a batch; a single one can be as short as a step of the clock */
};

static void search_batch(const struct skiplist *list, uint32_t key)
{
    for (int search = 0; search < SEARCHES; search++)
        require(skiplist_contains(list, key), "the skip list lost its last key");
}

static void exercise(struct skiplist *list, uint32_t size)
{
    /* In descending order each key goes to the front, which is quick however few the levels are. */
    for (uint32_t key = size; key > 0; key--)
        require(skiplist_insert(list, key), "the skip list refused a new key");
    for (int batch = 0; batch < BATCHES; batch++)
        search_batch(list, size);
}

int main(int argc, char **argv)
{
    require(argc == 4, "usage: last_key SIZE LEVELS PERCENT (the chance of each further level)");
    const size_t size = parse_count(argv[1], KEYS_MAX);
    const size_t levels = parse_count(argv[2], SKIPLIST_LEVELS_MAX);
    const double promotion = (double)parse_count(argv[3], 99) / 100;
    for (size_t built = 0; built < LISTS_MAX && built * size < KEYS_IN_ALL; built++) {
        struct skiplist list;
        skiplist_init(&list, levels, promotion, key_at(size * LISTS_MAX + built));
        exercise(&list, (uint32_t)size);
        skiplist_free(&list);
    }
    return 0;
}
