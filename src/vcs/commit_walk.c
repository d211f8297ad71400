#include "vcs/commit_walk.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

enum { FACTS_PIPE_BYTES = 1 << 20 };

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
    if (result == 0)
        result = repo_git_start(&walk->git, repo, strlist_array(&arguments));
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
    commit_parse(out, walk->facts);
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

static int add_ids(struct names *ids, const struct repo *repo, const struct git_call *call)
{
    struct buffer text = {0};
    const int result =
        repo_git(&text, repo, call, GIT_ARGS("rev-list", "--all", "--reflog", "--format=%T"));
    /* The lines are "commit ID" and "ID" in turns. */
    for (const char *line = buffer_text(&text), *end = NULL; (end = strchr(line, '\n'));
         line = end + 1)
        if (end - line >= OBJECT_ID_LENGTH)
            names_intern_bytes(ids, end - OBJECT_ID_LENGTH, OBJECT_ID_LENGTH);
    buffer_free(&text);
    return result;
}

int reachable_list(struct names *ids, const struct repo *repo)
{
    if (folder_has(repo->common_dir, "shallow"))
        return error_set("a shallow clone cannot tell which commits are unreachable; run "
                         "'git fetch --unshallow' first");
    /* What `git replace` hides comes back with the replacement's removal, so both views count. */
    const struct git_call as_stored = {.env = GIT_ARGS("GIT_NO_REPLACE_OBJECTS=1")};
    const int result = add_ids(ids, repo, NULL);
    if (result < 0)
        return result;
    return add_ids(ids, repo, &as_stored);
}
