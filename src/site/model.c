#include "site/model.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/hash.h"
#include "util/text.h"

/* From a remote's URL to the pages where its forge shows commits. */

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789.-_"
#define PATH_CHARACTERS HOST_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ/~%+"

struct forge {
    const char *host;     /* a glob */
    const char *web_host; /* NULL if it is the same */
    const char *commits;
};

/* The first match counts. "github.com-work" is the usual form of an alias in ssh's settings. */
static const struct forge forges[] = {
    {"ssh.github.com", "github.com", "commit"},
    {"github.com-*", "github.com", "commit"},
    {"github.*", NULL, "commit"},
    {"altssh.gitlab.com", "gitlab.com", "-/commit"},
    {"gitlab.com-*", "gitlab.com", "-/commit"},
    {"gitlab.*", NULL, "-/commit"},
    {"altssh.bitbucket.org", "bitbucket.org", "commits"},
    {"bitbucket.org", NULL, "commits"},
    {"codeberg.org", NULL, "commit"},
    {"gitea.*", NULL, "commit"},
    {"forgejo.*", NULL, "commit"},
    {"git.sr.ht", NULL, "commit"},
};

/* It points into the URL, which has been cut up. */
struct address {
    const char *scheme, *host, *port, *path;
};

static bool is_made_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

static char *trim_path(char *path)
{
    size_t length = strcspn(path, "?#");
    while (length && path[length - 1] == '/')
        length--;
    path[length] = '\0';
    if (text_ends_with(path, ".git"))
        path[length - strlen(".git")] = '\0';
    return path + strspn(path, "/");
}

/* Takes scheme://user@host:port/path and user@host:path. */
static bool split_url(struct address *out, char *url)
{
    const bool is_plain = text_after(url, "http://") != NULL;
    const bool is_web = is_plain || text_after(url, "https://");
    char *slashes = strstr(url, "://");
    char *host = slashes ? slashes + strlen("://") : url;
    char *path = strchr(host, slashes ? '/' : ':');
    if (!path)
        return false;
    *path++ = '\0';
    char *user_end = strrchr(host, '@');
    host = user_end ? user_end + 1 : host;
    char *port = strchr(host, ':');
    if (port)
        *port++ = '\0';
    for (char *at = host; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    *out =
        (struct address){is_plain ? "http" : "https", host, is_web ? port : NULL, trim_path(path)};
    return is_made_of(host, HOST_CHARACTERS) && is_made_of(out->path, PATH_CHARACTERS) &&
           (!port || is_made_of(port, "0123456789"));
}

/*
 * What to put before a commit's id, such as "https://github.com/owner/name/commit/"; or NULL if
 * the URL names no known forge. It never holds the URL's user name, password or query.
 */
static char *forge_commit_prefix(const char *remote_url)
{
    char *url = xstrdup(remote_url ? remote_url : "");
    char *prefix = NULL;
    struct address address;
    const bool is_sound = split_url(&address, url);
    for (size_t i = 0; is_sound && !prefix && i < COUNT_OF(forges); i++)
        if (text_matches(forges[i].host, address.host))
            prefix = xformat("%s://%s%s%s/%s/%s/", address.scheme,
                             forges[i].web_host ? forges[i].web_host : address.host,
                             address.port ? ":" : "", address.port ? address.port : "",
                             address.path, forges[i].commits);
    free(url);
    return prefix;
}

uint64_t site_job_id(const char *job, const char *collector, const char *machine)
{
    return hash_text(hash_text(hash_text(HASH_START, job), collector), machine);
}

uint64_t site_series_id(const struct profile_summary *profile, const struct series_summary *series)
{
    const uint64_t job = site_job_id(profile->job, profile->collector, NULL);
    return hash_text(hash_text(job, series->name), series->metric);
}

char *site_series_name(const struct profile_summary *profile, const struct series_summary *series)
{
    return summary_is_named_after_job(profile, series)
               ? xstrdup(profile->job)
               : xformat("%s: %s", profile->job, series->name);
}

static void group_series(struct site *site)
{
    struct names ids = {0};
    for (size_t i = 0; i < site->commits.timeline.count; i++) {
        const struct timeline_series *line = &site->commits.timeline.series[i];
        if (timeline_newest(line)->series->traits.is_detail)
            continue;
        const uint64_t id = site_series_id(line->profile, timeline_newest(line)->series);
        char *name = xformat("%" PRIx64, id);
        const size_t number = names_intern(&ids, name);
        struct site_series *series =
            number < site->series_count
                ? &site->series[number]
                : ARRAY_PUSH(site->series, site->series_count, site->series_capacity);
        series->id = id;
        series->lines = array_reserve(series->lines, &series->capacity, series->count + 1,
                                      sizeof(struct timeline_series *));
        series->lines[series->count++] = line;
        site->has_machines |=
            !text_equal(line->profile->machine, site->commits.timeline.series[0].profile->machine);
        free(name);
    }
    names_free(&ids);
}

int site_open(struct site *out, const struct site_request *request)
{
    *out = (struct site){.request = request};
    char *remote = repo_git_line(request->range.repo, GIT_ARGS("remote", "get-url", "origin"));
    out->forge = forge_commit_prefix(remote);
    free(remote);
    if (commit_range_load(&out->commits, &request->range) < 0)
        return ERROR_FAILED;
    for (size_t i = out->commits.count; i-- > 0;)
        if (out->commits.summaries[i].count && ++out->measured_count <= SITE_RECENT_COMMITS)
            out->first_recent = i;
    group_series(out);
    return 0;
}

void site_free(struct site *site)
{
    for (size_t i = 0; i < site->series_count; i++)
        free(site->series[i].lines);
    free(site->series);
    commit_range_free(&site->commits);
    free(site->forge);
}
