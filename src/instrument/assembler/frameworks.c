#include "instrument/assembler/frameworks.h"

#include <stdlib.h>
#include <string.h>

#include "instrument/assembler/instruction.h"
#include "util/names.h"

#define STATE "_ZN9benchmark5State"
#define CATCH_MODEL "_ZNK5Catch9Benchmark6Detail17BenchmarkFunction5modelI"
#define CATCH_CALL "E4callE"
#define CATCH_METER "NS0_11ChronometerE"
#define THUNK "perf_counts_thunk."

static const struct {
    const char *symbol, *hook;
} state_hooks[] = {
    {STATE "16StartKeepRunningEv", "perf_counts_start_loop"},
    {STATE "17FinishKeepRunningEv", "perf_counts_finish_loop"},
    {STATE "11PauseTimingEv", "perf_counts_pause_loop"},
    {STATE "12ResumeTimingEv", "perf_counts_resume_loop"},
    {STATE "16SetIterationTimeEd", "perf_counts_set_loop_time"},
};

/* Its one parameter is spelt out, or stands as S4_ or the like where the lambda has it too. */
static bool is_catch_call(struct span symbol)
{
    const char *end = symbol.text + symbol.length, *type = NULL;
    for (const char *at = symbol.text;
         (at = memmem(at, (size_t)(end - at), CATCH_CALL, strlen(CATCH_CALL))); at++)
        type = at + strlen(CATCH_CALL);
    if (!type || !span_starts_with(symbol, CATCH_MODEL))
        return false;
    return span_is((struct span){type, (size_t)(end - type)}, CATCH_METER) ||
           (*type == 'S' && type + strcspn(type, "_") + 1 == end);
}

static const char *hook_of(struct span symbol)
{
    for (size_t i = 0; i < COUNT_OF(state_hooks); i++)
        if (span_is(symbol, state_hooks[i].symbol))
            return state_hooks[i].hook;
    return is_catch_call(symbol) ? "perf_counts_call_case" : NULL;
}

/*
 * Catch2's function is virtual, and only its vtable is changed. Code that has guessed the callee
 * and inlined it then finds another one there, and makes the call.
 */
static bool is_use(const char *line, struct span symbol)
{
    const char *first = line + strspn(line, " \t");
    if (span_starts_with(symbol, CATCH_MODEL))
        return strncmp(first, ".quad", strlen(".quad")) == 0;
    return first != line && *first != '.' && !memchr(line, '#', (size_t)(symbol.text - line));
}

/* The hook gets the real function as its fourth argument, which none of these functions has. */
static void add_thunk(struct buffer *out, size_t number, const char *symbol)
{
    const char *hook = hook_of((struct span){symbol, strlen(symbol)});
    buffer_printf(out,
                  "\t.att_syntax\n\t.weak %s\n\t.section .text." THUNK "%zu,\"ax\",@progbits\n"
                  "\t.p2align 4\n" THUNK "%zu:\n\tendbr64\n\tmovq %s@GOTPCREL(%%rip), %%rcx\n"
                  "\tmovq %s@GOTPCREL(%%rip), %%r11\n\ttestq %%r11, %%r11\n\tcmovz %%rcx, %%r11\n"
                  "\tjmp *%%r11\n",
                  hook, number, number, symbol, hook);
}

static void redirect(struct buffer *assembly, struct names *symbols, const char *prefix)
{
    struct buffer changed = {0};
    const char *text = buffer_text(assembly), *copied = text;
    for (const char *at = text; (at = strstr(at, prefix));) {
        struct span symbol = {at};
        while (is_symbol_character(at[symbol.length]))
            symbol.length++;
        const char *line_end = memrchr(text, '\n', (size_t)(at - text));
        if (line_end && !is_symbol_character(at[-1]) && hook_of(symbol) &&
            is_use(line_end + 1, symbol)) {
            buffer_add(&changed, copied, (size_t)(at - copied));
            buffer_printf(&changed, THUNK "%zu", names_intern_bytes(symbols, at, symbol.length));
            copied = at + symbol.length;
        }
        at += symbol.length;
    }
    if (!changed.length)
        return;
    buffer_add_text(&changed, copied);
    buffer_free(assembly);
    *assembly = changed;
}

/* Where an object has the library's own code, that may have been inlined into the benchmarks. */
static bool defines_state(const char *text)
{
    bool is_defined = false;
    for (size_t i = 0; i < COUNT_OF(state_hooks); i++) {
        char *label = xformat("\n%s:", state_hooks[i].symbol);
        is_defined |= strstr(text, label) != NULL;
        free(label);
    }
    return is_defined;
}

void frameworks_add_hooks(struct buffer *assembly)
{
    struct names symbols = {0};
    if (strstr(buffer_text(assembly), STATE) && !defines_state(buffer_text(assembly)))
        redirect(assembly, &symbols, STATE);
    redirect(assembly, &symbols, CATCH_MODEL);
    for (size_t i = 0; i < symbols.list.count; i++)
        add_thunk(assembly, i, symbols.list.items[i]);
    names_free(&symbols);
}
