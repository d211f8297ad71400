#include "history/cache.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "vcs/descendants.h"

/* Change this whenever a summary's encoding or meaning does. */
#define CACHE_VERSION "summaries 13, perf " PERF_VERSION

enum { SHARDS = 256, UNSAVED_BYTES_MAX = 1 << 20 };

/* A file is a count, that many records sorted by commit, and the encoded summaries. */
struct record {
    char commit[STORE_ID_LENGTH];
    uint64_t shard_stamp;  /* while the store's is the same, the record needs no other check */
    uint64_t commit_stamp; /* of the commit's entries */
    char parent[STORE_ID_LENGTH]; /* the first; these two are zeros until someone has asked */
    int64_t commit_time;
    uint64_t length;
    uint64_t checksum; /* of the fields above and the summary */
    uint64_t offset;
};

struct entry {
    struct record record;
    const char *summary;
};

struct shard {
    bool is_open;
    uint64_t store_stamp; /* 0 if the store has no commit that belongs here */
    char *map;
    size_t map_length;
    const struct record *records;
    size_t record_count;

    struct names renewed_commits;
    struct entry *renewed; /* one for each of those; they own their summaries */
    size_t renewed_capacity;
    size_t unsaved_bytes;
};

/* A commit that rules count a creep from. */
struct anchor {
    struct names descendants;
    struct commit_summary summary;
};

struct summary_cache {
    struct history history; /* without the rules, which are applied to what has been read */
    struct history ruled;
    struct names anchor_names;
    struct anchor *anchors; /* one for each of those */
    size_t anchor_capacity;
    char *folder;
    uint64_t settings_stamp;
    struct shard shards[SHARDS];
};

struct summary_cache *summary_cache_open(const struct history *history, const char *folder)
{
    struct summary_cache *cache = xcalloc(1, sizeof(*cache));
    cache->history = *history;
    cache->history.hides_private = false;
    cache->history.rule_sets = NULL;
    cache->ruled = *history;
    cache->folder = xstrdup(folder);
    cache->settings_stamp = history_hash_pipelines(hash_text(HASH_START, CACHE_VERSION), history);
    return cache;
}

static char *path_of(const struct summary_cache *cache, const struct shard *shard)
{
    return xformat("%s/%02x", cache->folder, (unsigned)(shard - cache->shards));
}

static void map_shard(const struct summary_cache *cache, struct shard *shard)
{
    if (!cache->folder)
        return;
    char *path = path_of(cache, shard);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    uint64_t count = 0;
    free(path);
    if (fd >= 0 && fstat(fd, &status) == 0 && (size_t)status.st_size >= sizeof(count)) {
        void *map = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (map != MAP_FAILED) {
            shard->map = map;
            shard->map_length = (size_t)status.st_size;
            memcpy(&count, map, sizeof(count));
            shard->records = (const void *)(shard->map + sizeof(count));
            shard->record_count =
                count <= (shard->map_length - sizeof(count)) / sizeof(struct record) ? count : 0;
        }
    }
    file_close(&fd);
}

/* A word at a time, since hash_bytes would be the slowest part of reading an entry. */
static uint64_t hash_words(uint64_t hash, const char *bytes, size_t length)
{
    for (uint64_t word = 0; length >= sizeof(word); bytes += sizeof(word), length -= sizeof(word)) {
        memcpy(&word, bytes, sizeof(word));
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash_bytes(hash, bytes, length);
}

static uint64_t checksum_of(const struct entry *entry)
{
    const uint64_t head =
        hash_words(HASH_START, (const char *)&entry->record, offsetof(struct record, checksum));
    return hash_words(head, entry->summary, entry->record.length);
}

static bool read_record(struct entry *out, const struct shard *shard, const struct record *record)
{
    if (record->offset > shard->map_length || record->length > shard->map_length - record->offset)
        return false;
    *out = (struct entry){*record, shard->map + record->offset};
    return checksum_of(out) == record->checksum;
}

/* Entries and records both start with the commit. */
static int compare_commits(const void *left, const void *right)
{
    return memcmp(left, right, STORE_ID_LENGTH);
}

static bool find_entry(struct entry *out, const struct shard *shard, const char *commit)
{
    size_t number = 0;
    if (names_find(&number, &shard->renewed_commits, commit)) {
        *out = shard->renewed[number];
        return true;
    }
    const struct record *record =
        shard->record_count
            ? bsearch(commit, shard->records, shard->record_count, sizeof(*record), compare_commits)
            : NULL;
    return record && read_record(out, shard, record);
}

static void write_shard(const struct summary_cache *cache, const struct shard *shard)
{
    uint64_t count = shard->renewed_commits.list.count;
    struct entry *entries = xcalloc(count + shard->record_count, sizeof(*entries));
    memcpy(entries, shard->renewed, count * sizeof(*entries));
    for (size_t i = 0; i < shard->record_count; i++) {
        char commit[STORE_ID_LENGTH + 1] = "";
        memcpy(commit, shard->records[i].commit, STORE_ID_LENGTH);
        if (!names_has(&shard->renewed_commits, commit))
            count += read_record(&entries[count], shard, &shard->records[i]);
    }
    qsort(entries, count, sizeof(*entries), compare_commits);

    struct buffer file = {0};
    uint64_t offset = sizeof(count) + count * sizeof(struct record);
    buffer_add(&file, &count, sizeof(count));
    for (size_t i = 0; i < count; i++) {
        entries[i].record.offset = offset;
        offset += entries[i].record.length;
        buffer_add(&file, &entries[i].record, sizeof(struct record));
    }
    for (size_t i = 0; i < count; i++)
        buffer_add(&file, entries[i].summary, entries[i].record.length);
    char *path = path_of(cache, shard);
    if (folder_make(cache->folder) == 0)
        file_replace(path, file.data, file.length, 0666);
    free(path);
    buffer_free(&file);
    free(entries);
}

static void close_shard(const struct summary_cache *cache, struct shard *shard)
{
    if (shard->renewed && cache->folder)
        write_shard(cache, shard);
    for (size_t i = 0; shard->renewed && i < shard->renewed_commits.list.count; i++)
        free((char *)shard->renewed[i].summary);
    free(shard->renewed);
    names_free(&shard->renewed_commits);
    if (shard->map)
        munmap(shard->map, shard->map_length);
    *shard = (struct shard){0};
}

static void remember(struct shard *shard, const char *commit, struct entry entry)
{
    const size_t known = shard->renewed_commits.list.count;
    const size_t number = names_intern(&shard->renewed_commits, commit);
    shard->renewed =
        array_reserve(shard->renewed, &shard->renewed_capacity, number + 1, sizeof(entry));
    memcpy(entry.record.commit, commit, STORE_ID_LENGTH);
    entry.record.checksum = checksum_of(&entry);
    entry.summary = xmemdup(entry.summary, entry.record.length, 1);
    if (number < known)
        free((char *)shard->renewed[number].summary);
    shard->renewed[number] = entry;
    shard->unsaved_bytes += entry.record.length;
}

/* The stamp is 0 for a commit without profiles. */
static uint64_t stamp_commit(const struct summary_cache *cache, const char *commit)
{
    struct store_entries entries = {0};
    store_list(&entries, cache->history.store, commit);
    uint64_t stamp = entries.count ? cache->settings_stamp : 0;
    for (size_t i = 0; i < entries.count; i++)
        stamp = hash_text(stamp, entries.items[i].id) | 1;
    free(entries.items);
    return stamp;
}

static struct shard *open_shard(struct summary_cache *cache, const char *commit)
{
    const size_t number = strtoul((const char[]){commit[0], commit[1], '\0'}, NULL, 16) % SHARDS;
    struct shard *shard = &cache->shards[number];
    if (shard->unsaved_bytes > UNSAVED_BYTES_MAX + shard->map_length)
        close_shard(cache, shard);
    if (!shard->is_open) {
        shard->is_open = true;
        shard->store_stamp = store_shard_stamp(cache->history.store, commit);
        map_shard(cache, shard);
    }
    return shard;
}

/* A commit with a damaged profile is not remembered, so that the warning comes again. */
static int summarise(struct commit_summary *out, struct summary_cache *cache, const char *commit,
                     struct record record)
{
    struct profile_list profiles = {0};
    struct buffer bytes = {0};
    const int damaged = history_load(&profiles, &cache->history, commit, HISTORY_CONFIGURED, NULL);
    summary_encode(&bytes, profiles.items, profiles.count);
    summary_decode(out, bytes.data, bytes.length);
    record.length = bytes.length;
    if (!damaged)
        remember(open_shard(cache, commit), commit, (struct entry){record, bytes.data});
    buffer_free(&bytes);
    profile_list_free(&profiles);
    return damaged < 0 ? damaged : 0;
}

static int read_summary(struct commit_summary *out, struct summary_cache *cache, const char *commit)
{
    *out = (struct commit_summary){0};
    struct shard *shard = open_shard(cache, commit);
    if (!shard->store_stamp)
        return 0;
    struct entry entry = {0};
    struct record current = {.shard_stamp = shard->store_stamp ^ cache->settings_stamp};
    const bool is_known = find_entry(&entry, shard, commit);
    if (!is_known || entry.record.shard_stamp != current.shard_stamp) {
        current.commit_stamp = stamp_commit(cache, commit);
        if (!current.commit_stamp)
            return 0;
        if (!is_known || entry.record.commit_stamp != current.commit_stamp)
            return summarise(out, cache, commit, current);
        entry.record.shard_stamp = current.shard_stamp;
        remember(shard, commit, entry);
        find_entry(&entry, shard, commit);
    }
    if (!summary_decode(out, entry.summary, entry.record.length))
        return error_set("the cache in %s is damaged; delete that folder", cache->folder);
    return 0;
}

/* A tag that this clone lacks has no descendants here. The gate is the one to refuse that. */
static const struct anchor *find_anchor(struct summary_cache *cache, const char *revision)
{
    size_t count = cache->anchor_names.list.count;
    const size_t number = names_intern(&cache->anchor_names, revision);
    if (number < count)
        return &cache->anchors[number];
    struct anchor *anchor = ARRAY_PUSH(cache->anchors, count, cache->anchor_capacity);
    if (cache->history.repo &&
        descendants_list(&anchor->descendants, cache->history.repo, revision, NULL) == 0)
        read_summary(&anchor->summary, cache, anchor->descendants.list.items[0]);
    return anchor;
}

static double ratio_since(struct summary_cache *cache, const char *commit,
                          const struct profile_summary *profile, size_t place)
{
    const struct series_summary *new = &profile->series[place];
    const struct anchor *anchor = find_anchor(cache, new->traits.ruling.since);
    const struct profile_summary *before = summary_find_profile(&anchor->summary, profile->key);
    if (!before || !names_has(&anchor->descendants, commit) || summary_is_unlike(before, profile))
        return NAN;
    const struct series_summary *old = summary_find_series(before, new, place);
    return old ? summary_ratio(old, new) : NAN;
}

void summary_cache_mark(struct commit_summary *summary, struct summary_cache *cache,
                        const char *commit)
{
    for (size_t i = 0; i < summary->count; i++) {
        const struct profile_summary *profile = &summary->profiles[i];
        const struct rule_set *rules = history_rules(&cache->ruled, profile->job);
        for (size_t j = 0; rules && j < profile->series_count; j++) {
            struct series_summary *series = &profile->series[j];
            struct traits *traits = &series->traits;
            traits->ruling =
                rule_set_find(rules, &(struct series){(char *)series->name, (char *)series->metric,
                                                      (char *)series->unit});
            /* Counts are judged anew, and timings keep the verdict of their pairs. */
            if (traits_are_exact(traits) && !(traits->ruling.threshold > 0))
                traits->ruling.threshold = rules->threshold;
            traits->is_detail &= !traits->ruling.is_named;
            if (traits->ruling.since)
                series->since_ratio = ratio_since(cache, commit, profile, j);
        }
    }
}

int summary_cache_get(struct commit_summary *out, struct summary_cache *cache, const char *commit)
{
    const int result = read_summary(out, cache, commit);
    if (result == 0)
        summary_cache_mark(out, cache, commit);
    return result;
}

bool summary_cache_find_parent(struct object_id *parent, int64_t *commit_time,
                               struct summary_cache *cache, struct repo *repo,
                               const struct object_id *id)
{
    struct shard *shard = open_shard(cache, id->hex);
    struct entry entry = {0};
    const bool has_entry = find_entry(&entry, shard, id->hex);
    if (!has_entry || !entry.record.commit_time) {
        struct commit commit;
        if (commit_read(&commit, repo, id) < 0)
            return false;
        memcpy(entry.record.parent, commit.parent.hex, STORE_ID_LENGTH);
        entry.record.commit_time = commit.commit_time;
        commit_free(&commit);
        if (has_entry)
            remember(shard, id->hex, entry);
    }
    *parent = (struct object_id){""};
    memcpy(parent->hex, entry.record.parent, STORE_ID_LENGTH);
    *commit_time = entry.record.commit_time;
    return true;
}

void summary_cache_close(struct summary_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < SHARDS; i++)
        close_shard(cache, &cache->shards[i]);
    for (size_t i = 0; i < cache->anchor_names.list.count; i++) {
        names_free(&cache->anchors[i].descendants);
        summary_free(&cache->anchors[i].summary);
    }
    names_free(&cache->anchor_names);
    free(cache->anchors);
    free(cache->folder);
    free(cache);
}
