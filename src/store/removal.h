/*
 * Removing profiles. A shared one leaves a record behind, so that no merge brings it back; failures
 * and profiles of WORK are never merged, and just go.
 */
#ifndef PERF_STORE_REMOVAL_H
#define PERF_STORE_REMOVAL_H

#include "store/record.h"

#define REMOVAL_KIND "remove"

/* Adds the id of the profile that the record removes, if it is of that kind. */
void removal_note(struct names *removed, const struct record *record);

#endif
