#include "config/scan.h"

#include <ctype.h>
#include <stdlib.h>

#include "util/buffer.h"
#include "util/strlist.h"

enum { NESTING_MAX = 32 };

struct frame {
    enum context context;
    char closer;          /* or NUL */
    size_t parentheses;   /* open inside this frame */
    size_t word_start;    /* for a frame that holds commands */
    bool in_command_name; /* likewise */
    size_t start;
};

struct scanner {
    struct scan *out;
    const char *text;
    size_t at;
    struct frame frames[NESTING_MAX];
    size_t depth;
    enum backticks backticks;
    size_t parameter_end;      /* where the shell's latest `$name` ended */
    struct strlist delimiters; /* of here-documents, each after 'q' if quoted or else 'u' */
    size_t next_delimiter;
};

/* The length of the variable name that `text` starts with, or 0. */
static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return isdigit((unsigned char)*text) ? 0 : length;
}

bool scan_is_name(const char *text)
{
    return *text && !text[name_length(text)];
}

size_t scan_reference_length(const char *text)
{
    if (*text != '$')
        return 0;
    const bool is_braced = text[1] == '{';
    const size_t length = name_length(text + 1 + is_braced);
    if (!length || (is_braced && text[2 + length] != '}'))
        return 0;
    return length + (is_braced ? 3 : 1);
}

char *scan_reference_name(const char *text)
{
    text += text[1] == '{' ? 2 : 1;
    return xstrndup(text, name_length(text));
}

bool scan_is_environment_name(const char *name)
{
    return !strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
}

static bool is_listed(const char *list, const char *word, size_t length)
{
    while (*list) {
        const size_t listed = strcspn(list, " ");
        if (listed == length && memcmp(list, word, length) == 0)
            return true;
        list += listed + (list[listed] == ' ');
    }
    return false;
}

/* Whether the name of a command is still to come after this word. */
static bool precedes_command(const char *word, size_t length)
{
    const size_t name = name_length(word);
    return (name && name < length && word[name] == '=') ||
           is_listed("! { do elif else if then until while", word, length);
}

bool scan_is_shell_word(const char *word, size_t length)
{
    return precedes_command(word, length) ||
           is_listed(". : } alias break case cd command continue done esac eval exec exit export "
                     "fi for getopts hash local read readonly return set shift source times trap "
                     "type ulimit umask unalias unset wait",
                     word, length);
}

static struct frame *top(struct scanner *scanner)
{
    return &scanner->frames[scanner->depth];
}

static void complain(struct scanner *scanner, const char *problem)
{
    if (!scanner->out->problem)
        scanner->out->problem = problem;
}

static void push(struct scanner *scanner, enum context context, char closer)
{
    if (scanner->depth + 1 == NESTING_MAX)
        complain(scanner, "quotes and substitutions are nested too deeply, past the limit of 31 "
                          "levels; move the command into a script");
    else
        scanner->frames[++scanner->depth] =
            (struct frame){context, closer, 0, scanner->at, true, scanner->at};
}

static void add_mark(struct scanner *scanner, enum mark_kind kind, size_t length)
{
    struct scan *out = scanner->out;
    struct mark *mark = ARRAY_PUSH(out->marks, out->count, out->capacity);
    *mark = (struct mark){
        .kind = kind,
        .start = scanner->at,
        .end = scanner->at + length,
        .name = kind == MARK_VARIABLE ? scan_reference_name(scanner->text + scanner->at) : NULL,
        .context = top(scanner)->context,
        .backticks = scanner->backticks,
        .in_command_name = top(scanner)->in_command_name,
        .follows_parameter = scanner->at && scanner->parameter_end == scanner->at,
    };
    scanner->at += length;
    /* Our own PWD is not the folder that the command runs in. */
    if (mark->name && strcmp(mark->name, "PWD") == 0)
        out->needs_shell = true;
}

static void add_token(struct scanner *scanner, size_t start, size_t end, bool is_operator)
{
    struct scan *out = scanner->out;
    *ARRAY_PUSH(out->tokens, out->token_count, out->token_capacity) = (struct token){
        .start = start,
        .end = end,
        .list = top(scanner)->start,
        .is_operator = is_operator,
        .is_unclear = scanner->backticks && memmem(scanner->text + start, end - start, "\\`", 2),
    };
}

/* Continued lines and comments are no words. */
static void add_word_token(struct scanner *scanner, size_t end)
{
    const char *text = scanner->text;
    size_t start = top(scanner)->word_start;
    while (start + 2 <= end && text[start] == '\\' && text[start + 1] == '\n')
        start += 2;
    if (start < end && text[start] != '#')
        add_token(scanner, start, end, false);
}

/* Joins the character to the token before it, where the two are one, as in && and >|. */
static void add_operator_token(struct scanner *scanner, char character, size_t start)
{
    const struct scan *out = scanner->out;
    const struct frame *frame = top(scanner);
    struct token *last = out->token_count ? &out->tokens[out->token_count - 1] : NULL;
    const bool is_single = last && last->start + 1 == start && last->end == start;
    const char *before = is_single ? scanner->text + last->start : "";
    const bool ends_list = character == ')' && frame->closer == ')' && !frame->parentheses;
    if ((*before == character && strchr("|&;", character)) ||
        ((*before == '<' || *before == '>') && strchr("|&", character)))
        last->end++;
    else if (character != ' ' && character != '\t' && !ends_list)
        add_token(scanner, start, start + 1, character != '<' && character != '>');
}

/* Takes one character, undoing the extra layer of backslashes that backticks have. */
static char take(struct scanner *scanner)
{
    const char *at = scanner->text + scanner->at;
    const char *escaped = scanner->backticks == BACKTICKS_IN_DOUBLE ? "\\`$\"" : "\\`$";
    const bool is_pair = scanner->backticks && at[0] == '\\' && at[1] && strchr(escaped, at[1]);
    scanner->at += (size_t)(*at != '\0') + is_pair;
    return at[is_pair];
}

static bool is_literal(enum context context)
{
    return context == CONTEXT_PLAIN || context == CONTEXT_SINGLE ||
           context == CONTEXT_RAW_HEREDOC || context == CONTEXT_COMMENT;
}

/* Reads what follows a dollar sign that the shell will see. */
static void open_expansion(struct scanner *scanner)
{
    const char *at = scanner->text + scanner->at;
    scanner->out->needs_shell = true;
    if (at[0] == '(' && at[1] == '(') {
        scanner->at++;
        push(scanner, CONTEXT_ARITHMETIC, ')');
    } else if (at[0] == '(') {
        scanner->at++;
        push(scanner, CONTEXT_BARE, ')');
    } else if (at[0] == '{') {
        scanner->at++;
        push(scanner, top(scanner)->context == CONTEXT_BARE ? CONTEXT_BARE : CONTEXT_DOUBLE_BRACE,
             '}');
    } else if (at[0] == '$' && at[1] == '$') {
        add_mark(scanner, MARK_DOLLAR, 2);
    } else {
        scanner->parameter_end = scanner->at + name_length(at);
    }
}

static void read_dollar(struct scanner *scanner)
{
    const char *at = scanner->text + scanner->at;
    const bool is_live = !is_literal(top(scanner)->context);
    const size_t reference = scan_reference_length(at);
    if (reference) {
        add_mark(scanner, MARK_VARIABLE, reference);
        return;
    }
    if (is_live && at[1] == '$' && scan_reference_length(at + 2)) {
        add_mark(scanner, MARK_INERT_DOLLAR, 2);
        return;
    }
    if (at[1] == '$')
        add_mark(scanner, MARK_DOLLAR, 2);
    else
        scanner->at++;
    if (is_live)
        open_expansion(scanner);
}

static void read_backtick(struct scanner *scanner)
{
    scanner->at++;
    scanner->out->needs_shell = true;
    if (!scanner->backticks) {
        const bool in_double = top(scanner)->context == CONTEXT_DOUBLE;
        scanner->backticks = in_double ? BACKTICKS_IN_DOUBLE : BACKTICKS_BARE;
        push(scanner, CONTEXT_BARE, '`');
    } else if (top(scanner)->closer == '`') {
        add_word_token(scanner, scanner->at - 1);
        scanner->backticks = BACKTICKS_NONE;
        scanner->depth--;
    } else {
        complain(scanner, "a quote or bracket inside `...` is never closed");
    }
}

/* Reads the word after `<<`. */
static void read_delimiter(struct scanner *scanner)
{
    struct buffer word = {0};
    const char *at = scanner->text + scanner->at + 1;
    at += *at == '-';
    at += strspn(at, " \t");
    buffer_add_char(&word, 'u');
    for (; *at && !strchr(" \t\n;&|<>()", *at); at++) {
        if (strchr("'\"\\", *at))
            word.data[0] = 'q';
        else
            buffer_add_char(&word, *at);
    }
    if (word.length > 1)
        strlist_add(&scanner->delimiters, word.data);
    buffer_free(&word);
    scanner->at = (size_t)(at - scanner->text);
}

/* At the start of a line, enters and leaves here-documents. */
static void start_line(struct scanner *scanner)
{
    while (scanner->next_delimiter < scanner->delimiters.count) {
        const char *delimiter = scanner->delimiters.items[scanner->next_delimiter];
        const size_t outside = scanner->depth - (top(scanner)->context != CONTEXT_BARE);
        if (outside == scanner->depth)
            push(scanner, *delimiter == 'q' ? CONTEXT_RAW_HEREDOC : CONTEXT_HEREDOC, '\0');
        const char *line = scanner->text + scanner->at;
        line += strspn(line, "\t");
        const size_t length = strcspn(line, "\n");
        if (!is_listed(delimiter + 1, line, length))
            return;
        scanner->at = (size_t)(line - scanner->text) + length + (line[length] == '\n');
        scanner->depth = outside;
        scanner->next_delimiter++;
        top(scanner)->word_start = scanner->at;
    }
}

static void end_word(struct scanner *scanner, size_t end)
{
    struct frame *frame = top(scanner);
    const char *word = scanner->text + frame->word_start;
    add_word_token(scanner, end);
    if (end > frame->word_start && frame->in_command_name) {
        scanner->out->needs_shell |= scan_is_shell_word(word, end - frame->word_start);
        frame->in_command_name = precedes_command(word, end - frame->word_start);
    }
    frame->word_start = scanner->at;
}

static void read_parenthesis(struct scanner *scanner, char character)
{
    struct frame *frame = top(scanner);
    if (character == '(')
        frame->parentheses++;
    else if (character == ')' && frame->parentheses)
        frame->parentheses--;
    else if (character == ')' && frame->closer == ')')
        scanner->depth--;
}

static void read_bare(struct scanner *scanner, char character, size_t start)
{
    struct frame *frame = top(scanner);
    scanner->out->needs_shell |= strchr("|&;<>()*?[~#\n", character) != NULL;
    if (character == '\'' || character == '"') {
        push(scanner, character == '"' ? CONTEXT_DOUBLE : CONTEXT_SINGLE, character);
    } else if (frame->closer == '}') {
        scanner->depth -= character == '}';
    } else if (character == '#' && start == frame->word_start) {
        push(scanner, CONTEXT_COMMENT, '\0');
    } else if (strchr(" \t\n|&;<>()", character)) {
        end_word(scanner, start);
        add_operator_token(scanner, character, start);
        frame->in_command_name |= strchr("\n|&;()", character) != NULL;
        read_parenthesis(scanner, character);
        if (character == '<' && scanner->text[scanner->at] == '<')
            read_delimiter(scanner);
        if (character == '\n') {
            scanner->out->is_script = true;
            start_line(scanner);
        }
    }
}

static void read_character(struct scanner *scanner)
{
    const struct frame *frame = top(scanner);
    const size_t start = scanner->at;
    const char character = take(scanner);
    if (character == '\\' && !is_literal(frame->context))
        take(scanner);
    else if (frame->context == CONTEXT_BARE)
        read_bare(scanner, character, start);
    else if (frame->context == CONTEXT_ARITHMETIC)
        read_parenthesis(scanner, character);
    else if (character == frame->closer)
        scanner->depth--;
    else if (frame->context == CONTEXT_DOUBLE_BRACE && character == '"')
        push(scanner, CONTEXT_DOUBLE, '"');
    else if (character == '\n' &&
             (frame->context == CONTEXT_HEREDOC || frame->context == CONTEXT_RAW_HEREDOC))
        start_line(scanner);
}

static void check_closed(struct scanner *scanner)
{
    for (; scanner->depth; scanner->depth--) {
        const char closer = top(scanner)->closer;
        if (closer == '\'')
            complain(scanner, "a single quote (') is never closed; close it, or write \\'");
        else if (closer == '"')
            complain(scanner, "a double quote (\") is never closed; close it, or write \\\"");
        else if (closer == '`')
            complain(scanner, "a backtick (`) is never closed; close it, or write \\`");
        else if (closer)
            complain(scanner, closer == ')' ? "a $( is never closed" : "a ${ is never closed");
    }
}

static void scan_text(struct scan *out, const char *text, enum context outermost)
{
    *out = (struct scan){0};
    struct scanner scanner = {out, text, .frames = {{outermost, .in_command_name = true}}};
    while (text[scanner.at]) {
        const char *at = text + scanner.at;
        const enum context context = top(&scanner)->context;
        if (*at == '$')
            read_dollar(&scanner);
        else if (context == CONTEXT_PLAIN && at[0] == '\\' && at[1] == '$')
            add_mark(&scanner, MARK_DOLLAR, 2);
        else if (context == CONTEXT_COMMENT && (*at == '\n' || (*at == '`' && scanner.backticks)))
            scanner.depth--;
        else if (*at == '`' && (scanner.backticks || !is_literal(context)))
            read_backtick(&scanner);
        else
            read_character(&scanner);
    }
    check_closed(&scanner);
    end_word(&scanner, scanner.at);
    strlist_free(&scanner.delimiters);
}

void scan_command(struct scan *out, const char *text)
{
    scan_text(out, text, CONTEXT_BARE);
}

void scan_plain(struct scan *out, const char *text)
{
    scan_text(out, text, CONTEXT_PLAIN);
}

void scan_free(struct scan *scan)
{
    for (size_t i = 0; i < scan->count; i++)
        free(scan->marks[i].name);
    free(scan->marks);
    free(scan->tokens);
    *scan = (struct scan){0};
}
