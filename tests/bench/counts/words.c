/* usage: words FILE THREADS ROUNDS. Each thread counts the file's words, sorts them, and sizes a
 * Huffman code. */
#include <ctype.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1 << 16, TEXT_MAX = 1 << 23, THREADS_MAX = 16 };

struct word {
    const char *text;
    size_t length, uses;
};

static char text[TEXT_MAX];
static long rounds;

static void count_word(struct word *table, const char *start, size_t length)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)start[i]) * 16777619U;
    struct word *word = &table[hash % SLOTS];
    while (word->text && (word->length != length || memcmp(word->text, start, length) != 0))
        word = &table[++hash % SLOTS];
    *word = (struct word){start, length, word->uses + 1};
}

static int compare_uses(const void *left, const void *right)
{
    const struct word *a = left, *b = right;
    return (a->uses > b->uses) - (a->uses < b->uses);
}

static size_t take_least(struct word *heap, size_t *count)
{
    const size_t least = heap[0].uses;
    const struct word moved = heap[--*count];
    size_t at = 0;
    for (size_t child = 1; child < *count; at = child, child = 2 * at + 1) {
        child += child + 1 < *count && heap[child + 1].uses < heap[child].uses;
        if (heap[child].uses >= moved.uses)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return least;
}

static size_t code_bits(struct word *heap, size_t count)
{
    size_t bits = 0;
    while (count > 1) {
        size_t uses = take_least(heap, &count);
        uses += take_least(heap, &count);
        size_t at = count++;
        for (; at && heap[(at - 1) / 2].uses > uses; at = (at - 1) / 2)
            heap[at] = heap[(at - 1) / 2];
        heap[at].uses = uses;
        bits += uses;
    }
    return bits;
}

static void *work(void *result)
{
    for (long round = 0; round < rounds; round++) {
        struct word *table = calloc(SLOTS, sizeof(*table));
        size_t count = 0;
        if (!table)
            abort();
        for (const char *at = text; *at;) {
            const char *start = at++;
            while (isalnum((unsigned char)*start) && isalnum((unsigned char)*at))
                at++;
            count_word(table, start, (size_t)(at - start));
        }
        for (size_t i = 0; i < SLOTS; i++)
            if (table[i].text)
                table[count++] = table[i];
        qsort(table, count, sizeof(*table), compare_uses);
        *(size_t *)result = code_bits(table, count);
        free(table);
    }
    return NULL;
}

int main(int count, char **words)
{
    FILE *file = count == 4 ? fopen(words[1], "r") : NULL;
    if (!file)
        return 2;
    text[fread(text, 1, TEXT_MAX - 1, file)] = '\0';
    fclose(file);
    const long thread_count = strtol(words[2], NULL, 10) % THREADS_MAX;
    pthread_t threads[THREADS_MAX];
    size_t bits[THREADS_MAX] = {0};
    rounds = strtol(words[3], NULL, 10);
    for (long i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, work, &bits[i]);
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    printf("%zu\n", bits[0]);
    return 0;
}
