/* Inline assembly that a counter in the wrong place would break. It exits with 0 if all is well. */
#include <stdbool.h>

/* It answers in a flag, which no compiled function does. */
__asm__(".text\n"
        "is_seven:\n"
        "    cmpl $7, %edi\n"
        "    ret\n"
        "ask_seven:\n"
        "    call is_seven\n"
        "    sete %al\n"
        "    ret\n");
bool ask_seven(int number);

__attribute__((noinline)) static bool is_less(int a, int b)
{
    bool less = false;
    __asm__("cmpl %2, %1" : "=@ccl"(less) : "r"(a), "r"(b));
    return less;
}

__attribute__((noinline)) static int count_down(int from)
{
    int turns = 0;
again:
    turns++;
    from--;
    __asm__ goto("testl %0, %0; jnz %l1" : : "r"(from) : "cc" : again);
    return turns;
}

int main(int count, char **words)
{
    (void)words;
    __asm__ volatile("" : : : "memory");
    return !(ask_seven(6 + count) && !ask_seven(count) && is_less(count, 2) && !is_less(2, count) &&
             count_down(4 + count) == 5);
}
