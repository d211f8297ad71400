/* The files of tools that we do not read, or that were written without the right flag. */
#ifndef PERF_FORMATS_UNREAD_H
#define PERF_FORMATS_UNREAD_H

/* What the file is and what to do, to follow its name in a message; or NULL if we cannot tell. */
const char *unread_advise(const char *start);

#endif
