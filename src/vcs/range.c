#include "vcs/range.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <time.h>

#include "util/error.h"
#include "util/names.h"

/* git makes some other date of 2024-13-45. */
static bool is_impossible(const char *date)
{
    struct tm parts = {0};
    return fnmatch("[0-9][0-9][0-9][0-9]-*", date, 0) == 0 && !strptime(date, "%Y-%m-%d", &parts);
}

/* Unlike `git log --since`, which takes any nonsense for "now", an expiry date is checked. */
static int read_date(uint64_t *out, const struct repo *repo, const char *date)
{
    /* git would complete a bare day with the present time of day. */
    const bool is_day = fnmatch("[0-9][0-9][0-9][0-9][-/.]*[0-9]", date, 0) == 0 &&
                        !date[strspn(date, "0123456789-/.")];
    char *setting = xformat("perf.since=%s%s", date, is_day ? " 00:00:00" : "");
    struct buffer seconds = {0};
    int result = repo_git(&seconds, repo, &(struct git_call){.env = GIT_ARGS("TZ=UTC0")},
                          GIT_ARGS("-c", setting, "config", "--type=expiry-date", "perf.since"));
    if (result == ERROR_FAILED || is_impossible(date))
        result = error_set("--since: '%s' is no date; write 2024-03-01 or '6 months ago'", date);
    *out = strtoull(buffer_text(&seconds), NULL, 10);
    buffer_free(&seconds);
    free(setting);
    return result;
}

static int find_tagged(struct names *tagged, const struct repo *repo)
{
    struct strlist lines = {0};
    const int result =
        repo_git_list(&lines, repo, '\n', GIT_ARGS("rev-list", "--no-walk", "--tags", "--"));
    for (size_t i = 0; i < lines.count; i++)
        names_intern(tagged, lines.items[i]);
    strlist_free(&lines);
    return result;
}

/* Lines of "TIME ID". In the order of dates, a history that is cut short only loses its end. */
static int list_dated(struct strlist *lines, const struct repo *repo, const char *revisions,
                      bool first_parent)
{
    if (*revisions == '-')
        return error_set("'%s' is not a revision", revisions);
    struct strlist arguments = {0};
    strlist_add_array(&arguments, GIT_ARGS("rev-list", "--date-order", "--timestamp"));
    if (first_parent)
        strlist_add(&arguments, "--first-parent");
    strlist_add_array(&arguments, GIT_ARGS(revisions, "--"));
    const int result = repo_git_list(lines, repo, '\n', strlist_array(&arguments));
    strlist_free(&arguments);
    if (result == ERROR_FAILED)
        error_record("cannot list the commits of %s: %.*s%s", revisions,
                     (int)strcspn(error_message(), "\n"), error_message(), repo_shallow_hint(repo));
    return result;
}

int range_list(struct range *out, const struct repo *repo, const char *revisions,
               const struct thinning *thinning)
{
    struct strlist lines = {0};
    struct names tagged = {0};
    uint64_t since = 0;
    int64_t passed = 0;
    *out = (struct range){0};
    int result = thinning->since ? read_date(&since, repo, thinning->since) : 0;
    if (!result && thinning->tags)
        result = find_tagged(&tagged, repo);
    if (result == 0)
        result = list_dated(&lines, repo, revisions, thinning->first_parent);
    for (size_t i = 0; i < lines.count && !result; i++) {
        struct object_id id;
        char *rest = NULL;
        if (strtoull(lines.items[i], &rest, 10) < since || !*rest ||
            !object_id_parse(&id, rest + 1) || (thinning->tags && !names_has(&tagged, id.hex)))
            continue;
        if (!thinning->every || passed++ % thinning->every == 0)
            *ARRAY_PUSH(out->commits, out->count, out->capacity) = id;
    }
    names_free(&tagged);
    strlist_free(&lines);
    return result;
}
