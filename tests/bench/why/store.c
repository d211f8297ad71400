/* A small record store, in which the benchmark plants changes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"

#define ROUNDS 2

struct node {
    struct node *next;
    int value;
};

static char text[8 * COUNT + 1];
static int values[COUNT];

static struct node *last(struct node *node)
{
    while (node->next)
        node = node->next;
    return node;
}

static struct node *make_list(int count)
{
    struct node *head = calloc(1, sizeof(*head)), *tail = head;
    for (int i = 0; i < count; i++) {
        struct node *node = calloc(1, sizeof(*node));
        node->value = values[i];
        tail->next = node;
        tail = node;
    }
    return head;
}

static long count_digits(const char *string)
{
    long digits = 0;
    const size_t length = strlen(string);
    for (size_t i = 0; i < length; i++)
        digits += table_is_digit(string[i]);
    return digits;
}

static int compare(const void *left, const void *right)
{
    const int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

static int find_above(int limit)
{
    int found = -1;
    for (int i = 0; i < COUNT; i++) {
        if (values[i] > limit && found < 0) {
            found = i;
            break;
        }
    }
    return found;
}

static long fibonacci(int n)
{
    static long known[64];
    if (known[n])
        return known[n];
    return known[n] = n < 2 ? 1 : fibonacci(n - 1) + fibonacci(n - 2);
}

static void fill(void)
{
    char *end = text;
    for (int i = 0; i < COUNT; i++) {
        values[i] = i * 7919 % 10007;
        end += sprintf(end, "%d,", values[i]);
    }
}

static long query(void)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++) {
        sum += table_has(values[i]);
        sum += find_above(i % 50);
    }
    return sum;
}

int main(int argc, char **argv)
{
    long sum = fibonacci(25 + argc);
    fill();
    for (int i = 0; i < COUNT; i++)
        table_add(values[i]);
    for (int round = 0; round < ROUNDS; round++)
        sum += query();
    sum += last(make_list(COUNT))->value;
    sum += count_digits(text);
    sum += table_checksum(text, 64);
    qsort(values, 100, sizeof(int), compare);
    printf("%s %ld\n", argv[0], sum + values[0]);
    return 0;
}
