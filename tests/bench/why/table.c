#include "table.h"

static int heads[BUCKETS], nexts[COUNT + 1], keys[COUNT + 1], used;

static unsigned hash(int key)
{
    return (unsigned)key * 2654435761U >> 12;
}

void table_add(int key)
{
    int *head = &heads[hash(key) % BUCKETS];
    keys[++used] = key;
    nexts[used] = *head;
    *head = used;
}

int table_has(int key)
{
    int at = heads[hash(key) % BUCKETS];
    while (at && keys[at] != key)
        at = nexts[at];
    return at != 0;
}

int table_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

unsigned table_checksum(const char *bytes, int length)
{
    unsigned sum = 0;
    for (int i = 0; i < length; i++)
        sum = sum * 31 + (unsigned char)bytes[i];
    return sum;
}
