/* Targets for the files that we import. */
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "formats/format.h"
#include "fuzz.h"

#define ZEROS_38 "00000000000000000000000000000000000000"
#define ZERO_DIGITS_38 "30303030303030303030303030303030303030"

static void read_file(struct profile_list *out, const struct fuzz_input *input, const char *format)
{
    char *path = fuzz_write("input", input->bytes, input->length);
    format_read_file(out, path, &(struct format_options){.format = (char *)format});
    free(path);
}

void fuzz_format(const struct fuzz_input *input)
{
    struct profile_list profiles = {0};
    REQUIRE(format_require(input->target));
    read_file(&profiles, input, input->target);
    fuzz_export_profiles(&profiles);
    profile_list_free(&profiles);
}

/* As `perf show FILE`: the format is found by content. */
void fuzz_show(const struct fuzz_input *input)
{
    struct profile_list profiles = {0};
    read_file(&profiles, input, NULL);
    for (size_t i = 0; i < profiles.count; i++)
        fuzz_show_profile(&profiles.items[i]);
    profile_list_free(&profiles);
}

/* Mutations would hardly ever get past zlib's checksum, so plain text is packed for them. */
static void write_object(const char *bytes, size_t length)
{
    struct buffer packed = {0};
    if (length && *bytes == 'p') {
        uLongf room = compressBound(length);
        REQUIRE(compress2((Bytef *)buffer_reserve(&packed, room), &room, (const Bytef *)bytes,
                          length, Z_NO_COMPRESSION) == Z_OK);
        buffer_resize(&packed, room);
    } else {
        buffer_add(&packed, bytes, length);
    }
    free(fuzz_write("perun/objects/30/" ZERO_DIGITS_38, buffer_text(&packed), packed.length));
    buffer_free(&packed);
}

/* The input is a commit's index, a form feed, and the object whose id is twenty times '0'. */
void fuzz_perun_store(const struct fuzz_input *input)
{
    const char *mark = memchr(input->bytes, '\f', input->length);
    if (!mark)
        return;
    const size_t index_length = (size_t)(mark - input->bytes);
    struct profile_list profiles = {0};
    char *folder = fuzz_path("perun");
    free(fuzz_write("perun/local.yml", "", 0));
    free(fuzz_write("perun/objects/00/" ZEROS_38, input->bytes, index_length));
    write_object(mark + 1, input->length - index_length - 1);
    format_read_file(&profiles, folder, &(struct format_options){0});
    for (size_t i = 0; i < profiles.count; i++)
        fuzz_store_profile(&profiles.items[i]);
    profile_list_free(&profiles);
    free(folder);
}
