#include "store/removal.h"

#include "util/text.h"

#define PROFILE_FIELD "profile"

void removal_note(struct names *removed, const struct record *record)
{
    const char *id = strlist_lookup(&record->fields, PROFILE_FIELD);
    if (id && text_equal(record->kind, REMOVAL_KIND))
        names_intern(removed, id);
}
