#include "store/remote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/folder.h"
#include "util/hash.h"
#include "util/interrupt.h"
#include "util/text.h"
#include "vcs/settings.h"

/* What git is told to call the remote, whatever the user calls it. */
#define ALIAS "perf-store"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static const char *const fixed_settings[] = {
    "core.fsmonitor\nfalse",
    "gc.auto\n0",
    "maintenance.auto\nfalse",
    "fetch.writeCommitGraph\nfalse",
    "fetch.fsckObjects\ntrue",
    /* A pack arrives whole or not at all, and is synced. */
    "fetch.unpackLimit\n1",
    "core.fsync\nobjects,pack-metadata,reference",
    NULL,
};

static char *without_password(const char *word)
{
    const char *scheme_end = strstr(word, "://");
    const char *host = scheme_end ? scheme_end + strlen("://") : NULL;
    const char *at = host ? memrchr(host, '@', strcspn(host, "/")) : NULL;
    return at ? xformat("%.*s%s", (int)(host - word), word, at + 1) : xstrdup(word);
}

/* `listing` has the lines of `git remote -v`. */
static void add_urls(struct strlist *urls, const struct strlist *listing, const char *name,
                     enum remote_direction direction)
{
    for (size_t i = 0; i < listing->count; i++) {
        const char *tab = text_after(listing->items[i], name);
        const char *end = tab && *tab == '\t'
                              ? strstr(tab, direction == REMOTE_PUSH ? " (push)" : " (fetch)")
                              : NULL;
        if (end)
            strlist_take(urls, xstrndup(tab + 1, (size_t)(end - tab - 1)));
    }
}

static int refuse_name(const struct strlist *listing, const char *word)
{
    struct strlist names = {0};
    for (size_t i = 0; i < listing->count; i++) {
        char *name = xstrndup(listing->items[i], strcspn(listing->items[i], "\t"));
        if (!text_equal(name, ALIAS) && !strlist_has(&names, name))
            strlist_add(&names, name);
        free(name);
    }
    char *hint = names.count ? text_suggest(word, strlist_array(&names))
                             : xstrdup("give a URL or a path, or add one with 'git remote add'");
    error_record("this repository has no remote '%s'; %s", word, hint);
    free(hint);
    strlist_free(&names);
    return ERROR_FAILED;
}

/* The user's repository answers, so that its rules for rewriting URLs apply. */
static int find_urls(struct remote *remote, const char *word, enum remote_direction direction)
{
    struct strlist listing = {0};
    char *as_url = xformat("remote." ALIAS ".url=%s", word);
    int result =
        repo_git_list(&listing, remote->repo, '\n', GIT_ARGS("-c", as_url, "remote", "-v"));
    add_urls(&remote->urls, &listing, word, direction);
    if (!remote->urls.count && (strpbrk(word, ":/") || folder_has(remote->repo->top, word)))
        add_urls(&remote->urls, &listing, ALIAS, direction);
    if (!result && !remote->urls.count)
        result = refuse_name(&listing, remote->label);
    free(as_url);
    strlist_free(&listing);
    return result;
}

static void add_setting(struct remote *remote, const char *word, const char *setting)
{
    static const char *const general[] = {
        "http.",           "credential.",    "ssh.", "protocol.", "core.sshcommand\n",
        "core.gitproxy\n", "core.askpass\n",
    };
    static const char *const of_remote[] = {
        ".proxy\n", ".proxyauthmethod\n", ".uploadpack\n", ".receivepack\n", ".vcs\n",
    };
    const char *name = text_after(setting, "remote.");
    const char *key = name ? text_after(name, word) : NULL;
    for (size_t i = 0; i < COUNT_OF(general); i++)
        if (text_after(setting, general[i]))
            strlist_add(&remote->settings, setting);
    for (size_t i = 0; key && i < COUNT_OF(of_remote); i++)
        if (text_after(key, of_remote[i]))
            strlist_take(&remote->settings, xformat("remote." ALIAS "%s", key));
}

/*
 * Takes the settings for reaching a remote that git would not find from the store: the
 * repository's own, and those included on its account. A header must not be sent twice.
 */
static int find_settings(struct remote *remote, const char *word)
{
    struct buffer common_text = {0};
    struct strlist scoped = {0};
    struct strlist common = {0};
    const struct child_spec in_store = {
        .argv = GIT_ARGS("git", "--git-dir", remote->git_dir, "config", "-z", "--list")};
    int result = repo_git_list(&scoped, remote->repo, '\0',
                               GIT_ARGS("config", "-z", "--list", "--show-scope"));
    if (!result && child_run(&common_text, NULL, &in_store) < 0)
        result = ERROR_FAILED;
    strlist_split(&common, buffer_text(&common_text), common_text.length, '\0');
    for (size_t i = 0; i + 1 < scoped.count; i += 2) {
        const char *setting = scoped.items[i + 1];
        if (text_is_one_of(scoped.items[i], GIT_ARGS("local", "worktree")) ||
            text_after(setting, "remote.") || !strlist_has(&common, setting))
            add_setting(remote, word, setting);
    }
    strlist_add_array(&remote->settings, fixed_settings);
    settings_silence_hooks(&remote->settings, remote->git_dir);
    strlist_free(&common);
    strlist_free(&scoped);
    buffer_free(&common_text);
    return result;
}

static char *name_ref(const char *project)
{
    if (!project)
        return xstrdup(store_ref_name(STORE_SHARED));
    struct buffer name = {0};
    buffer_add_text(&name, "refs/perf/in/");
    for (const char *at = project; *at; at++)
        buffer_printf(&name, strchr(NAME_CHARACTERS, *at) ? "%c" : "%%%02X", (unsigned char)*at);
    return buffer_detach(&name);
}

int remote_find(struct remote *out, struct store *store, const struct repo *repo, const char *word,
                enum remote_direction direction)
{
    *out = (struct remote){.store = store,
                           .repo = repo,
                           .label = without_password(word),
                           .git_dir = path_join(store->path, ".git"),
                           .ref = name_ref(store->project),
                           .objects_lock_fd = -1,
                           .transfer_lock_fd = -1};
    out->tracking_ref =
        word[strspn(word, NAME_CHARACTERS)]
            ? xformat("refs/perf/remotes/url-%016" PRIx64, hash_text(HASH_START, out->label))
            : xformat("refs/perf/remotes/%s", word);
    if (!*word || strchr(word, '\n'))
        return error_set("a remote is a name, a URL or a path, on one line");
    const int result = find_urls(out, word, direction);
    if (result < 0)
        return result;
    return find_settings(out, word);
}

/* We hold the remote lock, so these can only be left from a fetch that was killed. */
static void clear_stale_locks(const struct remote *remote)
{
    struct strlist paths = {0};
    folder_remove_entry(remote->git_dir, "%s.lock", remote->tracking_ref);
    folder_list_paths(&paths, remote->git_dir, "objects/pack");
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        char *owner = text_ends_with(path, ".keep") ? file_read_trimmed(path) : NULL;
        if (owner && (!*owner || text_after(owner, "fetch-pack ")))
            unlink(path);
        free(owner);
    }
    strlist_free(&paths);
}

int remote_lock(struct remote *remote)
{
    struct store *store = remote->store;
    const int result = store->repository ? 0 : store_lock(store);
    store_abort(store);
    if (result < 0 || store_connect(store) < 0)
        return ERROR_FAILED;
    remote->transfer_lock_fd = store_lock_named(store, STORE_REMOTE_LOCK, LOCK_EX);
    if (remote->transfer_lock_fd < 0)
        return remote->transfer_lock_fd;
    remote->objects_lock_fd = store_lock_named(store, STORE_OBJECTS_LOCK, LOCK_SH);
    if (remote->objects_lock_fd < 0)
        return remote->objects_lock_fd;
    clear_stale_locks(remote);
    return 0;
}

void remote_use_top_ref(struct remote *remote)
{
    char *tracking_ref = xformat("%s.top", remote->tracking_ref);
    free(remote->tracking_ref);
    remote->tracking_ref = tracking_ref;
    replace_string(&remote->ref, store_ref_name(STORE_SHARED));
    clear_stale_locks(remote);
}

void remote_free(struct remote *remote)
{
    free(remote->ref);
    file_close(&remote->objects_lock_fd);
    file_close(&remote->transfer_lock_fd);
    strlist_free(&remote->settings);
    strlist_free(&remote->urls);
    free(remote->tracking_ref);
    free(remote->git_dir);
    free(remote->label);
}

static void build_environment(struct strlist *env, const struct remote *remote)
{
    const char *url = remote->urls.items[remote->url_index];
    struct strlist settings = {0};
    strlist_add_list(&settings, &remote->settings);
    strlist_take(&settings, xformat("remote." ALIAS ".url\n%s", url));
    strlist_take(&settings, xformat("remote." ALIAS ".pushurl\n%s", url));
    /* The longest rule wins, so this one keeps the URL from being rewritten twice. */
    strlist_take(&settings, xformat("url.%s.insteadOf\n%s", url, url));
    settings_export(env, &settings);
    strlist_add(env, "LC_ALL=C");
    strlist_free(&settings);
}

/* Git's hints are about branches, and would mislead. */
static int fail_with(const struct remote *remote, const char *action, const struct buffer *errors)
{
    struct strlist lines = {0};
    struct buffer cause = {0};
    strlist_split(&lines, buffer_text(errors), errors->length, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (!text_after(lines.items[i], "hint:"))
            buffer_printf(&cause, "\n    %s", lines.items[i]);
    error_record("cannot %s %s; git says:%s", action, remote->label, buffer_text(&cause));
    buffer_free(&cause);
    strlist_free(&lines);
    return ERROR_FAILED;
}

static int run_git(struct buffer *out, const struct remote *remote, const char *action,
                   const struct buffer *input, const char *const *arguments)
{
    struct strlist argv = {0};
    struct strlist env = {0};
    struct buffer errors = {0};
    strlist_add_array(&argv, GIT_ARGS("git", "--git-dir", remote->git_dir, "--bare"));
    strlist_add_array(&argv, arguments);
    build_environment(&env, remote);
    /* Relative URLs start at the top of the user's tree. */
    const struct child_spec spec = {.argv = strlist_array(&argv),
                                    .folder = remote->repo->top,
                                    .env = strlist_array(&env),
                                    .input = input};
    int result = child_run(out, &errors, &spec);
    if (result && interrupt_pending())
        result = interrupt_check();
    else if (result > 0 && strstr(buffer_text(&errors), "couldn't find remote ref"))
        result = error_set_code(ERROR_NOT_FOUND, "%s has no store", remote->label);
    else if (result > 0)
        result = fail_with(remote, action, &errors);
    buffer_free(&errors);
    strlist_free(&env);
    strlist_free(&argv);
    return result;
}

int remote_fetch(struct remote *remote)
{
    char *refspec = xformat("+%s:%s", remote->ref, remote->tracking_ref);
    const int result = run_git(NULL, remote, "fetch from", NULL,
                               GIT_ARGS("fetch", "--quiet", "--no-tags", "--no-prune",
                                        "--no-recurse-submodules", ALIAS, refspec));
    free(refspec);
    return result;
}

/*
 * Fetches into `git_dir` the commits that `tips`, one id a line, lead to, and adds their ids in the
 * same form. Their files stay behind if the server allows.
 */
static int remote_list_commits(struct buffer *out, const struct remote *remote,
                               const struct buffer *tips)
{
    /* Many an old history has commits that git's check refuses. */
    const int result = run_git(NULL, remote, "fetch the commits of", tips,
                               GIT_ARGS("-c", "fetch.fsckObjects=false", "fetch", "--quiet",
                                        "--no-tags", "--no-recurse-submodules", "--update-shallow",
                                        "--filter=tree:0", "--stdin", ALIAS));
    if (result < 0)
        return result;
    return run_git(out, remote, "list the commits of", tips, GIT_ARGS("rev-list", "--stdin"));
}

int remote_send(struct remote *remote, const git_oid *commit)
{
    char *refspec = xformat("%s:%s", git_oid_tostr_s(commit), remote->ref);
    const int result = run_git(NULL, remote, "push to", NULL,
                               GIT_ARGS("push", "--quiet", "--no-verify", "--no-follow-tags",
                                        "--recurse-submodules=no", ALIAS, refspec));
    git_reference *ref = NULL;
    /* It only spares the next fetch some work, so a failure does not matter. */
    if (!result)
        git_reference_create(&ref, remote->store->repository, remote->tracking_ref, commit, true,
                             NULL);
    git_reference_free(ref);
    free(refspec);
    return result;
}

int remote_read_tip(struct store_tip *out, const struct remote *remote)
{
    const struct store *store = remote->store;
    git_oid id;
    *out = (struct store_tip){.earliest_update = INT64_MAX};
    if (git_odb_refresh(store->objects) < 0 ||
        git_reference_name_to_id(&id, store->repository, remote->tracking_ref) < 0 ||
        git_commit_lookup(&out->commit, store->repository, &id) < 0 ||
        git_commit_tree(&out->tree, out->commit) < 0)
        return store_fail(store, "read what was fetched into");
    out->earliest = store_read_earliest(out->commit);
    const long format = store_read_format(store, out->tree);
    if (format > STORE_FORMAT)
        return error_set("the store on %s has format %ld, and this perf reads formats up to %d; "
                         "upgrade perf",
                         remote->label, format, STORE_FORMAT);
    if (format < 1)
        return error_set("%s on %s is not a perf store: it has no format version; delete that ref, "
                         "or use another remote",
                         remote->ref, remote->label);
    return 0;
}

static void add_commits(struct published *published, const struct buffer *listing)
{
    for (size_t at = 0; at + OBJECT_ID_LENGTH < listing->length; at += OBJECT_ID_LENGTH + 1)
        names_intern_bytes(&published->commits, listing->data + at, OBJECT_ID_LENGTH);
}

static int list_tips(struct published *published)
{
    struct buffer listing = {0};
    struct strlist lines = {0};
    const int result = run_git(&listing, published->remote, "list the refs of", NULL,
                               GIT_ARGS("ls-remote", ALIAS));
    strlist_split(&lines, buffer_text(&listing), listing.length, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct object_id id;
        const char *line = lines.items[i];
        if (!object_id_parse(&id, line) || text_after(line + OBJECT_ID_LENGTH, "\trefs/perf/"))
            continue;
        if (!text_ends_with(line, "^{}"))
            buffer_printf(&published->tips, "%s\n", id.hex);
        if (i + 1 == lines.count || !text_ends_with(lines.items[i + 1], "^{}"))
            strlist_add(&published->targets, id.hex);
    }
    strlist_free(&lines);
    buffer_free(&listing);
    return result;
}

/* Replacements and grafts are ours alone, and could put a private commit below a public one. */
static int walk_own_clone(struct published *published)
{
    struct repo offline = *published->remote->repo;
    struct buffer input = {0};
    struct buffer listing = {0};
    offline.is_offline = true;
    for (size_t i = 0; i < published->targets.count; i++)
        buffer_printf(&input, "%s\n", published->targets.items[i]);
    const struct git_call call = {
        .env = GIT_ARGS("GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=/dev/null"), .input = &input};
    const int result =
        repo_git(&listing, &offline, &call, GIT_ARGS("rev-list", "--ignore-missing", "--stdin"));
    add_commits(published, &listing);
    published->is_complete = !folder_has(offline.common_dir, "shallow");
    for (size_t i = 0; i < published->targets.count; i++)
        published->is_complete &= names_has(&published->commits, published->targets.items[i]);
    buffer_free(&listing);
    buffer_free(&input);
    return result;
}

/* It borrows the clone's objects, unless that is shallow: git would take its history for whole. */
static int make_scratch(const char *git_dir, const struct repo *repo)
{
    if (store_write_frame(git_dir) < 0)
        return ERROR_FAILED;
    return folder_has(repo->common_dir, "shallow") ? 0
                                                   : repo_borrow_objects(git_dir, repo->common_dir);
}

/* Fetches the commits that the clone lacks into a repository that is thrown away. */
static int walk_remote(struct published *published)
{
    struct remote scratch = *published->remote;
    struct buffer listing = {0};
    scratch.git_dir = path_join(scratch.store->path, "commits.git");
    int result = ERROR_FAILED;
    if (folder_remove(scratch.git_dir) == 0 && make_scratch(scratch.git_dir, scratch.repo) == 0)
        result = remote_list_commits(&listing, &scratch, &published->tips);
    add_commits(published, &listing);
    published->is_complete = true;
    if (folder_remove(scratch.git_dir) < 0)
        result = ERROR_FAILED;
    free(scratch.git_dir);
    buffer_free(&listing);
    return result;
}

int published_has(bool *out, struct published *published, const char *commit)
{
    int result = 0;
    if (!published->has_asked) {
        published->has_asked = true;
        result = list_tips(published);
        published->is_complete = !published->tips.length;
        if (!result && published->tips.length)
            result = walk_own_clone(published);
    }
    if (!result && !published->is_complete && !names_has(&published->commits, commit))
        result = walk_remote(published);
    *out = names_has(&published->commits, commit);
    return result;
}

void published_free(struct published *published)
{
    buffer_free(&published->tips);
    strlist_free(&published->targets);
    names_free(&published->commits);
}
