#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#define MEMORY_FOLDER "/dev/shm"

#define TARGET(name, function) {name, function},
#define FORMAT_TARGET(name) {name, fuzz_format},
const struct fuzz_target fuzz_targets[] = {
#include "targets.def"
    {NULL},
};

static char *scratch;

void fuzz_fail(const char *condition, const char *file, int line)
{
    /* Not to stderr, which is closed to keep the parsers' warnings out of the log. */
    printf("%s:%d: %s does not hold; the latest error was: %s\n", file, line, condition,
           error_message());
    fflush(stdout);
    abort();
}

bool fuzz_same_bytes(const struct buffer *a, const struct buffer *b)
{
    return a->length == b->length && memcmp(buffer_text(a), buffer_text(b), a->length) == 0;
}

char *fuzz_text(const struct fuzz_input *input)
{
    return xstrndup(input->bytes, strnlen(input->bytes, input->length));
}

static void remove_scratch(void)
{
    folder_remove(scratch);
}

char *fuzz_path(const char *name)
{
    if (!scratch) {
        if (access(MEMORY_FOLDER, W_OK) == 0)
            setenv("TMPDIR", MEMORY_FOLDER, 0);
        REQUIRE(folder_make_temporary(&scratch) == 0);
        atexit(remove_scratch);
    }
    return path_join(scratch, name);
}

char *fuzz_write(const char *name, const void *bytes, size_t length)
{
    char *path = fuzz_path(name);
    if (file_write(path, bytes, length) < 0) {
        char *parent = path_parent(path);
        REQUIRE(folder_make(parent) == 0 && file_write(path, bytes, length) == 0);
        free(parent);
    }
    return path;
}
