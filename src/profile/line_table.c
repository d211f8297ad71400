#include "profile/line_table.h"

#include <math.h>
#include <stdlib.h>

size_t line_table_add_size(struct line_table *table, double size)
{
    const size_t known = table->size_count;
    size_t place = 0;
    while (place < known && table->sizes[place] < size)
        place++;
    if (place < known && (table->sizes[place] == size || isnan(size)))
        return place;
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

size_t line_table_add(struct line_table *table, const char *file, uint32_t number,
                      const char *function)
{
    const struct costed_line line = {(uint32_t)names_intern(&table->files, file), number,
                                     (uint32_t)names_intern(&table->functions, function)};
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

void line_table_merge(struct line_table *table, const struct line_table *other)
{
    size_t *places = xcalloc(other->size_count, sizeof(*places));
    for (size_t i = 0; i < other->size_count; i++)
        places[i] = line_table_add_size(table, other->sizes[i]); /* they ascend, so none moves */
    for (size_t i = 0; i < other->count; i++) {
        const struct costed_line *line = &other->lines[i];
        const size_t place =
            line_table_add(table, other->files.list.items[line->file], line->number,
                           other->functions.list.items[line->function]);
        for (size_t j = 0; j < other->size_count; j++)
            line_table_costs(table, place)[places[j]] += line_table_costs(other, i)[j];
    }
    free(places);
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
    free(table->sizes);
    free(table->lines);
    free(table->costs);
    *table = (struct line_table){0};
}
