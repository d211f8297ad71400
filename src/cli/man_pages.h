/* The manual pages, made from the tables of commands, plug-ins, options and config keys. */
#ifndef PERF_CLI_MAN_PAGES_H
#define PERF_CLI_MAN_PAGES_H

/* Writes them to man1, man5 and man7 in `folder`, which it makes. */
int man_pages_write(const char *folder);

#endif
