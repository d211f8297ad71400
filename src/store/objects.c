#include "store/objects.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <git2/sys/mempack.h>
#include <git2/sys/odb_backend.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zlib.h>

#include "util/folder.h"
#include "util/text.h"

enum { HEAD_BYTES = 32, DEFLATE_RATIO_MAX = 1032 };
enum { PRIORITY_WRITER = 1, PRIORITY_PACKS, PRIORITY_READER };

struct loose_reader {
    git_odb_backend backend;
    char *folder;
};

struct object {
    git_object_t type;
    char *bytes;
    size_t length;
};

/* The file inflates to "TYPE LENGTH", a zero byte, and the content. */
static bool inflate_object(struct object *out, const struct buffer *file)
{
    char head[HEAD_BYTES + 1] = "";
    uLongf length = HEAD_BYTES;
    uncompress((Bytef *)head, &length, (const Bytef *)file->data, file->length);
    const size_t head_length = strlen(head) + 1;
    char *blank = strchr(head, ' ');
    if (!blank)
        return false;
    *blank = '\0';
    out->type = git_object_string2type(head);
    out->length = strtoull(blank + 1, NULL, 10);
    if (!git_object_typeisloose(out->type) || out->length / DEFLATE_RATIO_MAX > file->length)
        return false;
    length = head_length + out->length;
    out->bytes = git_odb_backend_data_alloc(NULL, length);
    if (!out->bytes ||
        uncompress((Bytef *)out->bytes, &length, (const Bytef *)file->data, file->length) != Z_OK ||
        length != head_length + out->length) {
        git_odb_backend_data_free(NULL, out->bytes);
        return false;
    }
    memmove(out->bytes, out->bytes + head_length, out->length);
    out->bytes[out->length] = '\0';
    return true;
}

static bool read_file(struct object *out, const char *path)
{
    struct buffer file = {0};
    *out = (struct object){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const bool is_read =
        fd >= 0 && file_read_fd(&file, fd, path, INT_MAX) == 0 && inflate_object(out, &file);
    file_close(&fd);
    buffer_free(&file);
    return is_read;
}

/* Frees the object. */
static bool has_id(struct object *object, const git_oid *id)
{
    git_oid actual;
    const bool is_same = git_odb_hash(&actual, object->bytes, object->length, object->type) == 0 &&
                         git_oid_equal(&actual, id);
    git_odb_backend_data_free(NULL, object->bytes);
    return is_same;
}

bool objects_can_read(git_odb *objects, const git_oid *id)
{
    git_odb_object *object = NULL;
    const bool is_read = git_odb_read(&object, objects, id) == 0;
    git_odb_object_free(object);
    return is_read;
}

bool objects_file_is_sound(const char *path, const git_oid *id)
{
    struct object object;
    return read_file(&object, path) && has_id(&object, id);
}

/* A damaged file counts as missing, so that the packs are asked. */
static int read_loose(void **bytes, size_t *length, git_object_t *type, git_odb_backend *backend,
                      const git_oid *id)
{
    char path[PATH_MAX];
    struct object object;
    char hex[GIT_OID_HEXSZ + 1];
    git_oid_tostr(hex, sizeof(hex), id);
    snprintf(path, sizeof(path), "%s/%.2s/%s", ((struct loose_reader *)backend)->folder, hex,
             hex + 2);
    if (!read_file(&object, path))
        return GIT_ENOTFOUND;
    *bytes = object.bytes;
    *length = object.length;
    *type = object.type;
    return 0;
}

/* libgit2 writes an object unless some backend can "freshen" it. */
static int find_sound_copy(git_odb_backend *backend, const git_oid *id)
{
    struct object object = {0};
    void *bytes = NULL;
    if (!backend->read || backend->read(&bytes, &object.length, &object.type, backend, id) < 0)
        return GIT_ENOTFOUND;
    object.bytes = bytes;
    return has_id(&object, id) ? 0 : GIT_ENOTFOUND;
}

/* The writer backend lists the loose objects, so the reader must not list them again. */
static int list_nothing(git_odb_backend *backend, git_odb_foreach_cb visit, void *data)
{
    (void)backend, (void)visit, (void)data;
    return 0;
}

static void free_reader(git_odb_backend *backend)
{
    free(((struct loose_reader *)backend)->folder);
    free(backend);
}

static int add_backend(git_odb *objects, git_odb_backend *backend, int priority)
{
    backend->freshen = find_sound_copy;
    const int result = git_odb_add_backend(objects, backend, priority);
    if (result < 0)
        backend->free(backend);
    return result;
}

static int add_reader(git_odb *objects, const char *folder)
{
    struct loose_reader *reader = xcalloc(1, sizeof(*reader));
    reader->backend = (git_odb_backend){.version = GIT_ODB_BACKEND_VERSION,
                                        .read = read_loose,
                                        .foreach = list_nothing,
                                        .free = free_reader};
    reader->folder = xstrdup(folder);
    return add_backend(objects, &reader->backend, PRIORITY_READER);
}

/* libgit2's own backend writes and lists loose objects, and ours takes over reading them. */
static int add_writer(git_odb *objects, const char *folder)
{
    git_odb_backend *writer = NULL;
    const int result = git_odb_backend_loose(&writer, folder, -1, true, 0, 0);
    if (result < 0)
        return result;
    writer->read = NULL;
    writer->read_prefix = NULL;
    writer->read_header = NULL;
    writer->readstream = NULL;
    return add_backend(objects, writer, PRIORITY_WRITER);
}

/* Version 2 has a head, 256 running counts, the ids, their checksums, and their offsets. */
static bool has_offsets_below(const uint32_t *words, size_t word_count, uint32_t limit)
{
    enum { HEAD_WORDS = 2 + 256, WORDS_BEFORE_OFFSET = 6 };
    if (word_count < HEAD_WORDS)
        return false;
    if (memcmp(words, "\377tOc", sizeof(*words)) != 0)
        return true;
    const size_t count = ntohl(words[HEAD_WORDS - 1]);
    if (count > (word_count - HEAD_WORDS) / (WORDS_BEFORE_OFFSET + 1))
        return false;
    const uint32_t *offsets = words + HEAD_WORDS + count * WORDS_BEFORE_OFFSET;
    for (size_t i = 0; i < count; i++)
        if (ntohl(offsets[i]) >= limit)
            return false;
    return true;
}

bool objects_index_is_safe(const char *path)
{
    struct stat index;
    struct stat pack;
    char *pack_path = xformat("%.*spack", (int)(strlen(path) - strlen("idx")), path);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_safe = true; /* libgit2 passes over what is missing; huge packs have other offsets */
    if (fd >= 0 && fstat(fd, &index) == 0 && stat(pack_path, &pack) == 0 &&
        pack.st_size <= INT32_MAX) {
        const size_t length = (size_t)index.st_size;
        void *map = mmap(NULL, length, PROT_READ, MAP_PRIVATE, fd, 0);
        is_safe = map != MAP_FAILED && pack.st_size > GIT_OID_RAWSZ &&
                  has_offsets_below(map, length / sizeof(uint32_t),
                                    (uint32_t)pack.st_size - GIT_OID_RAWSZ);
        if (map != MAP_FAILED)
            munmap(map, length);
    }
    file_close(&fd);
    free(pack_path);
    return is_safe;
}

/* Only the backend of all packs notices new ones, but it cannot leave one out. */
static int add_packs(git_odb *objects, const char *folder)
{
    struct strlist paths = {0};
    struct strlist safe = {0};
    git_odb_backend *packs = NULL;
    size_t index_count = 0;
    int result = 0;
    folder_list_paths(&paths, folder, "pack");
    for (size_t i = 0; i < paths.count; i++) {
        const bool is_index = text_ends_with(paths.items[i], ".idx");
        index_count += is_index;
        if (is_index && objects_index_is_safe(paths.items[i]))
            strlist_add(&safe, paths.items[i]);
    }
    if (safe.count == index_count) {
        result = git_odb_backend_pack(&packs, folder);
        if (result == 0)
            result = add_backend(objects, packs, PRIORITY_PACKS);
    } else {
        for (size_t i = 0; i < safe.count && !result; i++)
            if (git_odb_backend_one_pack(&packs, safe.items[i]) == 0)
                result = add_backend(objects, packs, PRIORITY_PACKS);
    }
    strlist_free(&safe);
    strlist_free(&paths);
    return result;
}

int objects_open(git_odb **out, const char *folder)
{
    if (git_odb_new(out) < 0 || add_packs(*out, folder) < 0 || add_reader(*out, folder) < 0)
        return GIT_ERROR;
    return add_writer(*out, folder);
}

enum { FILES_MIN = 32, PRIORITY_FIRST = 100 };

/* libgit2 cannot take a backend out again, so one that has stopped passes everything on. */
struct batch {
    git_odb_backend backend;
    git_odb_backend *memory;
    git_oid *ids;
    size_t count, capacity;
    bool has_stopped;
};

static int read_gathered(void **bytes, size_t *length, git_object_t *type, git_odb_backend *backend,
                         const git_oid *id)
{
    git_odb_backend *memory = ((struct batch *)backend)->memory;
    return memory->read(bytes, length, type, memory, id);
}

static int is_gathered(git_odb_backend *backend, const git_oid *id)
{
    git_odb_backend *memory = ((struct batch *)backend)->memory;
    return memory->exists(memory, id);
}

static int gather(git_odb_backend *backend, const git_oid *id, const void *bytes, size_t length,
                  git_object_t type)
{
    struct batch *batch = (struct batch *)backend;
    if (batch->has_stopped)
        return GIT_ERROR;
    *ARRAY_PUSH(batch->ids, batch->count, batch->capacity) = *id;
    return batch->memory->write(batch->memory, id, bytes, length, type);
}

static void free_batch(git_odb_backend *backend)
{
    struct batch *batch = (struct batch *)backend;
    if (batch->memory)
        batch->memory->free(batch->memory);
    free(batch->ids);
    free(batch);
}

void batch_expect(struct store *store, size_t files)
{
    if (store->batch || files < FILES_MIN)
        return;
    struct batch *batch = xcalloc(1, sizeof(*batch));
    batch->backend = (git_odb_backend){.version = GIT_ODB_BACKEND_VERSION,
                                       .read = read_gathered,
                                       .exists = is_gathered,
                                       .write = gather,
                                       .free = free_batch};
    if (git_mempack_new(&batch->memory) < 0 ||
        git_odb_add_backend(store->objects, &batch->backend, PRIORITY_FIRST) < 0)
        free_batch(&batch->backend); /* the write is only slower */
    else
        store->batch = batch;
}

int batch_write(struct store *store)
{
    const struct batch *batch = store->batch;
    git_packbuilder *pack = NULL;
    int result = 0;
    if (batch && batch->count) {
        result = git_packbuilder_new(&pack, store->repository);
        for (size_t i = 0; i < batch->count && !result; i++)
            result = git_packbuilder_insert(pack, &batch->ids[i], NULL);
        if (result < 0 || git_packbuilder_write(pack, NULL, 0, NULL, NULL) < 0 ||
            git_odb_refresh(store->objects) < 0)
            result = GIT_ERROR;
    }
    git_packbuilder_free(pack);
    batch_drop(store);
    return result;
}

void batch_drop(struct store *store)
{
    if (!store->batch)
        return;
    git_mempack_reset(store->batch->memory);
    store->batch->has_stopped = true;
    store->batch = NULL;
}
