#include "history/cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"

/* Change it with the meaning of a summary. The files never leave the machine, so they are native.
 */
#define CACHE_VERSION "summaries 5, perf " PERF_VERSION

enum { SHARDS = 256, UNSAVED_BYTES_MAX = 1 << 20, RECENT_SUMMARIES = 128, RECENT_BUCKETS = 4096 };

/* A file is a count, that many records sorted by commit, and the encoded summaries. */
struct record {
    char commit[STORE_ID_LENGTH];
    uint64_t shard_stamp;  /* while the store's is the same, the record needs no other check */
    uint64_t commit_stamp; /* of the commit's entries */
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
    char *map;
    size_t map_length;
    const struct record *records;
    size_t record_count;

    struct names renewed_commits;
    struct entry *renewed; /* one for each of those; they own their summaries */
    size_t renewed_capacity;
    size_t unsaved_bytes;
};

/* A log asks for each summary thrice: in a window, as the previous one, and for itself. */
struct recent {
    char commit[STORE_ID_LENGTH];
    struct commit_summary summary;
};

struct summary_cache {
    const struct history *history;
    char *folder;
    uint64_t settings_stamp;
    uint64_t store_stamps[SHARDS];
    bool has_store_stamp[SHARDS];
    struct shard shards[SHARDS];
    struct recent recent[RECENT_SUMMARIES]; /* a ring */
    size_t recent_count;
    uint16_t recent_places[RECENT_BUCKETS]; /* in the ring; of the last to fall into each bucket */
};

struct summary_cache *summary_cache_open(const struct history *history, const char *folder)
{
    struct summary_cache *cache = xcalloc(1, sizeof(*cache));
    cache->history = history;
    cache->folder = xstrdup(folder);
    cache->settings_stamp = hash_text(HASH_START, CACHE_VERSION);
    for (size_t i = 0; i < history->job_names.count; i++) {
        struct strlist steps = {0};
        strlist_add(&steps, history->job_names.items[i]);
        pipeline_describe(&steps, &history->pipelines[i]);
        for (size_t j = 0; j < steps.count; j++)
            cache->settings_stamp = hash_text(cache->settings_stamp, steps.items[j]);
        strlist_free(&steps);
    }
    if (history->hides_private) {
        cache->settings_stamp = hash_text(cache->settings_stamp, "public");
        for (size_t i = 0; i < history->configured.list.count; i++)
            cache->settings_stamp =
                hash_text(cache->settings_stamp, history->configured.list.items[i]);
    }
    return cache;
}

static char *path_of(const struct summary_cache *cache, const struct shard *shard)
{
    return xformat("%s/%02x", cache->folder,
                   (unsigned)(shard - cache->shards));
}

static void map_shard(const struct summary_cache *cache, struct shard *shard)
{
    shard->is_open = true;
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
        size_t number = 0;
        memcpy(commit, shard->records[i].commit, STORE_ID_LENGTH);
        if (!names_find(&number, &shard->renewed_commits, commit))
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
static int stamp_commit(uint64_t *stamp, const struct summary_cache *cache, const char *commit)
{
    struct store_entries entries = {0};
    const int result = store_list(&entries, cache->history->store, commit);
    *stamp = entries.count ? cache->settings_stamp : 0;
    for (size_t i = 0; i < entries.count; i++)
        *stamp = hash_text(*stamp, entries.items[i].id) | 1;
    free(entries.items);
    return result;
}

/* Returns as history_load does. */
static int summarise(struct buffer *out, const struct history *history, const char *commit)
{
    struct profile_list profiles = {0};
    const int result = history_load(&profiles, history, commit, HISTORY_CONFIGURED, NULL);
    summary_encode(out, profiles.items, profiles.count);
    profile_list_free(&profiles);
    return result;
}

static size_t shard_number(const char *commit)
{
    return strtoul((const char[]){commit[0], commit[1], '\0'}, NULL, 16) % SHARDS;
}

static uint64_t stamp_shard(struct summary_cache *cache, const char *commit)
{
    const size_t number = shard_number(commit);
    if (!cache->has_store_stamp[number])
        cache->store_stamps[number] = store_shard_stamp(cache->history->store, commit);
    cache->has_store_stamp[number] = true;
    return cache->store_stamps[number];
}

static struct shard *open_shard(struct summary_cache *cache, const char *commit)
{
    struct shard *shard = &cache->shards[shard_number(commit)];
    if (shard->unsaved_bytes > UNSAVED_BYTES_MAX + shard->map_length)
        close_shard(cache, shard);
    if (!shard->is_open)
        map_shard(cache, shard);
    return shard;
}

int summary_cache_find(struct byte_reader *out, struct summary_cache *cache, const char *commit)
{
    *out = (struct byte_reader){0};
    const uint64_t store_stamp = stamp_shard(cache, commit);
    if (!store_stamp)
        return CACHE_UNMEASURED;
    struct shard *shard = open_shard(cache, commit);
    struct entry entry = {0};
    const uint64_t shard_stamp = store_stamp ^ cache->settings_stamp;
    const bool is_known = find_entry(&entry, shard, commit);
    if (!is_known || entry.record.shard_stamp != shard_stamp) {
        uint64_t commit_stamp = 0;
        const int result = stamp_commit(&commit_stamp, cache, commit);
        if (result < 0)
            return result;
        if (!commit_stamp)
            return CACHE_UNMEASURED;
        if (!is_known || entry.record.commit_stamp != commit_stamp)
            return CACHE_MISS;
        entry.record.shard_stamp = shard_stamp;
        remember(shard, commit, entry);
        find_entry(&entry, shard, commit);
    }
    *out = bytes_reader(entry.summary, entry.record.length);
    return CACHE_HIT;
}

void summary_cache_put(struct summary_cache *cache, const char *commit, const void *bytes,
                       size_t length)
{
    struct record record = {.shard_stamp = stamp_shard(cache, commit) ^ cache->settings_stamp,
                            .length = length};
    if (stamp_commit(&record.commit_stamp, cache, commit) == 0)
        remember(open_shard(cache, commit), commit, (struct entry){record, bytes});
}

static uint16_t *recent_place(struct summary_cache *cache, const char *commit)
{
    return &cache->recent_places[hash_words(HASH_START, commit, sizeof(uint64_t)) % RECENT_BUCKETS];
}

static void keep_recent(struct summary_cache *cache, const char *commit,
                        struct commit_summary *summary)
{
    uint16_t *place = recent_place(cache, commit);
    *place = (uint16_t)(cache->recent_count++ % RECENT_SUMMARIES);
    struct recent *oldest = &cache->recent[*place];
    summary_free(&oldest->summary);
    oldest->summary = summary_share(summary);
    memcpy(oldest->commit, commit, STORE_ID_LENGTH);
}

int summary_cache_get(struct commit_summary *out, struct summary_cache *cache, const char *commit)
{
    struct recent *recent = &cache->recent[*recent_place(cache, commit)];
    if (compare_commits(recent->commit, commit) == 0) {
        *out = summary_share(&recent->summary);
        return 0;
    }
    *out = (struct commit_summary){0};
    struct byte_reader known;
    int result = summary_cache_find(&known, cache, commit);
    if (result == CACHE_UNMEASURED)
        keep_recent(cache, commit, out);
    if (result < 0 || result == CACHE_UNMEASURED)
        return result;
    struct buffer fresh = {0};
    if (result == CACHE_MISS) {
        result = summarise(&fresh, cache->history, commit);
        known = bytes_reader(fresh.data, fresh.length);
        if (result == 0) /* with a damaged profile, the warning should come again */
            summary_cache_put(cache, commit, fresh.data, fresh.length);
    }
    if (result >= 0)
        result = summary_decode(out, known.at, known.left)
                     ? 0
                     : error_set("the cache in %s is damaged; delete that folder", cache->folder);
    if (!result)
        keep_recent(cache, commit, out);
    buffer_free(&fresh);
    return result;
}

void summary_cache_close(struct summary_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < SHARDS; i++)
        close_shard(cache, &cache->shards[i]);
    for (size_t i = 0; i < RECENT_SUMMARIES; i++)
        summary_free(&cache->recent[i].summary);
    free(cache->folder);
    free(cache);
}
