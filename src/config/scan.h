/*
 * Reads a template as a shell would, to find where each variable stands and so how its value must
 * be quoted. The result is a list of marks over the text; whatever lies between them stays as it
 * is.
 */
#ifndef PERF_CONFIG_SCAN_H
#define PERF_CONFIG_SCAN_H

#include <stdbool.h>
#include <stddef.h>

enum context {
    CONTEXT_PLAIN, /* not a command at all */
    CONTEXT_BARE,
    CONTEXT_SINGLE,
    CONTEXT_DOUBLE,
    CONTEXT_DOUBLE_BRACE, /* "${x:-here}" */
    CONTEXT_ARITHMETIC,
    CONTEXT_HEREDOC,
    CONTEXT_RAW_HEREDOC, /* <<'END' */
    CONTEXT_COMMENT,
};

enum backticks { BACKTICKS_NONE, BACKTICKS_BARE, BACKTICKS_IN_DOUBLE };

enum mark_kind {
    MARK_VARIABLE,
    MARK_DOLLAR,       /* `$$` */
    MARK_INERT_DOLLAR, /* `$$` before a variable, whose value must not become a parameter's name */
};

struct mark {
    enum mark_kind kind;
    size_t start, end;
    char *name; /* of a variable */
    enum context context;
    enum backticks backticks;
    bool in_command_name;   /* where `if` or `A=b` would be syntax */
    bool follows_parameter; /* as in `$$x$name`, where the value would lengthen the x */
};

/* A word or an operator. A redirection counts as a word. */
struct token {
    size_t start, end;
    size_t list; /* where its substitution starts, or 0 in the script itself */
    bool is_operator;
    bool is_unclear; /* it has a backtick within backticks, which the scanner does not follow */
};

struct scan {
    struct mark *marks;
    size_t count, capacity;
    struct token *tokens;
    size_t token_count, token_capacity;
    bool needs_shell;
    bool is_script;      /* it has several lines */
    const char *problem; /* why no shell could read it, or NULL */
};

void scan_command(struct scan *out, const char *text);
/* For a path or an environment value, where quotes mean nothing. */
void scan_plain(struct scan *out, const char *text);
void scan_free(struct scan *scan);

bool scan_is_name(const char *text);
/* The length of the `$name` or `${name}` that `text` starts with, or 0. */
size_t scan_reference_length(const char *text);
/* The name in such a reference, for the caller to free. */
char *scan_reference_name(const char *text);
/* Whether a name has no lower-case letters. */
bool scan_is_environment_name(const char *name);
/* Whether only a shell can run a command that starts with these `length` bytes. */
bool scan_is_shell_word(const char *word, size_t length);

#endif
