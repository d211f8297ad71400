/* Grows a stack to SIZE keys, searching for the bottom one after each push; then empties it. */
#include "stack.h"

int main(int argc, char **argv)
{
    const size_t size = size_argument(argc, argv);
    struct stack stack = {0};
    for (size_t i = 0; i < size; i++) {
        stack_push(&stack, key_at(i));
        require(stack_search(&stack, key_at(0)) == i + 1, "the stack lost a key");
    }
    require(stack_search(&stack, key_at(size)) == 0, "the stack invented a key");
    for (size_t i = size; i > 0; i--)
        require(stack_pop(&stack) == key_at(i - 1), "the stack is out of order");
    stack_free(&stack);
    return 0;
}
