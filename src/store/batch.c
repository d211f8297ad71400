#include "store/batch.h"

#include <git2/sys/mempack.h>
#include <git2/sys/odb_backend.h>
#include <stdlib.h>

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
