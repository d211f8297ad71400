#include "site/digest.h"

#include "profile/encoding.h"
#include "util/text.h"

int digest_write(struct buffer *out, const char *job_glob, const struct profile_list *profiles)
{
    struct buffer blob = {0};
    int result = 0;
    bytes_add_string(out, job_glob);
    for (size_t i = 0; i < profiles->count && !result; i++) {
        buffer_resize(&blob, 0);
        result = profile_encode(&blob, &profiles->items[i], NULL);
        bytes_add_string(out, profiles->items[i].header.id);
        bytes_add_varint(out, blob.length);
        buffer_add(out, blob.data, blob.length);
    }
    buffer_free(&blob);
    return result;
}

bool digest_read(struct profile_list *out, const char *job_glob, struct byte_reader digest)
{
    bool is_sound = text_equal(bytes_read_string(&digest), job_glob);
    while (is_sound && digest.left) {
        struct profile *profile = profile_list_add(out);
        const char *id = bytes_read_string(&digest);
        const size_t length = bytes_read_count(&digest);
        is_sound = !digest.failed &&
                   profile_decode(profile, bytes_read(&digest, length), length, NULL) == 0;
        replace_string(&profile->header.id, id);
    }
    return is_sound;
}
