#include "stack.h"

#include <stdlib.h>

void stack_push(struct stack *stack, uint32_t key)
{
    PERF_SIZE(stack->count);
    if (stack->count == stack->capacity) {
        stack->capacity = stack->capacity ? 2 * stack->capacity : 16;
        stack->keys = reallocate(stack->keys, stack->capacity * sizeof(*stack->keys));
    }
    stack->keys[stack->count++] = key;
}

uint32_t stack_pop(struct stack *stack)
{
    PERF_SIZE(stack->count);
    return stack->keys[--stack->count];
}

size_t stack_search(const struct stack *stack, uint32_t key)
{
    PERF_SIZE(stack->count);
    for (size_t depth = 1; depth <= stack->count; depth++) {
        if (stack->keys[stack->count - depth] == key)
            return depth;
    }
    return 0;
}

void stack_free(struct stack *stack)
{
    free(stack->keys);
    *stack = (struct stack){0};
}
