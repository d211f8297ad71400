#include "vcs/repo.h"

#include <git2.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/folder.h"
#include "util/interrupt.h"
#include "util/text.h"

enum { SHA256_ID_LENGTH = 64 };

/* `git rev-parse --local-env-vars`, but for GIT_CONFIG_COUNT, by which CI systems configure git. */
static void clear_repository_variables(void)
{
    static const char *const names[] = {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_CONFIG_PARAMETERS",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_INTERNAL_SUPER_PREFIX",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_REPLACE_REF_BASE",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unsetenv(names[i]);
}

static const char *without_severity(const char *message)
{
    const char *rest = text_after(message, "fatal: ");
    return rest ? rest : message;
}

static int refuse_sha256(void)
{
    return error_set("this repository uses SHA-256 ids, and perf reads only SHA-1 ones");
}

static int read_places(struct repo *out, const char *folder, const struct buffer *answer)
{
    enum { TOP, GIT_DIR, COMMON_DIR, OBJECT_FORMAT, LINES };
    struct strlist lines = {0};
    int result = 0;
    strlist_split(&lines, buffer_text(answer), answer->length, '\n');
    if (lines.count != LINES) {
        result = error_set("cannot work in a repository whose path holds a line break");
    } else if (text_equal(lines.items[OBJECT_FORMAT], "sha256")) {
        result = refuse_sha256();
    } else {
        char *common = path_join(folder, lines.items[COMMON_DIR]);
        out->top = xstrdup(lines.items[TOP]);
        out->git_dir = xstrdup(lines.items[GIT_DIR]);
        out->common_dir = realpath(common, NULL);
        result = out->common_dir ? 0 : error_set_errno("cannot find %s", common);
        free(common);
    }
    strlist_free(&lines);
    return result;
}

int repo_discover(struct repo *out, const char *folder)
{
    struct buffer answer = {0};
    struct buffer errors = {0};
    const struct child_spec spec = {
        .argv = GIT_ARGS("git", "rev-parse", "--show-toplevel", "--absolute-git-dir",
                         "--git-common-dir", "--show-object-format"),
        .env = GIT_ARGS("LC_ALL=C"),
        .folder = folder,
    };
    *out = (struct repo){0};
    int result = child_run(&answer, &errors, &spec);
    if (result > 0 && strstr(buffer_text(&errors), "not a git repository"))
        result = error_set_code(ERROR_NOT_FOUND, "not in a git repository; go to your project's "
                                                 "folder, or run 'git init' there first");
    else if (result > 0 && strstr(buffer_text(&errors), "must be run in a work tree"))
        result = error_set("this is a bare repository or a .git folder; go to a working tree, "
                           "which 'git worktree add' makes");
    else if (result > 0 && strstr(buffer_text(&errors), "\trefstorage"))
        result = error_set("this repository keeps its refs in a reftable, which needs git 2.45 "
                           "or later on PATH");
    else if (result > 0)
        result = error_set("git: %s", without_severity(buffer_text(&errors)));
    else if (result == 0)
        result = read_places(out, folder, &answer);
    clear_repository_variables();
    buffer_free(&answer);
    buffer_free(&errors);
    return result;
}

int repo_discover_in_hook(struct repo *out, const char *folder)
{
    if (getenv("GIT_DIR") || getenv("GIT_WORK_TREE") || !folder_has(folder, ".git/objects"))
        return repo_discover(out, folder);
    char *link = path_join(folder, ".git");
    char *git_dir = realpath(link, NULL);
    free(link);
    if (!git_dir)
        return repo_discover(out, folder);
    *out =
        (struct repo){.top = xstrdup(folder), .git_dir = git_dir, .common_dir = xstrdup(git_dir)};
    clear_repository_variables();
    return 0;
}

void repo_free(struct repo *repo)
{
    free(repo->top);
    free(repo->git_dir);
    free(repo->common_dir);
    git_odb_free(repo->objects);
    *repo = (struct repo){0};
}

/* Without --no-optional-locks, even `git status` rewrites the user's index. */
static void build_argv(struct strlist *argv, const struct repo *repo, const char *work_tree,
                       const char *const *arguments)
{
    strlist_add_array(argv, GIT_ARGS("git", "--no-optional-locks", "--literal-pathspecs",
                                     "--git-dir", repo->git_dir, "--work-tree", work_tree));
    /* LFS has no switch for this, so it gets a server that is local and has nothing. */
    if (repo->is_offline)
        strlist_add_array(argv, GIT_ARGS("-c", "lfs.url=file:///dev/null"));
    strlist_add_array(argv, arguments);
}

static void build_env(struct strlist *env, const struct repo *repo, const char *const *own)
{
    /* An older git knows only the second. */
    if (repo->is_offline)
        strlist_add_array(env, GIT_ARGS("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="));
    if (own)
        strlist_add_array(env, own);
}

int repo_git(struct buffer *out, const struct repo *repo, const struct git_call *call,
             const char *const *arguments)
{
    struct strlist argv = {0};
    struct strlist env = {0};
    struct buffer errors = {0};
    static const struct git_call defaults = {0};
    if (!call)
        call = &defaults;
    const char *work_tree = call->work_tree ? call->work_tree : repo->top;
    build_argv(&argv, repo, work_tree, arguments);
    build_env(&env, repo, call->env);
    const struct child_spec spec = {
        .argv = strlist_array(&argv),
        .folder = work_tree,
        .env = strlist_array(&env),
        .input = call->input,
    };
    struct buffer listing = {0};
    int result = child_run(call->items ? &listing : out, &errors, &spec);
    if (call->items)
        strlist_split(call->items, buffer_text(&listing), listing.length, call->separator);
    buffer_free(&listing);
    if (result != 0 && interrupt_pending())
        result = interrupt_check();
    else if (result > 0)
        result = error_set("git failed: %s", without_severity(buffer_text(&errors)));
    buffer_free(&errors);
    strlist_free(&env);
    strlist_free(&argv);
    return result;
}

int repo_git_list(struct strlist *items, const struct repo *repo, char separator,
                  const char *const *arguments)
{
    return repo_git(NULL, repo, &(struct git_call){.items = items, .separator = separator},
                    arguments);
}

char *repo_git_line(const struct repo *repo, const char *const *arguments)
{
    struct buffer line = {0};
    char *text = NULL;
    if (repo_git(&line, repo, NULL, arguments) == 0)
        text = xstrndup(buffer_text(&line), strcspn(buffer_text(&line), "\n"));
    buffer_free(&line);
    return text;
}

int repo_git_start(struct child *child, const struct repo *repo, const char *const *arguments)
{
    struct strlist argv = {0};
    struct strlist env = {0};
    build_argv(&argv, repo, repo->top, arguments);
    /* Into a pipe, git would otherwise write each commit on its own. */
    build_env(&env, repo, GIT_ARGS("GIT_FLUSH=0"));
    const struct child_spec spec = {
        .argv = strlist_array(&argv), .folder = repo->top, .env = strlist_array(&env)};
    const int result = child_start(child, &spec);
    strlist_free(&env);
    strlist_free(&argv);
    return result;
}

bool object_id_parse(struct object_id *out, const char *text)
{
    *out = (struct object_id){""};
    if (strspn(text, TEXT_HEX_DIGITS) != OBJECT_ID_LENGTH)
        return false;
    memcpy(out->hex, text, OBJECT_ID_LENGTH);
    return true;
}

static bool verify(struct object_id *out, const struct repo *repo, const char *revision,
                   const char *suffix)
{
    char *expression = xformat("%s%s", revision, suffix);
    char *line = repo_git_line(repo, GIT_ARGS("rev-parse", "--verify", "--quiet", expression));
    const bool found = line && object_id_parse(out, line);
    free(line);
    free(expression);
    return found;
}

const char *repo_shallow_hint(const struct repo *repo)
{
    return folder_has(repo->common_dir, "shallow")
               ? "; this is a shallow clone, which 'git fetch --unshallow' completes"
               : "";
}

int repo_resolve(struct object_id *out, const struct repo *repo, const char *revision)
{
    /* In :/text, a suffix would become part of the text. */
    if (*revision != '-' &&
        verify(out, repo, revision, text_after(revision, ":/") ? "" : "^{commit}"))
        return 0;
    if (text_equal(revision, "HEAD"))
        return error_set_code(ERROR_NOT_FOUND, "this branch has no commit yet");
    if (strstr(revision, ".."))
        return error_set_code(ERROR_NOT_FOUND, "'%s' is a range; name one commit", revision);
    return error_set_code(ERROR_NOT_FOUND, "'%s' names no commit in this repository%s", revision,
                          repo_shallow_hint(repo));
}

int repo_resolve_fresh_head(struct object_id *out, const struct repo *repo)
{
    char *head = folder_read_text(repo->git_dir, "HEAD");
    const char *branch = head ? text_after(head, "ref: ") : NULL;
    char *text = branch ? folder_read_text(repo->common_dir, branch) : xstrdup(head);
    const bool is_read = text && object_id_parse(out, text);
    const bool is_sha256 = text && strspn(text, TEXT_HEX_DIGITS) == SHA256_ID_LENGTH;
    free(text);
    free(head);
    if (is_sha256)
        return refuse_sha256();
    return is_read ? 0 : repo_resolve(out, repo, "HEAD");
}

int repo_has_changes(bool *out, const struct repo *repo)
{
    struct buffer changes = {0};
    const int result =
        repo_git(&changes, repo, NULL, GIT_ARGS("status", "--porcelain", "--untracked-files=no"));
    *out = changes.length > 0;
    buffer_free(&changes);
    return result;
}

bool repo_is_rebasing(const struct repo *repo)
{
    return folder_has(repo->git_dir, "rebase-merge") ||
           folder_has(repo->git_dir, "rebase-apply/rebasing");
}

bool repo_leaves_out(const struct repo *repo, const char *path)
{
    char *line = repo_git_line(repo, GIT_ARGS("ls-files", "-t", "--", path));
    const bool is_skipped = line && *line == 'S';
    free(line);
    return is_skipped;
}

int repo_borrow_objects(const char *git_dir, const char *lender)
{
    return folder_create_file(git_dir, "objects/info/alternates", "%s/objects\n", lender);
}

int repo_list_tracked(struct strlist *paths, const char *folder, const char *prefix)
{
    struct repo repo = {0};
    struct strlist names = {0};
    int result = repo_discover(&repo, folder);
    if (result == 0) /* git lists from the folder that it runs in, which may lie below the top */
        result = repo_git_list(&names, &repo, '\0',
                               GIT_ARGS("-C", folder, "-c", "core.fsmonitor=", "ls-files", "-z"));
    for (size_t i = 0; i < names.count; i++)
        strlist_take(paths, xformat("%s%s", prefix, names.items[i]));
    strlist_free(&names);
    repo_free(&repo);
    return result < 0 ? error_prefix("cannot list the files in %s", folder) : 0;
}

char *repo_main_top(const struct repo *repo)
{
    if (text_equal(repo->git_dir, repo->common_dir))
        return xstrdup(repo->top);
    if (text_equal(path_base(repo->common_dir), ".git"))
        return path_parent(repo->common_dir);
    /* A submodule's repository says where its working tree is. */
    char *config = path_join(repo->common_dir, "config");
    char *named = repo_git_line(repo, GIT_ARGS("config", "--file", config, "core.worktree"));
    char *path = named ? path_join(repo->common_dir, named) : NULL;
    char *top = path ? realpath(path, NULL) : NULL;
    free(path);
    free(named);
    free(config);
    return top;
}

int repo_exclude(const struct repo *repo, const char *relative_path)
{
    struct buffer rule = {0};
    buffer_add_text(&rule, "\n/");
    for (const char *at = relative_path; *at; at++)
        buffer_printf(&rule, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    buffer_add_char(&rule, '\n');

    struct buffer rules = {0};
    char *path = path_join(repo->common_dir, "info/exclude");
    int result = file_read(&rules, path, 1 << 26);
    if (result == ERROR_NOT_FOUND)
        result = folder_make_parent(path);
    const char *line = rule.data + 1;
    if (!result && !text_after(buffer_text(&rules), line) &&
        !strstr(buffer_text(&rules), rule.data)) {
        if (rules.length && rules.data[rules.length - 1] != '\n')
            buffer_add_char(&rules, '\n');
        buffer_add_text(&rules, line);
        char *target = realpath(path, NULL); /* it may be a link to a shared file */
        result = file_replace_text(target ? target : path, rules.data);
        free(target);
    }
    free(path);
    buffer_free(&rules);
    buffer_free(&rule);
    return result;
}
