/* A stack in a growing array, which starts as {0}. Each call states its size with PERF_SIZE. */
#ifndef STACK_H
#define STACK_H

#include "support.h"

struct stack {
    uint32_t *keys;
    size_t count;
    size_t capacity;
};

void stack_push(struct stack *stack, uint32_t key);
/* The stack must not be empty. */
uint32_t stack_pop(struct stack *stack);
/* How far down the key is, where the top is 1; or 0 if it is not there. */
size_t stack_search(const struct stack *stack, uint32_t key);
void stack_free(struct stack *stack);

#endif
