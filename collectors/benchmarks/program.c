#include "collectors/benchmarks/program.h"

#include <stdlib.h>
#include <unistd.h>

#include "config/scan.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* The kernel takes no longer argument than 128 KiB. With more names than fit, all cases run. */
enum { FILTER_BYTES_MAX = 1 << 16 };

/* Those that choose where Catch2's results go. */
static const char *const catch2_flags[] = {"-r", "--reporter", "-o", "--out", NULL};

static bool is_shell_line(const struct strlist *argv)
{
    return argv->count == 3 && text_equal(argv->items[0], "/bin/sh") &&
           text_equal(argv->items[1], "-c");
}

/* Leaves only the tokens of the last command's program and arguments. */
static void scan_last_command(struct scan *scan, const char *line)
{
    scan_command(scan, line);
    size_t kept = 0;
    bool is_ended = false;
    for (size_t i = 0, skipped = 0; i < scan->token_count; i++) {
        const struct token token = scan->tokens[i];
        const char *word = line + token.start;
        if (token.list)
            continue;
        kept = is_ended && !token.is_operator ? 0 : kept;
        is_ended = token.is_operator;
        const size_t digits = strspn(word, "0123456789");
        if (word[digits] == '<' || word[digits] == '>') /* a redirection, whose file follows */
            skipped = 1;
        else if (skipped)
            skipped = 0;
        else if (!is_ended && (kept || !scan_is_shell_word(word, token.end - token.start)))
            scan->tokens[kept++] = token;
    }
    scan->token_count = kept;
}

static bool has_arguments(const struct strlist *argv)
{
    if (!is_shell_line(argv))
        return argv->count > 1;
    struct scan scan;
    scan_last_command(&scan, argv->items[2]);
    const size_t words = scan.token_count;
    scan_free(&scan);
    return words > 1;
}

/*
 * Catch2 refuses some flags a second time, so the user's give way, each with its value. Returns how
 * many words go, from this one on.
 */
static size_t count_overridden(const char *word, size_t length, const struct strlist *flags)
{
    const size_t quotes = strspn(word, "'\"");
    char *key = xstrndup(word + quotes, strcspn(word + quotes, "=:'\" \t\n"));
    const bool goes = strlist_has(flags, key) ||
                      (strlist_has(flags, "--reporter") && text_is_one_of(key, catch2_flags));
    const bool takes_next = strcspn(word, "=:") >= length &&
                            !text_equal(key, "--benchmark-no-analysis") &&
                            !text_equal(key, "--help");
    const bool is_flag = *key == '-';
    free(key);
    return is_flag && goes ? 1 + (size_t)takes_next : 0;
}

static void copy_words(struct strlist *out, const struct strlist *argv, const struct strlist *flags)
{
    for (size_t i = 0, going = 0; i < argv->count; i++) {
        if (i && !going)
            going = count_overridden(argv->items[i], strlen(argv->items[i]), flags);
        if (going)
            going--;
        else
            strlist_add(out, argv->items[i]);
    }
}

static void copy_shell_line(struct strlist *out, const char *given, const struct strlist *flags)
{
    struct buffer line = {0};
    struct scan scan;
    buffer_add_text(&line, given);
    buffer_trim(&line);
    scan_last_command(&scan, buffer_text(&line));
    for (size_t i = 1, going = 0; i < scan.token_count; i++) {
        const size_t start = scan.tokens[i].start, length = scan.tokens[i].end - start;
        if (!going)
            going = count_overridden(given + start, length, flags);
        if (going) {
            memset(line.data + start, ' ', length);
            going--;
        }
    }
    buffer_add_text(&line, " \"$@\"");
    strlist_add_array(out, (const char *const[]){"/bin/sh", "-c", line.data, "sh", NULL});
    scan_free(&scan);
    buffer_free(&line);
}

int program_run(struct program *program, struct strlist *flags, bool keeps_stdout)
{
    const struct strlist *given = &program->run->command->argv;
    struct supervised_command command = *program->run->command;
    struct collector_run run = *program->run;
    command.argv = (struct strlist){0};
    if (is_shell_line(given))
        copy_shell_line(&command.argv, given->items[2], flags);
    else
        copy_words(&command.argv, given, flags);
    strlist_add_list(&command.argv, flags);
    command.keeps[OUTPUT_STDOUT] = keeps_stdout;
    command.discards[OUTPUT_STDOUT] = command.discards[OUTPUT_STDERR] = false;
    run.command = &command;
    supervised_result_free(&program->ended);
    unlink(program->results);
    const int status = collection_execute(&program->ended, program->collection, &run);
    strlist_free(&command.argv);
    strlist_free(flags);
    return status;
}

bool program_has_failed(const struct program *program)
{
    return program->collection->failure.kind != OUTCOME_OK;
}

bool program_has_flag(const struct program *program, const char *flag)
{
    const struct strlist *argv = &program->run->command->argv;
    for (size_t i = 1; i < argv->count; i++)
        if (strstr(argv->items[i], flag))
            return true;
    return false;
}

int program_identify(struct program *program)
{
    struct collection *collection = program->collection;
    struct strlist flags = {0};
    program->results = path_join(collection->scratch, "results");
    strlist_add(&flags, "--help");
    const int status = program_run(program, &flags, true);
    const char *help = buffer_text(&program->ended.kept[OUTPUT_STDOUT]);
    const bool is_google = strstr(help, "--benchmark_list_tests");
    if (is_google || (strstr(help, "--list-tests") && strstr(help, "--benchmark-samples"))) {
        program->framework = is_google ? FRAMEWORK_GOOGLE : FRAMEWORK_CATCH2;
        program->has_warmup_flag = strstr(help, "--benchmark-warmup-time");
        outcome_clear(&collection->failure);
    } else if (status == 0 && !program_has_failed(program)) {
        error_record("the command's --help is not that of Google Benchmark or Catch2; let it end "
                     "in such a program and pass its arguments on, or use the import collector");
        collection_refuse_run(collection, &program->ended);
        collection->failure_is_general = true;
    }
    return status;
}

static void add_escaped(struct buffer *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
}

static void add_filter(struct strlist *flags, enum framework framework,
                       const struct strlist *filters)
{
    const bool is_google = framework == FRAMEWORK_GOOGLE;
    struct buffer text = {0};
    buffer_add_text(&text, is_google ? "--benchmark_filter=^(" : "");
    for (size_t i = 0; i < filters->count; i++) {
        buffer_add_text(&text, !i ? "" : is_google ? "|" : ",");
        /* A name that starts with a dash would pass for a flag. */
        buffer_add_text(&text, !is_google && *filters->items[i] == '-' ? "\\" : "");
        add_escaped(&text, filters->items[i], is_google ? ".[\\()*+?{|^$" : "\\,[]\"~");
    }
    buffer_add_text(&text, is_google ? ")$" : "");
    if (text.length <= FILTER_BYTES_MAX)
        strlist_add(flags, text.data);
    buffer_free(&text);
}

void program_add_flags(struct strlist *flags, const struct program *program,
                       const struct strlist *filters)
{
    if (filters)
        add_filter(flags, program->framework, filters);
    if (program->framework == FRAMEWORK_GOOGLE) {
        strlist_take(flags, xformat("--benchmark_out=%s", program->results));
        strlist_add(flags, "--benchmark_out_format=json");
        return;
    }
    /* Catch2 hides the tests that are tagged as benchmarks, unless it is asked for them. */
    if (!filters && !has_arguments(&program->run->command->argv))
        strlist_add(flags, "~[.],[!benchmark],[benchmark]");
    strlist_add_array(flags, (const char *const[]){"--reporter", "xml", "--out", program->results,
                                                   "--benchmark-no-analysis", NULL});
    if (!program_has_flag(program, "--order"))
        strlist_add_array(flags, (const char *const[]){"--order", "decl", NULL});
    if (!program_has_flag(program, "--rng-seed"))
        strlist_add_array(flags, (const char *const[]){"--rng-seed", "1", NULL});
}

void program_read_results(struct profile *out, struct benchmark_listing *listing,
                          struct program *program, bool may_be_empty)
{
    struct input input;
    if (program->ended.end != SUPERVISED_OK && program->ended.end != SUPERVISED_FAILED)
        return;
    int result = input_open(&input, program->results);
    input.name = "the program's output";
    if (result < 0)
        error_record("the program wrote no results; it must hand its arguments to the framework");
    else if (program->framework == FRAMEWORK_CATCH2)
        result = catch2_read(out, listing, &input);
    else
        result = google_benchmark_read(out, listing, &input);
    input_close(&input);
    profile_merge_remarks(program->collection->profile, out);
    if (result == 0 && out->failed_cases.count) /* Catch2 exits with their number */
        outcome_clear(&program->collection->failure);
    if (result < 0 && !may_be_empty && (out->failed_cases.count || !program_has_failed(program)))
        collection_refuse_run(program->collection, &program->ended);
}

void program_free(struct program *program)
{
    supervised_result_free(&program->ended);
    free(program->results);
}
