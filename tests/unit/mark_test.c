#include "mark/diff.h"
#include "mark/edit.h"
#include "unit.h"
#include "util/random.h"

#define MARK " PROFILE /* perf mark */"

/* In a source, @ stands where a mark belongs, ^ where the include does, and ~ on a skipped line. */
struct example {
    const char *source;
    enum mark_doubt doubt;
};

static const struct example examples[] = {
    {""},
    {"int x;\nint f(void);\n"},
    {"^int main(void) {@ return 0; }"},
    {"^main() {@}\nstatic char *\nf(int a)\n{@\n\tif (a) { { } }\n}\nint G(int x){@}"},
    {"\xEF\xBB\xBF^int f(void)\r\n{@\r\n}\r\n"},
    {"^int f(void)\r{@ // }\r}\rint g(void) {@}"},
    {"^int f(void) <%@ int a<:1:>; %>\nint g(void) {@}"},

    /* What only looks like code. */
    {"^/* int a() { */ // int b() { \\\nint c() {\nint f(void) /* { */ {@}"},
    {"^char *s = \"\\\"int a() {\\\n\", c = '{', q = '\\'', b = '\\\\';\nint f(void) {@ '}'; }"},
    {"^/\\\n* { *\\\n/ int n = 1'000; char *r = R\"x(\n)\" f() {)x\";\nint f\\\n(void) {@}"},
    {"^#define DEFINE(n) \\\n int n(void) { \\\n }\nDEFINE(a)\nDEFINE(b)\nint f(void) {@}"},
    {"^#error don't\nint f(void) {@}"},

    /* Braces that open no function. */
    {"^int a[] = {1}, *p = (int[]){2};\nstruct s v = {.f = F(1), {2}};\nint f(void) {@}"},
    {"^typedef struct { int (*f)(void); } t;\nunion u { int a; };\nenum e : long { A = F(1) };\n"
     "struct __attribute__((packed)) p { int a; };\nstruct ALIGNED(8) { int a; } b;\n"
     "struct ALIGNED(8) q { int a; };\nCHECK(sizeof((int[]){1}));\nint f(void) {@}"},
    {"^struct s f(void) {@}\nstruct s { int a; } g(void) {@}\nenum e *h(t a) {@}"},
    {"^#ifdef __cplusplus\nextern \"C\" {\n#endif\nint f(void) {@}\n#ifdef __cplusplus\n}\n#endif\n"
     "extern \"C\" int g(void) {@}"},

    /* Declarators. */
    {"^void (*f(int s, void (*h)(int)))(int) {@}\nint (*g(void))[3] {@}\nint (h)(int a) {@}\n"
     "struct s (*i(void))(int) {@}\nt (*j(void))(int) {@}\nt (k)(int a) {@}"},
    {"^__attribute__((cold)) [[nodiscard]] int f(void) {@}\nAPI(int) g(t *a) {@}\n"
     "void h(t *l) __acquires(l) {@}\nint NAME(i)(int a) {@}\ntypeof(x) j(int a[static 1]) {@}"},
    {"^int f(a, b, c) int a; char *b, c[];\n{@}\ng(p) struct s *p; {@}\nvoid h(i) int (*i)(); {@}"},
    {"^int f(size_t) NOTHROW;\nstruct s { int a; };\nDECLARE(x)\nint g(int x) {@}"},
    {"^static inline int f(void) {@}\nSTATIC_INLINE int g(void) {@}\nNO_INLINE int h(void) {@}\n"
     "struct inline_node *parse_inline(void) {@}"},

    /* Branches. */
    {"^#if 0\nint a() { it's\n#if X\n{\n#else\n#endif\n#elif 1\nint f(void) {@}\n#else\nb() {\n"
     "#endif\nint g(void) {@}"},
    {"^#if A\nint f(int a) {@\n#elif B\nint f(long a) {@\n#else\nint f(void) {@\n#endif\n}\n"
     "int g(void) {@}"},
    {"^#if A\nint f(int a)\n#else\nint f(a) int a;\n#endif\n{@}"},
    {"^int f(void) {@\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}\nint g(void) {@}"},
    {"^int f(void) {@\n#if A\n {\n#endif\n#if A\n}\n#endif\n}\nint g(void) {@}"},
    {"^int f(void) {@\n#if A\n {\n#endif\n#if !A\n {\n#endif\n }\n}\nint g(void) {@}"},
    {"^#define LOOP for (;;) {\n#define END }\nint f(void) {@ LOOP } { END }\nint g(void) {@}"},

    /* The place of the include. */
    {"#define _GNU_SOURCE\n#if C\n#include \"config.h\"\n#endif\n^int f(void) {@}"},
    {"#include <a.h> /* a\nb */\nint a[] = {\n\n#include \"a.def\"\n};\n^\nint f(void) {@}"},
    {"#if A\n#include <a.h>\n^int f(void) {@}\n#else\n^int f(void) {@}\n#endif\n^int g(void) {@}"},
    {"#include <a.h>\n^#if A\n\nint f(void) {@}\n#endif\nint g(void) {@}"},
    {"#include <a.h>\n^#pragma omp declare simd\n\nint f(void) {@}"},

    /* What the user wrote. */
    {"#include \"macro_profiler.h\"\nint f(void) { int a; PROFILE; }\nint g(void) {@}"},
    {"#if A\n#include <macro_profiler.h>\n#endif\n^int f(void) {@}\nint g(void) { PROFILE }"},
    {"^char *s = \"{" MARK "\";\n/*\n#include <macro_profiler.h> /* perf mark */\nint f(void) {@}"},

    {"^~TEST(a, b) { if (a) {} }\nint f(void) {@}\n~static TEST(c) {}", DOUBT_MACRO},
    {"#define BEGIN {\n#define END }\n~int f(void) BEGIN if (a) {} END", DOUBT_MACRO},
    {"~namespace n { int f() {} }\n~int C::g() {}\n~int h() const {}", DOUBT_UNKNOWN_BLOCK},
    {"~inline int f(void) {}\n~extern __inline__ int g(void) {}\n#if A\nstatic\n#endif\n"
     "~inline int h(void) {}",
     DOUBT_INLINE},
    {"~__attribute__((naked)) void f(void) {}\n~NAKED void g(void) {}", DOUBT_NAKED},
    {"~__attribute__((__no_instrument_function__)) void f(void) {}", DOUBT_NOT_INSTRUMENTED},
    {"~void f(void) { __label__ a; }\n~void g(void) {\n#pragma STDC FP_CONTRACT ON\n}",
     DOUBT_MUST_COME_FIRST},
    {"~int f(void) { [[clang::musttail]] return f(); }", DOUBT_TAIL_CALL},
    {"~int f(void) { {\n}\nint g(void) {}", DOUBT_NEVER_CLOSED},
    {"~int f(int a;\nint g(void) {}", DOUBT_NEVER_CLOSED},
    {"~}\n^int f(void) {@}", DOUBT_STRAY_BRACE},
    {"#if A\n#include <a.h>\nstatic\n#endif\n~int f(void) {}", DOUBT_NO_PLACE},
    {"enum { PROFILE };\n~int f(void) {}", DOUBT_NAME_TAKEN},
    {"~int f(void) {\n#ifdef PROFILE\n#endif\n}", DOUBT_NAME_TAKEN},
};

static void add_source(struct buffer *out, const char *annotated)
{
    for (; *annotated; annotated++)
        if (!strchr("@^~", *annotated))
            buffer_add_char(out, *annotated);
}

static void add_expected(struct buffer *out, const char *annotated)
{
    const char *ending = strstr(annotated, "\r\n") ? "\r\n" : strchr(annotated, '\r') ? "\r" : "\n";
    for (const char *at = annotated; *at; at++)
        if (*at == '@')
            buffer_add_text(out, MARK);
        else if (*at == '^' && at[1] == '\n')
            buffer_add_text(out, "#include <macro_profiler.h> /* perf mark: was empty */");
        else if (*at == '^')
            buffer_printf(out, "%s%s", MARK_INCLUDE_LINE, ending);
        else if (*at != '~')
            buffer_add_char(out, *at);
}

static struct buffer marked(const struct buffer *source)
{
    struct mark_sites sites;
    struct buffer out = {0};
    mark_scan(&sites, source);
    mark_insert(&out, source, &sites);
    mark_sites_free(&sites);
    return out;
}

static void assert_same(const struct buffer *actual, const struct buffer *expected)
{
    assert_string_equal(buffer_text(actual), buffer_text(expected));
    assert_int_equal(actual->length, expected->length);
    assert_memory_equal(buffer_text(actual), buffer_text(expected), actual->length);
}

TEST(marks_and_includes_go_where_they_belong)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct buffer source = {0}, expected = {0};
        add_source(&source, examples[i].source);
        add_expected(&expected, examples[i].source);
        struct buffer actual = marked(&source);
        assert_same(&actual, &expected);
        buffer_free(&actual);
        buffer_free(&expected);
        buffer_free(&source);
    }
}

TEST(what_is_skipped_is_listed_with_its_line_and_reason)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct buffer source = {0}, actual = {0}, expected = {0};
        struct mark_sites sites;
        add_source(&source, examples[i].source);
        add_source(&actual, examples[i].source);
        add_source(&expected, examples[i].source);
        size_t line = 1;
        for (const char *at = examples[i].source; *at; line += *at++ == '\n')
            if (*at == '~')
                buffer_printf(&expected, "\n%zu: %s", line, mark_doubt_explain(examples[i].doubt));
        mark_scan(&sites, &source);
        for (size_t j = 0; j < sites.count; j++)
            if (sites.items[j].doubt)
                buffer_printf(&actual, "\n%zu: %s", sites.items[j].line,
                              mark_doubt_explain(sites.items[j].doubt));
        assert_same(&actual, &expected);
        mark_sites_free(&sites);
        buffer_free(&actual);
        buffer_free(&expected);
        buffer_free(&source);
    }
}

static void assert_reversible_and_settled(const struct buffer *source)
{
    struct buffer plain = {0}, undone = {0};
    mark_remove(&plain, source);
    if (plain.length == source->length) {
        struct buffer once = marked(source);
        struct buffer twice = marked(&once);
        mark_remove(&undone, &once);
        assert_same(&undone, source);
        assert_same(&twice, &once);
        buffer_free(&twice);
        buffer_free(&once);
    }
    buffer_free(&undone);
    buffer_free(&plain);
}

static void mutate(struct buffer *text, struct random *random)
{
    static const char *const pieces[] = {
        "{",  "}",    "(",    ")",       ";",         "\"",        "'",          "/*",
        "*/", "//",   "\\",   "\\\n",    "\n",        "\r",        "\r\n",       "#",
        "=",  "R\"(", "f(){", "PROFILE", "\n#if A\n", "\n#else\n", "\n#endif\n", "\n#include <a>\n",
    };
    struct buffer out = {0};
    const size_t cut = random_below(random, text->length + 1);
    const size_t dropped = random_below(random, 4);
    buffer_add(&out, buffer_text(text), cut);
    if (random_below(random, 4))
        buffer_add_text(&out, pieces[random_below(random, COUNT_OF(pieces))]);
    else
        buffer_add_char(&out, (char)random_next(random));
    if (cut + dropped < text->length)
        buffer_add(&out, text->data + cut + dropped, text->length - cut - dropped);
    buffer_free(text);
    *text = out;
}

TEST(undo_restores_mutated_sources_and_twice_is_once)
{
    struct random random = {5};
    for (int round = 0; round < 4000; round++) {
        struct buffer source = {0};
        for (size_t parts = 1 + random_below(&random, 3); parts; parts--)
            add_source(&source, examples[random_below(&random, COUNT_OF(examples))].source);
        for (int step = 0; step < 6; step++) {
            assert_reversible_and_settled(&source);
            mutate(&source, &random);
        }
        buffer_free(&source);
    }
}

TEST(undo_restores_arbitrary_bytes)
{
    struct random random = {6};
    for (int round = 0; round < 2000; round++) {
        struct buffer source = {0};
        for (size_t length = random_below(&random, 300); length; length--)
            if (random_below(&random, 50))
                buffer_add_char(&source, (char)random_next(&random));
            else
                buffer_add_text(&source, ";\nint f(void) {}");
        assert_reversible_and_settled(&source);
        buffer_free(&source);
    }
}

TEST(deep_nesting_needs_no_stack)
{
    struct buffer source = {0};
    for (int i = 0; i < 20000; i++)
        buffer_add_text(&source, "#if A\n");
    buffer_add_text(&source, "int f(void) ");
    buffer_add_repeated(&source, '{', 200000);
    buffer_add_repeated(&source, '}', 200000);
    struct buffer out = marked(&source);
    assert_contains(out.data, "int f(void) {" MARK "{");
    buffer_free(&out);
    buffer_free(&source);
}

TEST(undo_takes_a_mark_that_a_formatter_has_moved)
{
    struct buffer source = {0}, out = {0};
    buffer_add_text(&source, "int f(void)\n{\n\tPROFILE\n\t/* perf mark */ g();\n}");
    assert_int_equal(mark_remove(&out, &source), 1);
    assert_string_equal(out.data, "int f(void)\n{\n\t g();\n}");
    buffer_free(&out);
    buffer_free(&source);
}

TEST(the_diff_has_a_hunk_for_each_distant_change)
{
    struct buffer source = {0}, diff = {0};
    buffer_add_text(&source, "a() {\n1;\n2;\n3;\n4;\n5;\n6;\n7; }\nb() {}");
    struct buffer after = marked(&source);
    mark_add_diff(&diff, "a.c", &source, &after);
    assert_string_equal(diff.data, "diff --git a/a.c b/a.c\n--- a/a.c\n+++ b/a.c\n"
                                   "@@ -1,4 +1,5 @@\n+" MARK_INCLUDE_LINE "\n-a() {\n+a() {" MARK
                                   "\n 1;\n 2;\n 3;\n"
                                   "@@ -6,4 +7,4 @@\n 5;\n 6;\n 7; }\n"
                                   "-b() {}\n\\ No newline at end of file\n"
                                   "+b() {" MARK "}\n\\ No newline at end of file\n");
    buffer_free(&after);
    buffer_free(&diff);
    buffer_free(&source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_and_includes_go_where_they_belong),
        cmocka_unit_test(what_is_skipped_is_listed_with_its_line_and_reason),
        cmocka_unit_test(undo_restores_mutated_sources_and_twice_is_once),
        cmocka_unit_test(undo_restores_arbitrary_bytes),
        cmocka_unit_test(deep_nesting_needs_no_stack),
        cmocka_unit_test(undo_takes_a_mark_that_a_formatter_has_moved),
        cmocka_unit_test(the_diff_has_a_hunk_for_each_distant_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
