/* Builds one linked list or skip list of SIZE keys, and searches it. Nothing else allocates. */
#include <stdlib.h>

#include "../structures/list.h"
#include "../structures/skiplist.h"

enum { BATCHES = 10, SEARCHES = 100 };

static struct list list;
static struct skiplist skiplist;
static uint64_t random_state = 1;

static void search_batch(size_t size)
{
    for (int search = 0; search < SEARCHES; search++) {
        const uint32_t key = key_at(random_below(&random_state, size));
        require(list.head ? list_find(&list, key) != NULL : skiplist_contains(&skiplist, key),
                "a key is lost");
    }
}

static void build_list(size_t size)
{
    for (size_t i = 0; i < size; i++) {
        struct list_node *node = reallocate(NULL, sizeof(*node));
        node->key = key_at(i);
        list_push(&list, node);
    }
}

static void build_skiplist(size_t size, double promotion)
{
    skiplist_init(&skiplist, SKIPLIST_LEVELS_MAX, promotion, size);
    for (size_t i = 0; i < size; i++)
        require(skiplist_insert(&skiplist, key_at(i)), "the skip list refused a new key");
}

int main(int argc, char **argv)
{
    require(argc == 2 || argc == 3,
            "usage: random_keys SIZE [PERCENT] (a skip list's chance of each further level)");
    const size_t size = parse_count(argv[1], KEYS_MAX);
    if (argc == 2)
        build_list(size);
    else
        build_skiplist(size, (double)parse_count(argv[2], 99) / 100);
    for (int batch = 0; batch < BATCHES; batch++)
        search_batch(size);
    while (list.head) {
        struct list_node *node = list.head;
        list.head = node->next;
        free(node);
    }
    skiplist_free(&skiplist);
    return 0;
}
