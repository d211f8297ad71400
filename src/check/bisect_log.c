#include "check/bisect_log.h"

#include <stdlib.h>

#include "util/bytes.h"
#include "util/folder.h"

#define LOG_FILE "bisect"

static bool decode(struct bisect_log *log, struct byte_reader *reader)
{
    if (bytes_read_u64(reader) != log->question)
        return false;
    log->job_key = bytes_read_u64(reader);
    log->name = xstrdup(bytes_read_string(reader));
    log->metric = xstrdup(bytes_read_string(reader));
    log->ratio = bytes_read_double(reader);
    log->step_threshold = bytes_read_double(reader);
    log->difference = bytes_read_double(reader);
    for (const char *step; *(step = bytes_read_string(reader));)
        strlist_add(&log->steps, step);
    if (!object_id_parse(&log->from, bytes_read_string(reader)))
        return false;
    while (reader->left) {
        struct tested_commit *tested = ARRAY_PUSH(log->tested, log->count, log->capacity);
        const bool has_id = object_id_parse(&tested->id, bytes_read_string(reader));
        const uint64_t finding = bytes_read_varint(reader);
        if (!has_id || finding > FINDING_SKIPPED)
            return false;
        tested->finding = (enum finding)finding;
    }
    return !reader->failed;
}

void bisect_log_read(struct bisect_log *out, const char *state, uint64_t question)
{
    struct buffer bytes = {0};
    *out = (struct bisect_log){.path = path_join(state, LOG_FILE), .question = question};
    file_read(&bytes, out->path, 1 << 26);
    struct byte_reader reader = bytes_reader(bytes.data, bytes.length);
    if (!decode(out, &reader)) {
        replace_string(&out->name, NULL);
        out->count = 0;
    }
    buffer_free(&bytes);
}

int bisect_log_write(const struct bisect_log *log)
{
    struct buffer bytes = {0};
    bytes_add_u64(&bytes, log->question);
    bytes_add_u64(&bytes, log->job_key);
    bytes_add_string(&bytes, log->name);
    bytes_add_string(&bytes, log->metric);
    bytes_add_double(&bytes, log->ratio);
    bytes_add_double(&bytes, log->step_threshold);
    bytes_add_double(&bytes, log->difference);
    for (size_t i = 0; i < log->steps.count; i++)
        bytes_add_string(&bytes, log->steps.items[i]);
    bytes_add_string(&bytes, "");
    bytes_add_string(&bytes, log->from.hex);
    for (size_t i = 0; i < log->count; i++) {
        bytes_add_string(&bytes, log->tested[i].id.hex);
        bytes_add_varint(&bytes, log->tested[i].finding);
    }
    const int result = file_replace(log->path, bytes.data, bytes.length, 0666);
    buffer_free(&bytes);
    return result;
}

void bisect_log_discard(const char *state)
{
    folder_remove_entry(state, LOG_FILE);
}

void bisect_log_free(struct bisect_log *log)
{
    free(log->path);
    free(log->name);
    free(log->metric);
    free(log->tested);
    strlist_free(&log->steps);
    *log = (struct bisect_log){0};
}
