/*
 * Code whose flags, stack or exact bytes a counter could disturb. It prints what it computes, and
 * calls no library in between, so that valgrind counts the same instructions.
 */
#include <stdint.h>
#include <stdio.h>

#define SHAPE __attribute__((noinline))

__extension__ typedef unsigned __int128 wide;

_Thread_local long in_thread;
static _Thread_local long in_file[2];

/* One comparison feeds two branches. */
SHAPE long shape_three_ways(long a, long b)
{
    if (a < b)
        return a * 7 + in_file[0]++;
    if (a > b)
        return b / 3 + in_thread++;
    return in_file[1] += 5;
}

SHAPE long shape_floats(double a, double b)
{
    return a == b ? 3 : a != a ? 5 : a > b ? (long)(a / 3) : (long)(b * 5);
}

SHAPE long shape_carries(uint64_t seed)
{
    wide sum = seed;
    for (int i = 0; i < 9; i++)
        sum += ((wide)seed << 63 | (unsigned)i) - (sum < seed);
    return (long)(sum >> 64) ^ (long)sum;
}

/* A leaf, whose array lies below the stack pointer. */
SHAPE long shape_red_zone(long a, long b)
{
    volatile long kept[12];
    for (int i = 0; i < 12; i++)
        kept[i] = a + i;
    if (a < b)
        kept[3] = 1;
    else if (a > b)
        kept[11] = 2;
    long sum = 0;
    for (int i = 0; i < 12; i++)
        sum = sum * 3 + kept[i];
    return sum;
}

SHAPE long shape_table(long a)
{
    switch (a % 7) {
    case 0:
        return a + 11;
    case 1:
        return a * 5;
    case 2:
        return a ^ 99;
    case 3:
        a -= 3;
        __attribute__((fallthrough));
    case 4:
        return a << 2;
    case 5:
        return shape_three_ways(a, 50);
    default:
        return -a;
    }
}

SHAPE long shape_computed_goto(long a)
{
    __extension__ static const void *const steps[] = {&&add, &&halve, &&end};
    long turns = 0;
add:
    a += 3;
halve:
    a /= 2;
    __extension__({ goto *steps[++turns > 5 ? 2 : a & 1]; });
end:
    return a;
}

SHAPE long shape_recursion(long a)
{
    return a < 2 ? a : shape_recursion(a - 1) + shape_recursion(a - 2);
}

__attribute__((cold, noinline)) static long rare(long a)
{
    return a * a;
}

SHAPE long shape_cold(long a)
{
    for (int i = 0; i < 4; i++)
        a += a % 13 == 0 ? rare(a % 100) + 1 : 1;
    return a;
}

SHAPE long shape_variable_stack(long a)
{
    volatile char *room = __builtin_alloca((size_t)(a % 40 + 1));
    room[0] = (char)a;
    return a < 30 ? room[0] : a > 30 ? room[0] * 2 : 0;
}

int main(void)
{
    uint64_t sum = 0;
    for (long i = 0; i < 100; i++) {
        const long parts[] = {shape_three_ways(i, 50), shape_floats((double)i, 40),
                              shape_carries(sum),      shape_red_zone(i, 60),
                              shape_table(i),          shape_computed_goto(i),
                              shape_recursion(i % 9),  shape_cold(i),
                              shape_variable_stack(i)};
        for (size_t j = 0; j < sizeof(parts) / sizeof(*parts); j++)
            sum = sum * 31 + (uint64_t)parts[j];
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
