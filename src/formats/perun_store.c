/*
 * Perun's `objects` folder is laid out like git's. A file named after a commit is an index of that
 * commit's profiles. Each of those is "profile TYPE LENGTH", a NUL and JSON, all under zlib.
 */
#include <endian.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "formats/default_header.h"
#include "formats/json_file.h"
#include "formats/perun.h"
#include "util/bytes.h"
#include "util/file.h"
#include "util/text.h"

#define INDEX_MARK "pidx"

enum { ID_BYTES = 20, FOLDER_DIGITS = 2, INDEX_VERSION_MAX = 2, INFLATE_STEP = 64 << 10 };

struct store {
    struct profile_list *out;
    const struct format_options *options;
    char *objects;
};

struct entry {
    uint32_t seconds;
    const unsigned char *id;
};

static uint32_t take_number(struct byte_reader *cursor)
{
    const unsigned char *bytes = bytes_read(cursor, sizeof(uint32_t));
    uint32_t number = 0;
    if (bytes)
        memcpy(&number, bytes, sizeof(number));
    return le32toh(number);
}

/* After the profile's first file name come `texts` copies of fields of its header. */
static struct entry take_entry(struct byte_reader *cursor, size_t texts)
{
    struct entry entry = {.seconds = take_number(cursor)};
    entry.id = bytes_read(cursor, ID_BYTES);
    bytes_read(cursor, strnlen((const char *)cursor->at, cursor->left) + 1);
    for (size_t i = 0; i < texts; i++)
        bytes_read(cursor, take_number(cursor));
    return entry;
}

/* Perun has changed those fields within one version, so their number is the one that fits. */
static bool count_texts(size_t *out, struct byte_reader entries, uint32_t count)
{
    enum { TEXTS_MAX = 8 };
    for (*out = 0; *out <= TEXTS_MAX; ++*out) {
        struct byte_reader cursor = entries;
        for (uint32_t i = 0; i < count && !cursor.failed; i++)
            take_entry(&cursor, *out);
        if (!cursor.failed && !cursor.left)
            return true;
    }
    return false;
}

static int unpack(struct buffer *out, const struct buffer *packed, const char *path)
{
    z_stream stream = {.next_in = (const Bytef *)packed->data, .avail_in = (uInt)packed->length};
    int status = inflateInit(&stream);
    while (status == Z_OK && out->length <= JSON_FILE_BYTES_MAX) {
        stream.next_out = (Bytef *)buffer_reserve(out, INFLATE_STEP);
        stream.avail_out = INFLATE_STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_resize(out, stream.total_out);
    }
    inflateEnd(&stream);
    if (out->length > JSON_FILE_BYTES_MAX)
        return error_set("%s unpacks to more than the limit of %d MiB; take it out with 'perun rm'",
                         path, JSON_FILE_BYTES_MAX >> 20);
    if (status != Z_STREAM_END || !text_after(buffer_text(out), "profile ") ||
        strlen(out->data) == out->length)
        return error_set("%s is damaged: it does not unpack to a profile", path);
    return 0;
}

static int add_profile(const struct store *store, const char *path, const char *json)
{
    struct input input;
    input_open_text(&input, path, json);
    struct profile *profile = format_add_profile(store->out, &input, store->options);
    const int result = perun_format.read(profile, &input);
    if (result < 0)
        profile_free(&store->out->items[--store->out->count]);
    input_close(&input);
    return result;
}

static int read_entry(const struct store *store, struct entry entry, const char *commit)
{
    struct buffer path = {0};
    struct buffer packed = {0};
    struct buffer text = {0};
    buffer_printf(&path, "%s/%02x/", store->objects, entry.id[0]);
    for (size_t i = 1; i < ID_BYTES; i++)
        buffer_printf(&path, "%02x", entry.id[i]);
    int result = ERROR_FAILED;
    if (file_read_or_advise(&packed, path.data, JSON_FILE_BYTES_MAX,
                            "take it out with 'perun rm'") < 0 ||
        unpack(&text, &packed, path.data) < 0 ||
        add_profile(store, path.data, strchr(buffer_text(&text), '\0') + 1) < 0)
        goto done;
    struct profile_header *header = &store->out->items[store->out->count - 1].header;
    replace_string(&header->commit, commit);
    header->time_ns = entry.seconds * INT64_C(1000000000);
    result = 0;
done:
    buffer_free(&path);
    buffer_free(&packed);
    buffer_free(&text);
    return result;
}

/* Perun keeps reruns and postprocessed copies side by side. As in our store, the newest counts. */
static void keep_newest(struct profile_list *list, size_t first)
{
    struct names subjects = {0};
    for (size_t i = first; i < list->count; i++) {
        struct profile profile = list->items[i];
        char *subject = xformat("%s\n%s", profile.header.collector, profile.header.job);
        const size_t known = subjects.list.count;
        const size_t number = names_intern(&subjects, subject);
        struct profile *kept = &list->items[first + number];
        if (number == known) {
            *kept = profile;
        } else if (profile.header.time_ns >= kept->header.time_ns) {
            profile_free(kept);
            *kept = profile;
        } else {
            profile_free(&profile);
        }
        free(subject);
    }
    list->count = first + subjects.list.count;
    names_free(&subjects);
}

static int read_index(const struct store *store, const struct buffer *index, const char *path,
                      const char *commit)
{
    struct byte_reader cursor = bytes_reader(index->data, index->length);
    bytes_read(&cursor, strlen(INDEX_MARK));
    const uint32_t version = take_number(&cursor);
    const uint32_t count = take_number(&cursor);
    const size_t first = store->out->count;
    size_t texts = 0;
    if (version > INDEX_VERSION_MAX)
        return error_set("%s is an index of version %u, and perf knows up to %d", path, version,
                         INDEX_VERSION_MAX);
    if (!count_texts(&texts, cursor, count))
        return error_set("%s is damaged: it does not hold the entries that it counts", path);
    for (uint32_t i = 0; i < count; i++) {
        const struct entry entry = take_entry(&cursor, texts);
        if (entry.id && read_entry(store, entry, commit) < 0)
            warn_user("skipped a profile of commit %.7s: %s", commit, error_message());
    }
    keep_newest(store->out, first);
    return 0;
}

static void read_if_index(const struct store *store, const char *folder, const char *name)
{
    char *commit = xformat("%s%s", folder, name);
    char *path = xformat("%s/%s/%s", store->objects, folder, name);
    struct buffer bytes = {0};
    if (perun_is_commit_id(commit) && (file_read(&bytes, path, JSON_FILE_BYTES_MAX) < 0 ||
                                       (text_after(buffer_text(&bytes), INDEX_MARK) &&
                                        read_index(store, &bytes, path, commit) < 0)))
        warn_user("skipped a file: %s", error_message());
    buffer_free(&bytes);
    free(path);
    free(commit);
}

static int read_folder(const struct store *store, const char *folder)
{
    char *path = path_join(store->objects, folder);
    struct strlist names = {0};
    const int result = file_is_folder(path) ? folder_list(&names, path) : 0;
    for (size_t i = 0; i < names.count; i++)
        read_if_index(store, folder, names.items[i]);
    strlist_free(&names);
    free(path);
    return result;
}

bool perun_store_is_at(const char *path)
{
    return folder_has(path, "objects") &&
           (folder_has(path, "local.yml") || folder_has(path, "jobs"));
}

int perun_store_read(struct profile_list *out, const char *path,
                     const struct format_options *options)
{
    const struct store store = {out, options, path_join(path, "objects")};
    const size_t known = out->count;
    struct strlist folders = {0};
    int result = folder_list(&folders, store.objects);
    for (size_t i = 0; i < folders.count && !result; i++)
        if (strlen(folders.items[i]) == FOLDER_DIGITS)
            result = read_folder(&store, folders.items[i]);
    if (!result && out->count == known)
        result = error_set("%s has no registered profile that perf can read; pending ones are "
                           "the files in its folder jobs",
                           path);
    strlist_free(&folders);
    free(store.objects);
    return result;
}
