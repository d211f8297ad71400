/*
 * perf-assembler: compilers call it as `as`. It adds counters to the assembly, and hands that to
 * the real assembler. Whatever it cannot rewrite, it passes on as it is.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "instrument/assembler/rewrite.h"
#include "instrument/shim/folder.h"
#include "util/child.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

enum { EXIT_CANNOT_RUN = 127 };

struct call {
    struct strlist options; /* the assembler, and its arguments without the input */
    const char *input;      /* or NULL for stdin */
    bool is_plain;          /* it assembles one input for x86-64 */
};

static void read_call(struct call *out, const char *assembler, char **words)
{
    static const char *const with_value[] = {"-o", "-I", "--defsym", "--MD", "--debug-prefix-map",
                                             NULL};
    size_t inputs = 0;
    *out = (struct call){0};
    strlist_add(&out->options, assembler);
    for (; *words; words++) {
        if (**words != '-' || text_equal(*words, "-")) {
            out->input = **words == '-' ? NULL : *words;
            inputs += **words == '@' ? 2 : 1;
            continue;
        }
        strlist_add(&out->options, *words);
        if (text_is_one_of(*words, with_value) && words[1])
            strlist_add(&out->options, *++words);
    }
    out->is_plain = inputs <= 1 && strlist_has(&out->options, "--64") &&
                    strlist_has(&out->options, "-o") && !strlist_has(&out->options, "--version");
}

/* Only a success has its messages shown, unless it is the last try. */
static int assemble(const struct strlist *argv, const struct buffer *text, bool is_last_try)
{
    struct buffer messages = {0};
    const int status = child_run(&messages, &messages,
                                 &(struct child_spec){.argv = strlist_array(argv), .input = text});
    if (messages.length && (status == 0 || is_last_try))
        fprintf(stderr, "%s\n", messages.data);
    buffer_free(&messages);
    return status;
}

/* What a compiler hands over has a temporary name, but begins by naming its source. */
static char *name_source(const char *text, const char *input)
{
    const char *quote = memchr(text, '"', strcspn(text, "\n"));
    const bool is_named =
        quote && (text_after(text, "# ") || strstr(text, ".file") == text + strspn(text, " \t"));
    char *path = is_named ? xstrndup(quote + 1, strcspn(quote + 1, "\"\n"))
                          : xstrdup(input ? input : "stdin");
    char *name = xstrdup(path_base(path));
    free(path);
    return name;
}

/* clang comments on some bytes of its debug information with the byte itself, even NUL. */
static void blank_commented_nuls(struct buffer *text)
{
    static const char comment[] = {' ', '#', ' ', '\0', '\n'};
    char *end = text->data + text->length;
    for (char *at = text->data;
         at && (at = memmem(at, (size_t)(end - at), comment, sizeof(comment)));)
        at[strlen(at)] = ' ';
}

static int assemble_counted(struct call *call, struct buffer *original, enum rewrite_mode mode)
{
    blank_commented_nuls(original);
    const char *text = buffer_text(original);
    struct buffer changed = {0};
    const bool is_text = strlen(text) == original->length;
    int status = is_text && rewrite_assembly(&changed, text, mode)
                     ? assemble(&call->options, &changed, false)
                     : 1;
    if (status != 0) {
        char *name = name_source(text, call->input);
        buffer_resize(&changed, 0);
        buffer_add(&changed, text, original->length);
        rewrite_note_foreign(&changed, name);
        status = assemble(&call->options, &changed, false);
        free(name);
    }
    buffer_free(&changed);
    if (status == 0)
        return 0;
    if (call->input)
        strlist_add(&call->options, call->input);
    return assemble(&call->options, original, true);
}

int main(int count, char **words)
{
    char *assembler = getenv(SHIM_ASSEMBLER_VARIABLE);
    if (!assembler || count < 1) {
        fputs("perf-assembler is a part of perf, and is not run by hand\n", stderr);
        return EXIT_CANNOT_RUN;
    }
    const bool is_clock = text_equal(getenv(SHIM_MODE_VARIABLE), REWRITE_CLOCK_MODE);
    struct call call;
    struct buffer text = {0};
    int status = ERROR_FAILED;
    read_call(&call, assembler, words + 1);
    if (!call.is_plain) {
        words[0] = assembler;
        execvp(assembler, words);
        error_record_errno("cannot run %s", assembler);
    } else if ((call.input ? file_read(&text, call.input, SIZE_MAX / 2)
                           : file_read_fd(&text, STDIN_FILENO, "stdin", SIZE_MAX / 2)) == 0) {
        status = assemble_counted(&call, &text, is_clock ? REWRITE_CLOCK : REWRITE_BLOCKS);
    }
    if (status < 0)
        fprintf(stderr, "perf-assembler: %s\n", error_message());
    buffer_free(&text);
    strlist_free(&call.options);
    return status < 0 ? EXIT_CANNOT_RUN : status;
}
