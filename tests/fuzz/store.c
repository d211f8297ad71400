/* Targets for what we write ourselves, and a disk or another clone may hand back changed. */
#include <stdlib.h>
#include <zstd.h>

#include "fuzz.h"
#include "history/cache.h"
#include "profile/encoding.h"
#include "run/queue.h"
#include "store/record.h"
#include "util/file.h"
#include "util/text.h"

#define COMMIT "0000000000000000000000000000000000000001"
#define CACHE_FILE "cache/00"

static void decode_blob(const char *bytes, size_t length)
{
    struct profile_list profiles = {0};
    struct profile other;
    profile_decode_header(&other, bytes, length);
    profile_free(&other);
    struct profile *profile = profile_list_add(&profiles);
    if (profile_decode(profile, bytes, length, NULL) == 0) {
        fuzz_store_profile(profile);
        fuzz_write_profiles(&profiles);
        fuzz_show_profile(profile);
        struct buffer derived = {0};
        REQUIRE(profile_encode(&derived, profile, profile) == 0);
        REQUIRE(profile_decode(&other, derived.data, derived.length, profile) == 0);
        profile_free(&other);
        buffer_free(&derived);
    }
    profile_list_free(&profiles);
}

/* What follows the first line is tried as it is, and as columns that are yet to be packed. */
void fuzz_blob(const struct fuzz_input *input)
{
    decode_blob(input->bytes, input->length);
    const char *line_end = memchr(input->bytes, '\n', input->length);
    if (!line_end)
        return;
    struct buffer blob = {0};
    buffer_add(&blob, input->bytes, (size_t)(line_end + 1 - input->bytes));
    const size_t rest = input->length - blob.length;
    const size_t room = ZSTD_compressBound(rest);
    const size_t packed = ZSTD_compress(buffer_reserve(&blob, room), room, line_end + 1, rest, 1);
    REQUIRE(!ZSTD_isError(packed));
    decode_blob(blob.data, blob.length + packed);
    buffer_free(&blob);
}

void fuzz_record(const struct fuzz_input *input)
{
    struct record record = {0};
    if (record_decode(&record, input->bytes, input->length) == 0)
        REQUIRE(record.tree && record.time_us >= 0);
    record_free(&record);
}

static void read_summary(const char *bytes, size_t length)
{
    struct commit_summary summary;
    const bool is_sound = summary_decode(&summary, bytes, length);
    for (size_t i = 0; is_sound && i < summary.count; i++) {
        const struct profile_summary *profile = &summary.profiles[i];
        REQUIRE(summary_find_profile(&summary, profile->key) && outcome_name(profile->outcome));
        for (size_t j = 0; j < profile->series_count; j++) {
            REQUIRE(summary_find_series(profile, &profile->series[j], 0));
            summary_ratio(&profile->series[0], &profile->series[j]);
        }
    }
    summary_free(&summary);
}

static struct store *make_store(void)
{
    struct store *store = NULL;
    struct profile profile = {.header = {.commit = xstrdup(COMMIT),
                                         .job = xstrdup("sort"),
                                         .collector = xstrdup("time")}};
    char *path = fuzz_path("store");
    series_add_sized(profile_series(&profile, "sort", "wall", "ns"), 10, 42);
    REQUIRE(store_open(&store, path, "") == 0 && store_begin(store) == 0);
    REQUIRE(store_end(store, store_put(store, &profile, NULL)) == 0);
    profile_free(&profile);
    free(path);
    return store;
}

static void expect_right_summary(const struct history *history)
{
    char *folder = fuzz_path("cache");
    struct summary_cache *cache = summary_cache_open(history, folder);
    struct commit_summary summary;
    REQUIRE(summary_cache_get(&summary, cache, COMMIT) == 0);
    REQUIRE(summary.count == 1 && summary.profiles->series_count == 1);
    REQUIRE(text_equal(summary.profiles->job, "sort"));
    REQUIRE(summary.profiles->series->points->median == 42);
    summary_free(&summary);
    summary_cache_close(cache);
    free(folder);
}

/* The file gets the mask's length, and is laid under it by XOR. No damage may change the answer. */
static void damage_cache(const char *mask, size_t length)
{
    static struct history history;
    static struct buffer sound;
    if (!history.store) {
        char *path = fuzz_path(CACHE_FILE);
        history.store = make_store();
        expect_right_summary(&history);
        REQUIRE(file_read(&sound, path, SIZE_MAX / 2) == 0);
        free(path);
    }
    struct buffer damaged = {0};
    for (size_t i = 0; i < length; i++)
        buffer_add_char(&damaged, (char)(mask[i] ^ (i < sound.length ? sound.data[i] : 0)));
    free(fuzz_write(CACHE_FILE, buffer_text(&damaged), length));
    expect_right_summary(&history);
    buffer_free(&damaged);
}

/* After an F comes damage to a file of the cache. Anything else is an entry that passed its check.
 */
void fuzz_log_cache(const struct fuzz_input *input)
{
    if (input->length && *input->bytes == 'F')
        damage_cache(input->bytes + 1, input->length - 1);
    else
        read_summary(input->bytes, input->length);
}

void fuzz_queue(const struct fuzz_input *input)
{
    struct queue queue;
    struct strlist notices = {0};
    char *state = fuzz_path("state");
    free(fuzz_write("state/queue/00000000000000000001-" COMMIT, input->bytes, input->length));
    free(fuzz_write("state/notices-hook", input->bytes, input->length));
    queue_read(&queue, state);
    REQUIRE(queue.count == 1 && text_equal(queue.entries->commit.hex, COMMIT));
    const size_t id_length = strlen(queue.entries->replaced.hex);
    REQUIRE(id_length == 0 || id_length == OBJECT_ID_LENGTH);
    queue_take_notices(&notices, state, NOTICE_FOR_HOOK);
    strlist_free(&notices);
    queue_free(&queue);
    free(state);
}
