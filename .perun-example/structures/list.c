#include "list.h"

void list_push(struct list *list, struct list_node *node)
{
    node->next = list->head;
    list->head = node;
}

const struct list_node *list_find(const struct list *list, uint32_t key)
{
    const struct list_node *node = list->head;
    while (node && node->key != key)
        node = node->next;
    return node;
}

void list_reverse(struct list *list)
{
    struct list_node *reversed = NULL;
    while (list->head) {
        struct list_node *node = list->head;
        list->head = node->next;
        node->next = reversed;
        reversed = node;
    }
    list->head = reversed;
}
