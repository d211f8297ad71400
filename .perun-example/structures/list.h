/* A singly linked list, which starts as {0}. It knows nothing of perf: the job gives the size. */
#ifndef LIST_H
#define LIST_H

#include "support.h"

struct list_node {
    struct list_node *next;
    uint32_t key;
};

struct list {
    struct list_node *head;
};

/* The node stays the caller's. */
void list_push(struct list *list, struct list_node *node);
const struct list_node *list_find(const struct list *list, uint32_t key);
void list_reverse(struct list *list);

#endif
