#include "profile/line_table.h"

#include <math.h>
#include <stdlib.h>

#include "util/text.h"

size_t line_table_add_size(struct line_table *table, double size)
{
    const size_t known = table->size_count;
    size_t place = 0;
    while (place < known && table->sizes[place] < size)
        place++;
    if (place < known && (table->sizes[place] == size || isnan(size)))
        return place;
    if (place == known)
        call_sites_free(&table->calls);
    table->sizes = xrealloc(table->sizes, known + 1, sizeof(double));
    memmove(table->sizes + place + 1, table->sizes + place, (known - place) * sizeof(double));
    table->sizes[place] = size;
    double *costs = xcalloc(table->capacity, (known + 1) * sizeof(double));
    for (size_t line = 0; line < table->count; line++)
        for (size_t i = 0; i < known; i++)
            costs[line * (known + 1) + i + (i >= place)] = line_table_costs(table, line)[i];
    free(table->costs);
    table->costs = costs;
    table->size_count++;
    return place;
}

size_t line_table_add_numbered(struct line_table *table, struct costed_line line)
{
    const size_t place = names_intern_key(
        &table->index, (const uint32_t[NAMES_KEY_PARTS]){line.file, line.number, line.function});
    if (place < table->count)
        return place;
    const size_t capacity = table->capacity;
    *ARRAY_PUSH(table->lines, table->count, table->capacity) = line;
    if (table->capacity != capacity)
        table->costs = xrealloc(table->costs, table->capacity, table->size_count * sizeof(double));
    memset(line_table_costs(table, place), 0, table->size_count * sizeof(double));
    return place;
}

size_t line_table_add(struct line_table *table, const char *file, uint32_t number,
                      const char *function)
{
    return line_table_add_numbered(
        table, (struct costed_line){(uint32_t)names_intern(&table->files, file), number,
                                    (uint32_t)names_intern(&table->functions, function)});
}

static uint32_t *intern_all(struct names *names, const struct names *other)
{
    uint32_t *numbers = xcalloc(other->list.count, sizeof(*numbers));
    for (size_t i = 0; i < other->list.count; i++)
        numbers[i] = (uint32_t)names_intern(names, other->list.items[i]);
    return numbers;
}

void line_table_merge(struct line_table *table, const struct line_table *other)
{
    size_t *places = xcalloc(other->size_count, sizeof(*places));
    uint32_t *files = intern_all(&table->files, &other->files);
    uint32_t *functions = intern_all(&table->functions, &other->functions);
    for (size_t i = 0; i < other->size_count; i++)
        places[i] = line_table_add_size(table, other->sizes[i]); /* they ascend, so none moves */
    if (other->size_count && places[other->size_count - 1] + 1 == table->size_count)
        call_sites_merge(&table->calls, &other->calls);
    for (size_t i = 0; i < other->count; i++) {
        const struct costed_line *line = &other->lines[i];
        const size_t place =
            line_table_add_numbered(table, (struct costed_line){files[line->file], line->number,
                                                                functions[line->function]});
        for (size_t j = 0; j < other->size_count; j++)
            line_table_costs(table, place)[places[j]] += line_table_costs(other, i)[j];
    }
    free(functions);
    free(files);
    free(places);
}

void line_table_keep_sizes(struct line_table *table, double from, double to)
{
    size_t first = 0, end = table->size_count;
    while (first < end && table->sizes[first] < from)
        first++;
    while (first < end && table->sizes[end - 1] > to)
        end--;
    const size_t kept = end - first;
    if (!kept) {
        line_table_free(table);
        return;
    }
    if (end < table->size_count)
        call_sites_free(&table->calls);
    for (size_t i = 0; i < table->count; i++)
        memmove(table->costs + i * kept, line_table_costs(table, i) + first, kept * sizeof(double));
    memmove(table->sizes, table->sizes + first, kept * sizeof(double));
    table->size_count = kept;
}

static int compare_names(const struct names *names, uint32_t left, uint32_t right)
{
    return left == right ? 0 : strcmp(names->list.items[left], names->list.items[right]);
}

static int compare_places(const void *left, const void *right, void *context)
{
    const struct line_table *table = context;
    const struct costed_line *a = &table->lines[*(const size_t *)left];
    const struct costed_line *b = &table->lines[*(const size_t *)right];
    if (a->file != b->file)
        return compare_names(&table->files, a->file, b->file);
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return compare_names(&table->functions, a->function, b->function);
}

size_t *line_table_order(const struct line_table *table)
{
    size_t *order = xcalloc(table->count, sizeof(*order));
    for (size_t i = 0; i < table->count; i++)
        order[i] = i;
    qsort_r(order, table->count, sizeof(*order), compare_places, (void *)table);
    return order;
}

bool line_table_equal(const struct line_table *left, const struct line_table *right)
{
    const size_t row_bytes = left->size_count * sizeof(double);
    if (left->count != right->count || left->size_count != right->size_count)
        return false;
    size_t *left_order = line_table_order(left);
    size_t *right_order = line_table_order(right);
    bool is_equal = !row_bytes || memcmp(left->sizes, right->sizes, row_bytes) == 0;
    for (size_t i = 0; is_equal && i < left->count; i++) {
        const struct costed_line *a = &left->lines[left_order[i]];
        const struct costed_line *b = &right->lines[right_order[i]];
        is_equal = a->number == b->number &&
                   text_equal(left->files.list.items[a->file], right->files.list.items[b->file]) &&
                   text_equal(left->functions.list.items[a->function],
                              right->functions.list.items[b->function]) &&
                   memcmp(line_table_costs(left, left_order[i]),
                          line_table_costs(right, right_order[i]), row_bytes) == 0;
    }
    free(right_order);
    free(left_order);
    return is_equal;
}

double *line_table_function_costs(const struct line_table *table)
{
    double *sums = xcalloc(table->functions.list.count, table->size_count * sizeof(double));
    for (size_t i = 0; i < table->count; i++)
        for (size_t j = 0; j < table->size_count; j++)
            sums[table->lines[i].function * table->size_count + j] += line_table_costs(table, i)[j];
    return sums;
}

void line_table_free(struct line_table *table)
{
    names_free(&table->files);
    names_free(&table->functions);
    names_free(&table->index);
    call_sites_free(&table->calls);
    free(table->sizes);
    free(table->lines);
    free(table->costs);
    *table = (struct line_table){0};
}
