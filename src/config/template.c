#include "config/template.h"

#include <stdlib.h>

#include "config/pipes.h"
#include "config/scan.h"
#include "util/error.h"
#include "util/text.h"

void template_list_variables(struct strlist *names, const char *text)
{
    struct scan scan;
    scan_command(&scan, text ? text : "");
    for (size_t i = 0; i < scan.count; i++)
        if (scan.marks[i].name && !strlist_has(names, scan.marks[i].name))
            strlist_add(names, scan.marks[i].name);
    scan_free(&scan);
}

bool template_uses(const char *text, const char *name)
{
    struct strlist names = {0};
    template_list_variables(&names, text);
    const bool uses = strlist_has(&names, name);
    strlist_free(&names);
    return uses;
}

static const char *inherited_value(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

char *template_expand(const char *text, const struct strlist *variables)
{
    struct buffer out = {0};
    struct scan scan;
    size_t done = 0;
    scan_plain(&scan, text);
    for (size_t i = 0; i < scan.count; i++) {
        const struct mark *mark = &scan.marks[i];
        const char *value = mark->name ? strlist_lookup(variables, mark->name) : "$";
        buffer_add(&out, text + done, mark->start - done);
        buffer_add_text(&out, value ? value : inherited_value(mark->name));
        done = mark->end;
    }
    buffer_add_text(&out, text + done);
    scan_free(&scan);
    return buffer_detach(&out);
}

static void add_escaped(struct buffer *out, const char *text, const char *special, char escape)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            buffer_add_char(out, escape);
        buffer_add_char(out, *text);
    }
}

/* Adds a character between single quotes. `dollar` is "$" in a script and "$$" in a template. */
static void add_single_quoted(struct buffer *out, char character, const char *dollar)
{
    if (character == '\'')
        buffer_add_text(out, "'\\''");
    else if (character == '$')
        buffer_add_text(out, dollar);
    else
        buffer_add_char(out, character);
}

static void add_all_single_quoted(struct buffer *out, const char *value, const char *dollar)
{
    for (; *value; value++)
        add_single_quoted(out, *value, dollar);
}

/* Even a harmless value can turn into syntax by its place: `if`, `A=b`, the 2 of `2>file`. */
static bool can_stand_bare(const char *value, const struct mark *mark, char next)
{
    if (!text_is_shell_safe(value) || mark->follows_parameter || next == '<' || next == '>')
        return false;
    return !mark->in_command_name ||
           !(strchr(value, '=') || next == '=' || scan_is_shell_word(value, strlen(value)));
}

static bool is_integer(const char *text)
{
    text += *text == '-';
    return *text && !text[strspn(text, "0123456789")];
}

/* Why no quoting can keep the value from being read as syntax there, or NULL. */
static const char *find_obstacle(const char *value, const struct mark *mark)
{
    if (mark->context == CONTEXT_ARITHMETIC && !is_integer(value))
        return "inside $((...)) it must be a whole number";
    if ((mark->context == CONTEXT_HEREDOC || mark->context == CONTEXT_RAW_HEREDOC) &&
        strchr(value, '\n'))
        return "inside a here-document it must be one line";
    return NULL;
}

static void add_value(struct buffer *out, const char *value, const struct mark *mark, char next,
                      const char *dollar)
{
    const char *quote = "";
    switch (mark->context) {
    case CONTEXT_BARE:
    case CONTEXT_SINGLE:
        if (mark->context == CONTEXT_BARE && !can_stand_bare(value, mark, next))
            quote = "'";
        buffer_add_text(out, quote);
        add_all_single_quoted(out, value, dollar);
        break;
    case CONTEXT_DOUBLE:
    case CONTEXT_DOUBLE_BRACE:
        if (mark->context == CONTEXT_DOUBLE_BRACE)
            quote = "\"";
        buffer_add_text(out, mark->follows_parameter && !*quote ? "\"\"" : quote);
        add_escaped(out, value, "$`\\\"", '\\');
        break;
    case CONTEXT_HEREDOC:
        add_escaped(out, value, "$`\\", '\\');
        break;
    default:
        add_escaped(out, value, dollar[1] ? "$" : "", '$');
    }
    buffer_add_text(out, quote);
}

/* Lets the shell look the name up, so that it sees what `cd` and `export` have changed. */
static void add_shell_lookup(struct buffer *out, const struct mark *mark)
{
    if (mark->context == CONTEXT_SINGLE)
        buffer_printf(out, "'\"${%s}\"'", mark->name);
    else if (mark->context == CONTEXT_BARE)
        buffer_printf(out, "\"${%s}\"", mark->name);
    else
        buffer_printf(out, "${%s}", mark->name);
}

/* Moves `piece` to the end of `out`, with the extra backslashes that backticks take away. */
static void add_piece(struct buffer *out, struct buffer *piece, enum backticks backticks)
{
    static const char *const special[] = {
        [BACKTICKS_NONE] = "", [BACKTICKS_BARE] = "\\`", [BACKTICKS_IN_DOUBLE] = "\\`\""};
    add_escaped(out, buffer_text(piece), special[backticks], '\\');
    buffer_free(piece);
}

static void bind_mark(struct buffer *out, const char *command, const struct mark *mark,
                      const struct strlist *variables)
{
    const char *value = mark->name ? strlist_lookup(variables, mark->name) : NULL;
    const char next = command[mark->end];
    if (mark->kind == MARK_INERT_DOLLAR)
        buffer_add_text(out, "\\$");
    else if (value && mark->context != CONTEXT_COMMENT && !find_obstacle(value, mark))
        add_value(out, value, mark, next, "$$");
    else if (mark->name && next == '$')
        buffer_printf(out, "${%s}", mark->name); /* a value may come to follow it */
    else
        buffer_add(out, command + mark->start, mark->end - mark->start);
}

char *template_bind(const char *command, const struct strlist *variables)
{
    struct buffer out = {0};
    struct scan scan;
    size_t done = 0;
    scan_command(&scan, command);
    for (size_t i = 0; i < scan.count; i++) {
        struct buffer piece = {0};
        buffer_add(&out, command + done, scan.marks[i].start - done);
        bind_mark(&piece, command, &scan.marks[i], variables);
        add_piece(&out, &piece, scan.marks[i].backticks);
        done = scan.marks[i].end;
    }
    buffer_add_text(&out, command + done);
    scan_free(&scan);
    return buffer_detach(&out);
}

static int render_mark(struct buffer *out, const struct mark *mark, char next, bool has_shell,
                       const struct strlist *variables)
{
    if (mark->context == CONTEXT_COMMENT)
        return 0;
    if (!mark->name) {
        buffer_add_text(out, mark->kind == MARK_INERT_DOLLAR ? "\\$" : "$");
        return 0;
    }
    const char *value = strlist_lookup(variables, mark->name);
    if (!value && !scan_is_environment_name(mark->name))
        return error_set("$%s is not defined; write $$%s to hand it to the shell", mark->name,
                         mark->name);
    if (!value && has_shell && mark->context != CONTEXT_RAW_HEREDOC) {
        add_shell_lookup(out, mark);
        return 0;
    }
    value = value ? value : inherited_value(mark->name);
    const char *obstacle = find_obstacle(value, mark);
    if (obstacle)
        return error_set("$%s is '%s', but %s", mark->name, value, obstacle);
    add_value(out, value, mark, next, "$");
    return 0;
}

static int render_script(struct buffer *out, const char *command, const struct scan *scan,
                         const struct strlist *variables)
{
    size_t done = 0;
    if (scan->is_script)
        buffer_add_text(out, "set -e; ");
    for (size_t i = 0; i < scan->count; i++) {
        const struct mark *mark = &scan->marks[i];
        struct buffer piece = {0};
        buffer_add(out, command + done, mark->start - done);
        if (render_mark(&piece, mark, command[mark->end], scan->needs_shell, variables) < 0)
            return ERROR_FAILED;
        add_piece(out, &piece, mark->backticks);
        done = mark->end;
    }
    buffer_add_text(out, command + done);
    return 0;
}

/* Splits a script that has nothing but blanks, quotes and backslashes for syntax. */
static void split_words(struct strlist *words, const char *at)
{
    struct buffer word = {0};
    bool in_word = false;
    char quote = '\0';
    for (; *at; at++) {
        const bool escapes =
            *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("$`\\\"\n", at[1])));
        if (escapes && at[1] == '\n') {
            at++;
        } else if (!quote && (*at == ' ' || *at == '\t')) {
            if (in_word)
                strlist_take(words, buffer_detach(&word));
            in_word = false;
        } else {
            in_word = true;
            at += escapes;
            if (!escapes && *at == quote)
                quote = '\0';
            else if (!escapes && !quote && (*at == '\'' || *at == '"'))
                quote = *at;
            else
                buffer_add_char(&word, *at);
        }
    }
    if (in_word)
        strlist_take(words, buffer_detach(&word));
}

int template_build_argv(struct strlist *argv, const char *command, const struct strlist *variables)
{
    struct buffer script = {0};
    struct scan scan;
    const size_t before = argv->count;
    char *guarded = pipes_guard(&script, command);
    scan_command(&scan, guarded);
    int result = scan.problem ? error_set("%s", scan.problem)
                              : render_script(&script, guarded, &scan, variables);
    if (result < 0)
        goto done;
    if (scan.needs_shell)
        strlist_add_array(argv, (const char *const[]){"/bin/sh", "-c", buffer_text(&script), NULL});
    else
        split_words(argv, buffer_text(&script));
    if (argv->count == before)
        result = error_set("the command is empty");
done:
    free(guarded);
    buffer_free(&script);
    scan_free(&scan);
    return result;
}

static size_t kept_reference_length(const char *at, const char *const *kept)
{
    const size_t length = scan_reference_length(at);
    if (!length || !kept)
        return length;
    char *name = scan_reference_name(at);
    const bool is_kept = text_is_one_of(name, kept);
    free(name);
    return is_kept ? length : 0;
}

static void add_word(struct buffer *out, const char *word, const char *const *kept)
{
    struct buffer inside = {0};
    bool is_bare = *word && (out->length || !scan_is_shell_word(word, strlen(word)));
    while (*word) {
        const size_t reference = kept_reference_length(word, kept);
        if (reference) {
            buffer_add(&inside, word, reference);
            word += reference;
            continue;
        }
        is_bare &= text_is_shell_safe((const char[]){*word, '\0'});
        add_single_quoted(&inside, *word, "$$");
        word += !kept && text_after(word, "$$") ? 2 : 1;
    }
    const char *quote = is_bare ? "" : "'";
    buffer_printf(out, "%s%s%s%s", out->length ? " " : "", quote, buffer_text(&inside), quote);
    buffer_free(&inside);
}

char *template_from_words(const char *const *words, const char *const *kept)
{
    struct buffer out = {0};
    for (; *words; words++)
        add_word(&out, *words, kept);
    return buffer_detach(&out);
}
