#include <stdlib.h>
#include <unistd.h>

#include "cli/command.h"
#include "mark/diff.h"
#include "mark/edit.h"
#include "mark/file.h"
#include "util/error.h"
#include "util/file.h"
#include "util/names.h"
#include "util/self.h"
#include "util/terminal.h"
#include "util/text.h"
#include "vcs/repo.h"

struct mark_options {
    bool undo;
    bool dry_run;
    bool force;
};

struct marking {
    const struct mark_options *options;
    struct mark_file *files;
    size_t count, capacity;
    struct buffer diff;
    char *folder;     /* of the latest file, since the next is likely to share its repository */
    struct repo repo; /* around that folder; empty if there is none */
};

static int plan_files(struct marking *marking, const struct strlist *paths)
{
    struct names seen = {0};
    int result = 0;
    for (size_t i = 0; i < paths->count && !result; i++) {
        struct mark_file *file = ARRAY_PUSH(marking->files, marking->count, marking->capacity);
        result = mark_file_plan(file, paths->items[i],
                                marking->options->undo ? MARK_REMOVE : MARK_INSERT);
        if (!result && names_intern(&seen, file->real_path) + 1 < marking->count)
            mark_file_free(&marking->files[--marking->count]);
    }
    names_free(&seen);
    return result;
}

static int find_repository(struct marking *marking, const struct mark_file *file)
{
    char *folder = path_parent(file->real_path);
    int result = 0;
    if (!text_equal(folder, marking->folder)) {
        repo_free(&marking->repo);
        result = repo_discover(&marking->repo, folder);
        replace_string(&marking->folder, result && result != ERROR_NOT_FOUND ? NULL : folder);
    }
    free(folder);
    return result == ERROR_NOT_FOUND ? 0 : result;
}

/* The file's path from `folder`; from the root if that is NULL or does not hold it. */
static const char *path_from(const char *folder, const struct mark_file *file)
{
    const char *rest = folder ? text_after(file->real_path, folder) : NULL;
    return (rest && *rest == '/' ? rest : file->real_path) + 1;
}

/* It also drops carriage returns, since git may be set to remove them when it commits. */
static char *without_marks(const struct buffer *source)
{
    struct buffer text = {0};
    mark_remove(&text, source);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] != '\r')
            text.data[length++] = text.data[i];
    buffer_resize(&text, length);
    return buffer_detach(&text);
}

static bool differs_only_by_marks(const struct repo *repo, const struct mark_file *file)
{
    struct buffer committed = {0};
    char *object = xformat("HEAD:%s", path_from(repo->top, file));
    const bool is_committed =
        repo_git(&committed, repo, NULL, GIT_ARGS("cat-file", "--filters", object)) == 0;
    char *theirs = without_marks(&committed);
    char *ours = without_marks(&file->before);
    const bool is_same = is_committed && text_equal(theirs, ours);
    free(ours);
    free(theirs);
    free(object);
    buffer_free(&committed);
    return is_same;
}

static int has_uncommitted_work(bool *out, struct marking *marking, const struct mark_file *file)
{
    const struct repo *repo = &marking->repo;
    struct buffer status = {0};
    int result = find_repository(marking, file);
    if (!result && repo->top)
        result = repo_git(&status, repo, NULL,
                          GIT_ARGS("status", "--porcelain", "--untracked-files=all", "--",
                                   path_from(repo->top, file)));
    *out = status.length && !differs_only_by_marks(repo, file);
    buffer_free(&status);
    return result < 0 ? error_prefix("cannot tell whether %s is committed (--force does not ask)",
                                     file->path)
                      : 0;
}

static int check_writable(const struct mark_file *file)
{
    char *folder = path_parent(file->real_path);
    const int result = access(folder, W_OK) < 0
                           ? error_set_errno("cannot replace %s in %s", file->path, folder)
                           : 0;
    free(folder);
    return result;
}

static int check_files(struct marking *marking)
{
    struct strlist refused = {0};
    int result = 0;
    for (size_t i = 0; i < marking->count && !result; i++) {
        const struct mark_file *file = &marking->files[i];
        bool is_refused = false;
        if (!mark_file_changes(file))
            continue;
        result = check_writable(file);
        if (!result && !marking->options->force)
            result = has_uncommitted_work(&is_refused, marking, file);
        if (is_refused)
            strlist_add(&refused, file->path);
    }
    char *list = strlist_join(&refused, ", ");
    if (!result && refused.count)
        result = error_set("no file was changed, because there are uncommitted changes in %s; "
                           "commit them first, or add --force",
                           list);
    free(list);
    strlist_free(&refused);
    return result;
}

static int write_files(struct marking *marking)
{
    int result = check_files(marking);
    for (size_t i = 0; i < marking->count && !result; i++)
        if (mark_file_write(&marking->files[i]) < 0)
            result =
                i ? error_prefix("stopped after %s", marking->files[i - 1].path) : ERROR_FAILED;
    return result;
}

/* Paths start where git's own would: at the top of the repository, or else here. */
static void make_diff(struct marking *marking)
{
    char *here = realpath(".", NULL);
    for (size_t i = 0; i < marking->count; i++) {
        const struct mark_file *file = &marking->files[i];
        const bool is_in_repo = find_repository(marking, file) == 0 && marking->repo.top;
        mark_add_diff(&marking->diff, path_from(is_in_repo ? marking->repo.top : here, file),
                      &file->before, &file->after);
    }
    free(here);
}

static void print_skipped_json(struct json *json, const struct mark_sites *sites)
{
    json_open_array(json, "skipped");
    for (size_t i = 0; i < sites->count; i++) {
        const struct mark_site *site = &sites->items[i];
        if (!site->doubt)
            continue;
        char *name = site->name.length ? xstrndup(site->name.text, site->name.length) : NULL;
        json_open_object(json, NULL);
        json_int(json, "line", (int64_t)site->line);
        json_text(json, "name", name);
        json_text(json, "reason", mark_doubt_explain(site->doubt));
        json_close_object(json);
        free(name);
    }
    json_close_array(json);
}

static void print_json(struct json *json, const struct marking *marking, const char *headers)
{
    json_open_object(json, NULL);
    json_open_array(json, "files");
    for (size_t i = 0; i < marking->count; i++) {
        const struct mark_file *file = &marking->files[i];
        json_open_object(json, NULL);
        json_text(json, "path", file->path);
        json_bool(json, "changed", mark_file_changes(file));
        json_int(json, "functions", (int64_t)file->changed_functions);
        print_skipped_json(json, &file->sites);
        json_close_object(json);
    }
    json_close_array(json);
    json_text(json, "include", headers);
    json_text(json, "diff", marking->options->dry_run ? buffer_text(&marking->diff) : NULL);
    json_close_object(json);
}

static void print_summary(struct buffer *out, const struct marking *marking, const char *headers)
{
    const bool is_undo = marking->options->undo;
    size_t functions = 0, files = 0;
    for (size_t i = 0; i < marking->count; i++) {
        functions += marking->files[i].changed_functions;
        files += mark_file_changes(&marking->files[i]);
    }
    if (!files) {
        buffer_add_text(out, is_undo ? "No marks to remove.\n" : "No function is left to mark.\n");
        return;
    }
    buffer_printf(out, "%s %zu function%s in %zu file%s.\n", is_undo ? "Unmarked" : "Marked",
                  functions, text_plural(functions), files, text_plural(files));
    if (is_undo || !headers)
        return;
    buffer_add_text(out, "Compile with -I");
    text_add_shell_quoted(out, headers);
    buffer_add_text(out, "\nThen run the program, and 'perf show profile.log'. "
                         "'perf mark --undo' takes the marks out.\n");
}

static void report(struct output *output, const struct marking *marking)
{
    char *headers = NULL;
    if (self_find_support(&headers, "include") < 0)
        warn_user("%s", error_message());
    for (size_t i = 0; i < marking->count && !output->is_json; i++)
        mark_file_list_skipped(&marking->files[i], marking->files[i].path);
    if (output->is_json)
        print_json(&output->json, marking, headers);
    else if (!marking->options->dry_run)
        print_summary(&output->text, marking, headers);
    else if (isatty(output->fd))
        text_add_clean_lines(&output->text, buffer_text(&marking->diff), "");
    else
        buffer_add(&output->text, buffer_text(&marking->diff), marking->diff.length);
    free(headers);
}

static int run_mark(struct invocation *invocation)
{
    struct marking marking = {.options = invocation->options.values};
    struct strlist *paths = &invocation->words;
    strlist_add_list(paths, &invocation->program);
    if (!paths->count)
        return error_set("name the C files to mark, as in 'perf mark src/*.c'");
    int result = plan_files(&marking, paths);
    if (!result && marking.options->dry_run)
        make_diff(&marking);
    else if (!result)
        result = write_files(&marking);
    if (!result)
        report(&invocation->output, &marking);
    for (size_t i = 0; i < marking.count; i++)
        mark_file_free(&marking.files[i]);
    free(marking.files);
    free(marking.folder);
    repo_free(&marking.repo);
    buffer_free(&marking.diff);
    return result;
}

static const struct option_spec specs[] = {
    {"undo", OPTION_FLAG, offsetof(struct mark_options, undo),
     .help = "take the marks out again, leaving those written by hand"},
    {"dry-run", OPTION_FLAG, offsetof(struct mark_options, dry_run),
     .help = "print the changes as a diff, and make none"},
    {"force", OPTION_FLAG, offsetof(struct mark_options, force),
     .help = "also change files that have uncommitted changes"},
};
static const struct option_table table = OPTION_TABLE(specs, struct mark_options);

const struct command mark_command = {
    .name = "mark",
    .usage = "[--undo] [--dry-run] [--force] FILE...",
    .summary = "put PROFILE into every function of C sources, or take it out",
    .description =
        "Inserts PROFILE behind the opening brace of each function, and includes\n"
        "macro_profiler.h, so that the program logs its calls to profile.log. What may be no\n"
        "function, or cannot take a mark, is skipped and listed.\n"
        "\n"
        "To leave your sources alone, let a job mark its scratch checkout instead:\n"
        "\n"
        "    collectors: {macro-log: {mark: [\"src/*.c\"]}}\n",
    .options = &table,
    .most_words = SIZE_MAX,
    .takes_program = true, /* `--` stands before files whose names look like options */
    .run = run_mark,
};
