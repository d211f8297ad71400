#include "history/lookahead.h"

#include <stdlib.h>

#include "util/error.h"

static void free_listed(struct listed_commit *listed)
{
    commit_free(&listed->commit);
    replace_string(&listed->decorations, NULL);
}

static bool read_one(struct lookahead *lookahead)
{
    const int result = commit_walk_next(lookahead->walk);
    if (result < 0)
        replace_string(&lookahead->failure, error_message());
    if (result <= 0)
        return false;
    struct listed_commit *listed = &lookahead->ring[lookahead->read++ % LOOKAHEAD_COMMITS];
    free_listed(listed);
    commit_walk_read(&listed->commit, lookahead->walk);
    listed->decorations = xstrdup(lookahead->walk->decorations);
    commit_links_note(lookahead->links, &listed->commit);
    return true;
}

int lookahead_next(const struct listed_commit **out, struct lookahead *lookahead)
{
    bool has_more = true;
    while (has_more && lookahead->read - lookahead->given < LOOKAHEAD_COMMITS)
        has_more = read_one(lookahead);
    if (lookahead->given == lookahead->read)
        return lookahead->failure ? error_set("%s", lookahead->failure) : 0;
    *out = &lookahead->ring[lookahead->given++ % LOOKAHEAD_COMMITS];
    return 1;
}

void lookahead_free(struct lookahead *lookahead)
{
    for (size_t i = 0; i < LOOKAHEAD_COMMITS; i++)
        free_listed(&lookahead->ring[i]);
    free(lookahead->failure);
}
