/* From a remote's URL to the pages where its forge shows commits. */
#ifndef PERF_SITE_FORGE_H
#define PERF_SITE_FORGE_H

/*
 * What to put before a commit's id, such as "https://github.com/owner/name/commit/"; or NULL if
 * the URL names no known forge. It never holds the URL's user name, password or query.
 */
char *forge_commit_prefix(const char *remote_url);
/* The page of a line of a file at a commit, from such a prefix. `path` starts at the tree's top. */
char *forge_line_address(const char *prefix, const char *commit, const char *path, unsigned line);

#endif
