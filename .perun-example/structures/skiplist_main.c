/* Grows skip lists of up to SIZE keys, with a lookup after each insertion. */
#include "skiplist.h"

static void exercise(struct skiplist *list, size_t count, size_t first, uint64_t *random)
{
    for (size_t i = 0; i < count; i++) {
        require(skiplist_insert(list, key_at(first + i)), "the skip list refused a new key");
        const uint32_t sought = key_at(first + random_below(random, i + 1));
        require(skiplist_contains(list, sought), "the skip list lost a key");
    }
    require(!skiplist_insert(list, key_at(first)), "the skip list took a key twice");
    require(!skiplist_contains(list, key_at(first + count)), "the skip list invented a key");
}

int main(int argc, char **argv)
{
    require(argc == 4, "usage: skiplist SIZE LEVELS PERCENT (the chance of each further level)");
    const size_t size = parse_count(argv[1], KEYS_MAX);
    const size_t levels = parse_count(argv[2], SKIPLIST_LEVELS_MAX);
    const double promotion = (double)parse_count(argv[3], 99) / 100;
    uint64_t random = 1;
    for (size_t count = size; count > 0; count /= 4) {
        for (size_t first = 0; first < size; first += count) {
            struct skiplist list;
            skiplist_init(&list, levels, promotion, key_at(first + count));
            exercise(&list, count, first, &random);
            skiplist_free(&list);
        }
    }
    return 0;
}
