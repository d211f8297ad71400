#include "hunt/findings.h"

#include <stdlib.h>

void finding_free(struct finding *finding)
{
    source_place_free(&finding->place);
    pattern_free(&finding->pattern);
    size_list_free(&finding->watched_sizes);
    free(finding->source);
    free(finding->kept_path);
    free(finding->saved_job);
    free(finding->growing.items);
    *finding = (struct finding){0};
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    free(findings->items);
    free(findings->refusal);
    strlist_free(&findings->warnings);
    *findings = (struct findings){0};
}
