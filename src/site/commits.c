#include "site/commits.h"

#include <stdlib.h>

#include "history/cache.h"
#include "site/digest.h"
#include "site/pages.h"
#include "site/workers.h"
#include "util/error.h"
#include "util/text.h"

/* A worker's reply is these flags, and then the digest. */
enum { REPLY_DRAWN = 1, REPLY_DAMAGED = 2 };

struct pass {
    struct site *site;
    struct summary_cache *cache;
    uint64_t site_stamp;
    char *selection; /* the globs of --job, as the cache knows them */
    size_t *unread;  /* places in the chronicle */
    size_t count, capacity;
};

static bool keep_page(struct site_files *files, const struct pass *pass,
                      const struct view_source *source)
{
    return !source->profile_count ||
           commit_page_keep(files, source->commit, commit_page_stamp(source, pass->site_stamp));
}

static int try_cache(struct pass *pass, struct site_files *files, size_t commit)
{
    struct commit_range_entry *entry = &pass->site->commits.entries[commit];
    struct byte_reader digest;
    const int finding = summary_cache_find(&digest, pass->cache, entry->commit.id.hex);
    if (finding < 0 || finding == CACHE_UNMEASURED)
        return finding;
    const bool is_known =
        finding == CACHE_HIT && digest_read(&entry->profiles, pass->selection, digest);
    const struct view_source source = commit_range_source(entry);
    if (!is_known || !keep_page(files, pass, &source)) {
        profile_list_free(&entry->profiles);
        *ARRAY_PUSH(pass->unread, pass->count, pass->capacity) = commit;
    }
    return 0;
}

static int read_and_draw(struct buffer *reply, struct site_files *files, size_t number,
                         const void *context)
{
    const struct pass *pass = context;
    const struct site *site = pass->site;
    struct commit_range_entry entry = site->commits.entries[pass->unread[number]];
    const int damaged = history_load(&entry.profiles, site->request->history, entry.commit.id.hex,
                                     HISTORY_CONFIGURED, site->request->job_globs);
    const struct view_source source = commit_range_source(&entry);
    int result = damaged < 0 ? damaged : 0;
    const bool draws = !result && !keep_page(files, pass, &source);
    if (draws)
        result =
            commit_page_write(files, site, &source, commit_page_stamp(&source, pass->site_stamp));
    commit_range_condense(&entry.profiles, NULL);
    bytes_add_varint(reply, (draws ? REPLY_DRAWN : 0U) | (damaged ? REPLY_DAMAGED : 0U));
    result = result ? result : digest_write(reply, pass->selection, &entry.profiles);
    profile_list_free(&entry.profiles);
    return result;
}

static int take_reply(size_t *drawn_count, struct pass *pass, size_t commit,
                      const struct buffer *reply)
{
    struct commit_range_entry *entry = &pass->site->commits.entries[commit];
    struct byte_reader reader = bytes_reader(reply->data, reply->length);
    const uint64_t flags = bytes_read_varint(&reader);
    *drawn_count += (flags & REPLY_DRAWN) != 0;
    if (!digest_read(&entry->profiles, pass->selection, reader))
        return error_set("cannot summarise the profiles; try 'perf show %s'", entry->label);
    if (!(flags & REPLY_DAMAGED)) /* else the warning should come again */
        summary_cache_put(pass->cache, entry->commit.id.hex, reader.at, reader.left);
    return 0;
}

int site_update_commits(size_t *drawn_count, struct site *site, struct site_files *files)
{
    struct pass pass = {site,
                        summary_cache_open(site->request->history, site->request->cache_folder)};
    pass.selection = strlist_join(site->request->job_globs, "\n");
    int result = commit_page_stamp_site(&pass.site_stamp, site);
    for (size_t i = 0; i < site->commits.count && !result; i++)
        result = try_cache(&pass, files, i);
    struct buffer *replies = xcalloc(pass.count, sizeof(*replies));
    result = result ? result : site_workers_run(replies, files, read_and_draw, pass.count, &pass);
    for (size_t i = 0; i < pass.count; i++) {
        result = result ? result : take_reply(drawn_count, &pass, pass.unread[i], &replies[i]);
        buffer_free(&replies[i]);
    }
    free(replies);
    free(pass.unread);
    free(pass.selection);
    summary_cache_close(pass.cache);
    return result;
}
