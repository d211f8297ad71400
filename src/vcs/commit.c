#include "vcs/commit.h"

#include <git2.h>
#include <iconv.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* Only the objects are opened, so extensions that libgit2 does not know are no obstacle. */
static int open_objects(struct repo *repo)
{
    if (repo->objects)
        return 0;
    char *folder = path_join(repo->common_dir, "objects");
    const bool failed = git_libgit2_init() < 0 || git_odb_open(&repo->objects, folder) < 0;
    const int result = failed ? error_set("cannot read the objects in %s", folder) : 0;
    free(folder);
    return result;
}

/* "Name <address> 1700000000 +0100". Returns where the address ends. */
static const char *read_signature(int64_t *time, int *zone_minutes, const char *line, size_t length)
{
    const char *close = memrchr(line, '>', length);
    if (!close)
        return line + length;
    char *rest = NULL;
    *time = strtoll(close + 1, &rest, 10);
    const long zone = *rest == ' ' ? strtol(rest, NULL, 10) % 10000 : 0;
    *zone_minutes = (int)(zone / 100 * 60 + zone % 100);
    return close + 1;
}

static char *read_subject(const char *message)
{
    struct buffer subject = {0};
    while (*message) {
        const size_t length = strcspn(message, "\n");
        const bool is_blank = strspn(message, " \t\r") >= length;
        if (is_blank && subject.length)
            break;
        if (subject.length)
            buffer_add_char(&subject, ' ');
        buffer_add(&subject, message, length);
        buffer_trim(&subject);
        message += length + (message[length] == '\n');
    }
    return buffer_detach(&subject);
}

static void convert_to_utf8(char **text, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return;
    char *input = *text;
    size_t input_left = strlen(input);
    size_t room = input_left * 4;
    char *converted = xcalloc(room + 1, 1);
    char *output = converted;
    if (iconv(converter, &input, &input_left, &output, &room) != (size_t)-1)
        replace_string(text, converted);
    free(converted);
    iconv_close(converter);
}

void commit_parse(struct commit *out, const char *text)
{
    char *encoding = NULL;
    int committer_zone = 0;
    while (*text && *text != '\n') {
        const char *end = text + strcspn(text, "\n");
        const char *value = text + strcspn(text, " \n");
        value += *value == ' ';
        const size_t length = (size_t)(end - value);
        if (text_after(text, "tree ")) {
            object_id_parse(&out->tree, value);
        } else if (text_after(text, "parent ") && !*out->merged_parent.hex) {
            object_id_parse(*out->parent.hex ? &out->merged_parent : &out->parent, value);
        } else if (text_after(text, "author ") && !out->author) {
            const char *close =
                read_signature(&out->author_time, &out->author_zone_minutes, value, length);
            out->author = xstrndup(value, (size_t)(close - value));
        } else if (text_after(text, "committer ")) {
            read_signature(&out->commit_time, &committer_zone, value, length);
        } else if (text_after(text, "encoding ") && !encoding) {
            encoding = xstrndup(value, length);
        }
        text = end + (*end == '\n');
    }
    out->subject = read_subject(text);
    out->message = xstrdup(text + (*text == '\n'));
    out->author = out->author ? out->author : xstrndup("", 0);
    if (encoding) {
        convert_to_utf8(&out->subject, encoding);
        convert_to_utf8(&out->message, encoding);
        convert_to_utf8(&out->author, encoding);
    }
    free(encoding);
}

int commit_read(struct commit *out, struct repo *repo, const struct object_id *id)
{
    git_oid oid;
    git_odb_object *object = NULL;
    *out = (struct commit){.id = *id};
    if (open_objects(repo) < 0)
        return ERROR_FAILED;
    if (git_oid_fromstr(&oid, out->id.hex) < 0 || git_odb_read(&object, repo->objects, &oid) < 0 ||
        git_odb_object_type(object) != GIT_OBJECT_COMMIT) {
        git_odb_object_free(object);
        return error_set_code(ERROR_NOT_FOUND, "the repository has no commit %s", out->id.hex);
    }
    commit_parse(out, git_odb_object_data(object)); /* libgit2 ends the data with a NUL */
    git_odb_object_free(object);
    return 0;
}

void commit_free(struct commit *commit)
{
    replace_string(&commit->author, NULL);
    replace_string(&commit->subject, NULL);
    replace_string(&commit->message, NULL);
}

void commit_list_twins(struct strlist *twins, const struct repo *repo, const struct object_id *id,
                       const struct object_id *tree)
{
    struct strlist lines = {0};
    struct strlist found = {0};
    bool is_rewrite = true;
    repo_git_list(&lines, repo, '\n',
                  GIT_ARGS("log", "--walk-reflogs", "--max-count=200", "--no-show-signature",
                           "--format=%T%H", "HEAD", "--"));
    strlist_sort(&lines);
    for (size_t i = 0; i < lines.count && is_rewrite; i++) {
        const char *twin = text_after(lines.items[i], tree->hex);
        const bool is_repeat = i > 0 && text_equal(lines.items[i], lines.items[i - 1]);
        if (!twin || is_repeat || text_equal(twin, id->hex))
            continue;
        strlist_add(&found, twin);
        is_rewrite =
            repo_git(NULL, repo, NULL, GIT_ARGS("merge-base", "--is-ancestor", twin, id->hex)) < 0;
    }
    if (is_rewrite)
        strlist_add_list(twins, &found);
    strlist_free(&found);
    strlist_free(&lines);
}
