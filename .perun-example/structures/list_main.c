/* Looks up every key in a list of SIZE keys: a linear call, which makes a quadratic total. */
#include <stdlib.h>

#include "list.h"

int main(int argc, char **argv)
{
    const size_t size = size_argument(argc, argv);
    struct list_node *nodes = reallocate(NULL, size * sizeof(*nodes));
    struct list list = {0};
    for (size_t i = 0; i < size; i++) {
        nodes[i].key = key_at(i);
        list_push(&list, &nodes[i]);
    }
    list_reverse(&list);
    require(list.head == nodes, "the list is not reversed");
    for (size_t i = 0; i < size; i++)
        require(list_find(&list, key_at(i)) == &nodes[i], "the list lost a key");
    require(!list_find(&list, key_at(size)), "the list invented a key");
    free(nodes);
    return 0;
}
