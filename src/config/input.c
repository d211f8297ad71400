/* A job's `input`, which is a file or a pattern, and the samples that a hunt starts from. */
#include <stdlib.h>

#include "config/scan.h"
#include "config/schema.h"
#include "config/template.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

enum { PART_FILE_BYTES_MAX = 64 << 20 };

static const char *const part_keys[] = {"repeat", "file", "repeat-file", NULL};

static int check_variables(const struct reading *reading, const struct node *value, bool repeats)
{
    const char *const *defined = strlist_array(&reading->variables.list);
    for (const char *at = value->text; (at = strchr(at, '$')); at += at[1] == '$' ? 2 : 1) {
        char *name = scan_reference_length(at) ? scan_reference_name(at) : NULL;
        const bool is_known =
            !name || (text_equal(name, "i") ? repeats : text_is_one_of(name, defined));
        if (!is_known)
            error_record("undefined variable '$%s' in 'input'; write $$%s to keep the dollar sign, "
                         "or ${i} for the counter of a repeated part",
                         name, name);
        free(name);
        if (!is_known)
            return node_locate_error(value);
    }
    return 0;
}

/* Only here may a value hold NUL. */
static char *read_text(const struct node *value)
{
    struct buffer text = {0};
    for (size_t i = 0; i < value->length; i++) {
        if (value->text[i])
            buffer_add_char(&text, value->text[i]);
        else
            buffer_add_text(&text, "${0x00}");
    }
    return buffer_detach(&text);
}

static int read_part(struct reading *reading, const struct node *item)
{
    struct config_job *job = reading->job;
    const bool has_key = item->kind == NODE_MAP && item->count == 1;
    const char *key = has_key ? item->entries[0].key->text : "";
    struct node value = has_key ? *item->entries[0].value : *item;
    if (value.kind != NODE_TEXT || (has_key && !text_is_one_of(key, part_keys)))
        return node_error(item, "each part of 'input' must be a text in quotes, {repeat: TEXT}, "
                                "{file: PATH} or {repeat-file: PATH}");
    struct input_part *part = ARRAY_PUSH(job->parts, job->part_count, job->part_capacity);
    *part = (struct input_part){value.text = read_text(&value), text_after(key, "repeat") != NULL,
                                text_ends_with(key, "file")};
    if (part->repeats && !job->sizes.count)
        return node_error(item, "a repeated part of 'input' stands $size times, so give the job "
                                "sizes, as in matrix: {size: 1000..64000}");
    return part->is_file ? schema_check_plain(reading, &value, "input")
                         : check_variables(reading, &value, part->repeats);
}

static int check_length(const struct pattern *pattern, int64_t size)
{
    const double bytes = pattern_bytes(pattern, size);
    if (bytes <= (double)PATTERN_BYTES_MAX)
        return 0;
    return error_set("'input' would have %s, which is over the limit of 1 GiB; use smaller sizes",
                     number_human(bytes, "B").text);
}

static int add_file(struct pattern *out, const char *name, const struct strlist *variables,
                    const char *folder)
{
    struct buffer bytes = {0};
    char *expanded = template_expand(name, variables);
    char *path = path_join(folder, expanded);
    const int result = file_read(&bytes, path, PART_FILE_BYTES_MAX);
    pattern_add_bytes(out, bytes.data, bytes.length);
    buffer_free(&bytes);
    free(path);
    free(expanded);
    return result;
}

int config_make_pattern(struct pattern *out, const struct config_job *job,
                        const struct strlist *variables, const char *folder, int64_t size)
{
    for (size_t i = 0; i < job->part_count; i++) {
        const struct input_part *part = &job->parts[i];
        if (part->repeats)
            pattern_add(out, PATTERN_BORDER);
        if (!part->is_file)
            pattern_add_text(out, part->text, variables);
        else if (folder && add_file(out, part->text, variables, folder) < 0)
            return ERROR_FAILED;
        if (part->repeats)
            pattern_add(out, PATTERN_BORDER);
    }
    return check_length(out, size);
}

static char *describe_parts(const struct config_job *job)
{
    struct buffer text = {0};
    for (size_t i = 0; i < job->part_count; i++) {
        const struct input_part *part = &job->parts[i];
        const bool has_key = part->repeats || part->is_file;
        buffer_add_text(&text, i ? ", " : "[");
        if (has_key)
            buffer_printf(&text, "{%s: ", part_keys[part->is_file ? 1 + part->repeats : 0]);
        json_text(&(struct json){&text}, NULL, part->text);
        buffer_printf(&text, "%s%s", has_key ? "}" : "", i + 1 == job->part_count ? "]" : "");
    }
    return buffer_detach(&text);
}

static int read_parts(struct reading *reading, const struct node *list)
{
    struct config_job *job = reading->job;
    for (size_t i = 0; i < list->count; i++)
        if (read_part(reading, node_item(list, i)) < 0)
            return ERROR_FAILED;
    job->input = job->part_count ? describe_parts(job) : NULL;
    struct pattern texts = {0};
    const int result =
        config_make_pattern(&texts, job, &(struct strlist){0}, NULL,
                            job->sizes.count ? job->sizes.items[job->sizes.count - 1] : 0);
    pattern_free(&texts);
    return result < 0 ? node_locate_error(list) : 0;
}

int schema_read_input(struct reading *reading, const struct node *value)
{
    if (value->kind == NODE_LIST)
        return read_parts(reading, value);
    if (value->kind != NODE_TEXT)
        return node_mismatch(value, "input", "the path of a file, or a list of parts");
    const size_t length = strcspn(value->text, "\n");
    if (value->text[length] && value->text[length + 1])
        return node_error(value, "'input' must be the path of a file, not its contents; to give "
                                 "the contents, put them in a list");
    if (length && !node_is_null(value))
        reading->job->input = xstrndup(value->text, length);
    return schema_check_plain(reading, value, "input");
}

static int read_samples(struct reading *reading, const struct node *value)
{
    for (size_t i = 0; !node_is_null(value) && i < node_item_count(value); i++) {
        const struct node *item = node_item(value, i);
        if (item->kind != NODE_TEXT || node_is_null(item))
            return node_mismatch(item, "samples", "a list of files, such as ['tests/*.json']");
        if (schema_check_plain(reading, item, "samples") < 0)
            return ERROR_FAILED;
        strlist_add(&reading->job->samples, item->text);
    }
    return 0;
}

static const struct schema_key hunt_keys[] = {
    {"samples", read_samples, "globs of ordinary inputs to start from", SHAPE_COMMAND},
};

const struct schema schema_hunt = {hunt_keys, COUNT_OF(hunt_keys)};

int schema_read_hunt(struct reading *reading, const struct node *value)
{
    if (value->kind != NODE_MAP && !node_is_null(value))
        return node_mismatch(value, "hunt", "a map such as {samples: ['tests/*.json']}");
    return schema_read(reading, &schema_hunt, value, "under 'hunt'");
}
