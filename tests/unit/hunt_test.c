#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "config/append.h"
#include "hunt/mutate.h"
#include "hunt/shrink.h"
#include "util/text.h"
#include "verdict/findings.h"

static void read_words(struct dictionary *out, struct strlist *includes, const char *text)
{
    struct buffer source = {0};
    buffer_add_text(&source, text);
    dictionary_add_source(out, includes, &source, 0);
    buffer_free(&source);
}

TEST(the_dictionary_has_strings_characters_and_magic_numbers)
{
    static const char *const expected[] = {"<!--\n", "<",     "?",     "<?",  "v 1,1",
                                           "\x89P",  "P\x89", "\033A", "\xc9"};
    struct dictionary dictionary = {0};
    struct strlist includes = {0};
    read_words(
        &dictionary, &includes,
        "#include \"own.h\"\n/* \"no\" */ f(\"<!--\\n\");\n"
        "if (p[0] == '<' && p[1] == '?') sscanf(p, \"v %d,%5lf\", 0x5089, 12, \"\\33\\x41\");"
        "i = 0; tag == 201;");
    assert_int_equal(dictionary.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        bool is_there = false;
        for (size_t j = 0; j < dictionary.count; j++)
            is_there |= strcmp(dictionary.words[j].bytes, expected[i]) == 0;
        assert_true(is_there);
    }
    assert_string_equal(strlist_last(&includes), "own.h");
    strlist_free(&includes);
    dictionary_free(&dictionary);
}

TEST(any_source_can_be_read)
{
    static const char pieces[] = "\"\"''\\\\%%0xX7dl*#\n;";
    struct random random = {3};
    for (size_t i = 0; i < 20000; i++) {
        char text[16] = "";
        struct dictionary dictionary = {0};
        struct strlist includes = {0};
        for (size_t at = random_below(&random, sizeof(text)); at--;)
            text[at] = pieces[random_below(&random, strlen(pieces))];
        read_words(&dictionary, &includes, text);
        for (size_t j = 0; j < dictionary.count; j++)
            assert_in_range(dictionary.words[j].length, 1, strlen(text));
        strlist_free(&includes);
        dictionary_free(&dictionary);
    }
}

TEST(every_mutation_leaves_a_pattern_that_grows)
{
    struct dictionary dictionary = {0};
    struct strlist includes = {0};
    struct pattern sample = {0}, patterns[2] = {0};
    read_words(&dictionary, &includes, "'{' \"key\"");
    pattern_add_text(&sample, "3\n{\"a\": [1, f(2)], <b>}\n\n", &includes);
    struct mutator mutator = {{5}, &dictionary, &sample, 1};
    for (size_t i = 0; i < 30000; i++) {
        struct pattern *pattern = &patterns[i % 2];
        mutator.other = &patterns[!(i % 2)];
        mutator.sample_count = i / 1000 % 2;
        (i % 100 < 2 ? mutate_anew : mutate)(pattern, &mutator);
        assert_true(pattern_bytes(pattern, 2) > pattern_bytes(pattern, 1));
        assert_true(pattern_bytes(pattern, 128) < 80000);
    }
    pattern_free(&patterns[0]);
    pattern_free(&patterns[1]);
    pattern_free(&sample);
    dictionary_free(&dictionary);
}

TEST(a_long_sample_keeps_its_header_and_its_closing_part)
{
    struct dictionary dictionary = {0};
    struct strlist includes = {0};
    struct pattern sample = {0}, pattern = {0};
    struct buffer bytes = {0};
    read_words(&dictionary, &includes, "'x'");
    pattern_add_text(&sample, "<list>", &includes);
    for (size_t i = 0; i < 1000; i++)
        pattern_add_text(&sample, "<item>text</item>", &includes);
    pattern_add_text(&sample, "</list>", &includes);
    struct mutator mutator = {{5}, &dictionary, &sample, 1, NULL, &sample};
    size_t whole = 0;
    for (size_t i = 0; i < 100; i++) {
        mutate_anew(&pattern, &mutator);
        buffer_resize(&bytes, 0);
        pattern_write(&bytes, &pattern, 1);
        whole += text_after(bytes.data, "<list>") && text_ends_with(bytes.data, "</list>") &&
                 (bytes.length - strlen("<list></list>")) % strlen("<item>text</item>") == 0;
    }
    assert_in_range(whole, 10, 100);
    buffer_free(&bytes);
    pattern_free(&pattern);
    pattern_free(&sample);
    dictionary_free(&dictionary);
}

static int is_a_list_of_pairs(const struct pattern *pattern, void *context)
{
    (void)context;
    struct buffer bytes = {0};
    pattern_write(&bytes, pattern, 1);
    const char *at = buffer_text(&bytes);
    while (text_after(at, ",key=value"))
        at += strlen(",key=value");
    const bool is_valid = text_equal(at, ",end");
    buffer_free(&bytes);
    return is_valid;
}

TEST(shrinking_drops_whole_items_of_a_list)
{
    struct pattern pattern = {0};
    pattern_add_text(&pattern, ",key=value,key=value,key=value,end", &(struct strlist){0});
    assert_ok(shrink(&pattern, &(struct pool){0}, is_a_list_of_pairs, NULL));
    assert_int_equal(pattern.length, strlen(",end"));
    pattern_free(&pattern);
}

static int has_matching_tags(const struct pattern *pattern, void *context)
{
    (void)context;
    struct buffer bytes = {0};
    char opening[16], closing[16];
    pattern_write(&bytes, pattern, 1);
    const bool matches =
        sscanf(buffer_text(&bytes), "<%15[a-z]></%15[a-z]", opening, closing) == 2 &&
        text_equal(opening, closing);
    buffer_free(&bytes);
    return matches;
}

TEST(shrinking_cuts_a_name_in_all_its_places)
{
    struct pattern pattern = {0};
    pattern_add_text(&pattern, "<chapter></chapter", &(struct strlist){0});
    assert_ok(shrink(&pattern, &(struct pool){0}, has_matching_tags, NULL));
    assert_int_equal(pattern.length, strlen("<c></c"));
    pattern_free(&pattern);
}

static int opens_three_times(const struct pattern *pattern, void *context)
{
    (void)context;
    struct buffer bytes = {0};
    size_t count = 0;
    pattern_write(&bytes, pattern, 3);
    for (const char *at = strstr(buffer_text(&bytes), "go"); at && (at = strchr(at + 1, '('));)
        count++;
    buffer_free(&bytes);
    return count >= 3;
}

TEST(shrinking_leaves_only_what_is_needed)
{
    struct pattern pattern = {0};
    const char *const parts[] = {"first ", "a, go ", " then", "f$i(${0x01}", "x", ")", " end"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        pattern_add_text(&pattern, parts[i], &(struct strlist){0});
        pattern_add(&pattern, PATTERN_BORDER);
    }
    assert_ok(shrink(&pattern, &(struct pool){0}, opens_three_times, NULL));
    char *text = pattern_text(&pattern);
    assert_string_equal(text, "[\"go\", {repeat: \"(\"}]");
    free(text);
    pattern_free(&pattern);
}

static int has_two_comments(const struct pattern *pattern, void *context)
{
    (void)context;
    struct buffer bytes = {0};
    pattern_write(&bytes, pattern, 4);
    const bool has_two = strstr(buffer_text(&bytes), "<!--<!--") != NULL;
    buffer_free(&bytes);
    return has_two;
}

TEST(shrinking_turns_a_repeated_part_to_start_where_a_person_would)
{
    struct pattern pattern = {0};
    pattern_add(&pattern, PATTERN_BORDER);
    pattern_add_text(&pattern, "--<!", &(struct strlist){0});
    pattern_add(&pattern, PATTERN_BORDER);
    assert_ok(shrink(&pattern, &(struct pool){0}, has_two_comments, NULL));
    char *text = pattern_text(&pattern);
    assert_string_equal(text, "[{repeat: \"<!--\"}]");
    free(text);
    pattern_free(&pattern);
}

static int has_a_header_and_comments(const struct pattern *pattern, void *context)
{
    struct buffer bytes = {0};
    size_t count = 0;
    (void)context;
    pattern_write(&bytes, pattern, 3);
    for (const char *at = text_after(buffer_text(&bytes), "version 1.0;");
         at && (at = strchr(at, '#')); at++)
        count++;
    buffer_free(&bytes);
    return count >= 3;
}

TEST(shrinking_takes_a_header_out_of_a_repeated_part)
{
    struct pattern pattern = {0};
    pattern_add(&pattern, PATTERN_BORDER);
    pattern_add_text(&pattern, "version 1.0;#", &(struct strlist){0});
    pattern_add(&pattern, PATTERN_BORDER);
    assert_ok(shrink(&pattern, &(struct pool){0}, has_a_header_and_comments, NULL));
    char *text = pattern_text(&pattern);
    assert_string_equal(text, "[\"version 1.0;\", {repeat: \"#\"}]");
    free(text);
    pattern_free(&pattern);
}

static int needs_every_byte(const struct pattern *pattern, void *context)
{
    struct pool *pool = context;
    pool->runs++;
    pool->work += 1e8;
    return pattern->length == 1000;
}

TEST(shrinking_stops_at_its_limits)
{
    struct pattern pattern = {0};
    struct pool pool = {0}, late = {.deadline_ns = -5000000000};
    while (pattern.length < 1000)
        pattern_add(&pattern, 'a');
    assert_ok(shrink(&pattern, &pool, needs_every_byte, &pool));
    assert_in_range(pool.runs, 50, 200);
    assert_ok(shrink(&pattern, &late, needs_every_byte, &late));
    assert_int_equal(late.runs, 0);
    pattern_free(&pattern);
}

TEST(a_job_is_added_in_the_files_own_layout)
{
    static const char *const cases[][2] = {
        {"jobs:\n  a: {command: x}", "jobs:\n  a: {command: x}\n  b:\n    command: y\n"},
        {"\xef\xbb\xbfjobs:\r\n a:\r\n    command: |\r\n      x\r\n\r\n      z\r\n\r\n# "
         "c\r\nbuild: m\r\n",
         "\xef\xbb\xbfjobs:\r\n a:\r\n    command: |\r\n      x\r\n\r\n      z\r\n b:\r\n    "
         "command: y\r\n\r\n# c\r\nbuild: m\r\n"},
        {"jobs:\n  a:\n# off\n    command: x # on\n...\n",
         "jobs:\n  a:\n# off\n    command: x # on\n  b:\n    command: y\n...\n"},
        {"jobs: {a: {command: x}}\n", NULL},
        {"jobs: {\n  a: {command: x}\n  }\n", NULL},
    };
    struct strlist entries = {0};
    strlist_add(&entries, "command: y");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer text = {0};
        buffer_add_text(&text, cases[i][0]);
        const int result = config_append_job(&text, "config", "b", &entries);
        if (cases[i][1])
            assert_ok(result);
        else
            assert_error(result, "yourself:\nb:\n  command: y");
        assert_string_equal(text.data, cases[i][cases[i][1] != NULL]);
        buffer_free(&text);
    }
    strlist_free(&entries);
}

TEST(a_rough_figure_takes_the_unit_that_it_rounds_to)
{
    static const struct {
        int64_t ns;
        const char *text;
    } cases[] = {{994000, " 990 µs,"}, {996000, " 1 ms,"}, {126000000000, " 2.1 min,"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct findings findings = {&(struct job){.full_name = (char[]){"p"}},
                                          .elapsed_ns = cases[i].ns};
        struct buffer text = {0};
        hunt_report_add_text(&text, &(struct hunt_report){&findings, 1}, false, false);
        assert_non_null(strstr(buffer_text(&text), cases[i].text));
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dictionary_has_strings_characters_and_magic_numbers),
        cmocka_unit_test(any_source_can_be_read),
        cmocka_unit_test(every_mutation_leaves_a_pattern_that_grows),
        cmocka_unit_test(a_long_sample_keeps_its_header_and_its_closing_part),
        cmocka_unit_test(shrinking_drops_whole_items_of_a_list),
        cmocka_unit_test(shrinking_cuts_a_name_in_all_its_places),
        cmocka_unit_test(shrinking_leaves_only_what_is_needed),
        cmocka_unit_test(shrinking_turns_a_repeated_part_to_start_where_a_person_would),
        cmocka_unit_test(shrinking_takes_a_header_out_of_a_repeated_part),
        cmocka_unit_test(shrinking_stops_at_its_limits),
        cmocka_unit_test(a_job_is_added_in_the_files_own_layout),
        cmocka_unit_test(a_rough_figure_takes_the_unit_that_it_rounds_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
