/* Textbook sorts of integer keys, into ascending order. */
#ifndef SORTS_H
#define SORTS_H

#include <stddef.h>
#include <stdint.h>

void insertion_sort(uint32_t *keys, size_t count);
/* Quicksort around the first key of each range. */
void quicksort_edge(uint32_t *keys, size_t count);
/* Quicksort around the middle key of each range. */
void quicksort_middle(uint32_t *keys, size_t count);

#endif
