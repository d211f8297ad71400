#include "vcs/commit.h"

#include <fcntl.h>
#include <git2.h>
#include <iconv.h>
#include <signal.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

enum { FACTS_PIPE_BYTES = 1 << 20 };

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

static void parse_commit(struct commit *out, const char *text)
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
    parse_commit(out, git_odb_object_data(object)); /* libgit2 ends the data with a NUL */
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

static bool is_one_line(const struct walk_spec *spec)
{
    const char *revision = spec->revisions ? spec->revisions[0] : NULL;
    return spec->first_parent && (!revision || (!spec->revisions[1] && !strstr(revision, "...") &&
                                                !strstr(revision, "^@")));
}

static int add_walk_arguments(struct strlist *arguments, const struct walk_spec *spec)
{
    if (spec->wants_facts)
        strlist_add_array(arguments,
                          GIT_ARGS("log", "--no-show-signature", "--no-color", "--format=raw", "-z",
                                   "--encoding=none", "--no-notes", "--no-abbrev-commit",
                                   spec->wants_decorations ? "--decorate=short" : "--no-decorate"));
    else if (spec->wants_decorations)
        strlist_add_array(arguments, GIT_ARGS("log", "--no-show-signature", "--no-color",
                                              "--decorate=short", "--format=%H %D"));
    else
        strlist_add(arguments, "rev-list");
    if (spec->limit >= 0)
        strlist_take(arguments, xformat("--max-count=%lld", (long long)spec->limit));
    if (spec->first_parent)
        strlist_add(arguments, "--first-parent");
    if (spec->oldest_first)
        strlist_add(arguments, "--reverse");
    /* To sort, git reads the whole history, however few commits are asked for. */
    if (spec->oldest_first && !is_one_line(spec))
        strlist_add(arguments, "--topo-order");
    if (!spec->revisions || !*spec->revisions)
        strlist_add_array(arguments, GIT_ARGS("--ignore-missing", "HEAD"));
    for (size_t i = 0; spec->revisions && spec->revisions[i]; i++) {
        if (*spec->revisions[i] == '-')
            return error_set("'%s' is not a revision", spec->revisions[i]);
        strlist_add(arguments, spec->revisions[i]);
    }
    strlist_add(arguments, "--");
    return 0;
}

int commit_walk_start(struct commit_walk *walk, const struct repo *repo,
                      const struct walk_spec *spec)
{
    struct strlist arguments = {0};
    *walk = (struct commit_walk){.repo = repo, .decorations = "", .has_facts = spec->wants_facts};
    int result = add_walk_arguments(&arguments, spec);
    result = result ? result : repo_git_start(&walk->git, repo, strlist_array(&arguments));
    strlist_free(&arguments);
    if (result < 0)
        return result;
    if (spec->wants_facts) /* so that git and we wait less for each other; it may be refused */
        fcntl(walk->git.out_fd, F_SETPIPE_SZ, FACTS_PIPE_BYTES);
    walk->stream = fdopen(walk->git.out_fd, "r");
    if (!walk->stream) {
        child_finish(&walk->git, NULL);
        return error_set_errno("cannot read from git");
    }
    walk->git.out_fd = -1;
    return 0;
}

static int finish_walk(struct commit_walk *walk)
{
    struct buffer errors = {0};
    fclose(walk->stream);
    walk->stream = NULL;
    const int status = child_finish(&walk->git, &errors);
    if (status > 0) {
        const char *text = text_after(buffer_text(&errors), "fatal: ");
        text = text ? text : buffer_text(&errors);
        const char *revision = text_after(text, "bad revision ");
        const char *hint = repo_shallow_hint(walk->repo);
        if (revision)
            error_record("%.*s names no commit in this repository%s", (int)strcspn(revision, "\n"),
                         revision, hint);
        else
            error_record("git cannot list those commits: %.*s%s", (int)strcspn(text, "\n"), text,
                         hint);
    }
    buffer_free(&errors);
    return status ? ERROR_FAILED : 0;
}

/* "commit ID (DECORATIONS)", and the facts on the lines below. */
static bool read_raw_entry(struct commit_walk *walk)
{
    const char *id = text_after(walk->line, "commit ");
    char *end = strchr(walk->line, '\n');
    if (!id || !end || !object_id_parse(&walk->id, id))
        return false;
    const bool is_decorated = text_after(id + OBJECT_ID_LENGTH, " (") && end[-1] == ')';
    walk->decorations = is_decorated ? id + OBJECT_ID_LENGTH + strlen(" (") : "";
    walk->facts = end + 1;
    *(is_decorated ? end - 1 : end) = '\0';
    return true;
}

static bool read_line_entry(struct commit_walk *walk)
{
    if (!object_id_parse(&walk->id, walk->line))
        return false;
    walk->line[strcspn(walk->line, "\n")] = '\0';
    walk->decorations = walk->line + OBJECT_ID_LENGTH;
    walk->decorations += *walk->decorations == ' ';
    return true;
}

int commit_walk_next(struct commit_walk *walk)
{
    while (walk->stream) {
        if (getdelim(&walk->line, &walk->line_capacity, walk->has_facts ? '\0' : '\n',
                     walk->stream) < 0)
            return finish_walk(walk);
        if (walk->has_facts ? read_raw_entry(walk) : read_line_entry(walk))
            return 1;
    }
    return 0;
}

static void unindent(char *message)
{
    char *to = message;
    for (const char *from = message; *from;) {
        const char *text = text_after(from, "    ");
        text = text ? text : from;
        from = strchrnul(text, '\n');
        from += *from == '\n';
        memmove(to, text, (size_t)(from - text));
        to += from - text;
    }
    *to = '\0';
}

void commit_walk_read(struct commit *out, struct commit_walk *walk)
{
    char *gap = strstr(walk->facts, "\n\n");
    if (gap)
        unindent(gap + 2);
    *out = (struct commit){.id = walk->id};
    parse_commit(out, walk->facts);
}

void commit_walk_end(struct commit_walk *walk)
{
    if (walk->stream) {
        kill(walk->git.pid, SIGTERM);
        fclose(walk->stream);
        child_finish(&walk->git, NULL);
    }
    free(walk->line);
    *walk = (struct commit_walk){0};
}
