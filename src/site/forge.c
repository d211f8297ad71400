#include "site/forge.h"

#include <ctype.h>
#include <stdlib.h>

#include "util/text.h"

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

char *forge_commit_prefix(const char *remote_url)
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

char *forge_line_address(const char *prefix, const char *commit, const char *path, unsigned line)
{
    const bool is_bitbucket = text_ends_with(prefix, "/commits/");
    const bool has_blobs =
        text_matches("http*://github.*", prefix) || text_ends_with(prefix, "/-/commit/");
    const bool is_sourcehut = text_after(prefix, "https://git.sr.ht/") != NULL;
    struct buffer out = {0};
    buffer_add(&out, prefix, strlen(prefix) - strlen(is_bitbucket ? "commits/" : "commit/"));
    buffer_printf(&out, "%s/%s/%s",
                  is_bitbucket   ? "src"
                  : has_blobs    ? "blob"
                  : is_sourcehut ? "tree"
                                 : "src/commit",
                  commit, is_sourcehut ? "item/" : "");
    for (; *path; path++)
        if (*path != '%' && strchr(PATH_CHARACTERS, *path))
            buffer_add_char(&out, *path);
        else
            buffer_printf(&out, "%%%02X", (unsigned char)*path);
    buffer_printf(&out, "#%s%u", is_bitbucket ? "lines-" : "L", line);
    return buffer_detach(&out);
}
