/* The rewriter of compilers' assembly. tests/cli/counts.bats runs what it makes. */
#include "unit.h"

#include <stdlib.h>

#include "instrument/assembler/rewrite.h"
#include "util/random.h"
#include "util/strlist.h"
#include "util/text.h"

#define HEAD "\t.text\n\t.type f, @function\nf:\n\t.cfi_startproc\n\t.loc 1 1 1\n"
#define TAIL "\t.cfi_endproc\n\t.size f, .-f\n\t.ident \"GCC: (GNU) 12.2.0\"\n"

static char *rewrite(const char *body)
{
    struct buffer out = {0};
    char *text = xformat(HEAD "%s" TAIL, body);
    assert_true(rewrite_assembly(&out, text, REWRITE_BLOCKS));
    free(text);
    return buffer_detach(&out);
}

TEST(no_counter_clobbers_flags_that_are_still_to_be_read)
{
    char *text =
        rewrite("\tcmpl %esi, %edi\n\tje .L1\n\tjl .L2\n\tret\n.L1:\n\tret\n.L2:\n\tret\n");
    const char *between = strstr(text, "\tje .L1\n");
    assert_true(strstr(between, "leaq 1(%rax), %rax") < strstr(between, "\tjl .L2\n"));
    assert_true(strstr(between, "incq") > strstr(between, "\tjl .L2\n"));
    free(text);
}

TEST(inline_assembly_and_prefixed_instructions_stay_whole)
{
    static const char *const wholes[] = {"#APP\n1:\tdecl %eax\n\tjnz 1b\n\tcall strlen\n#NO_APP\n",
                                         "\t.value 0x6666\n\trex64\n\tcall __tls_get_addr@PLT\n",
                                         "\tlock\n\taddl $1, (%rdi)\n"};
    for (size_t i = 0; i < COUNT_OF(wholes); i++) {
        char *body = xformat("\tmovl $3, %%eax\n%s\tret\n", wholes[i]);
        char *text = rewrite(body);
        assert_non_null(strstr(text, wholes[i]));
        free(text);
        free(body);
    }
}

TEST(assembly_that_no_compiler_wrote_is_left_alone)
{
    struct buffer out = {0};
    assert_false(rewrite_assembly(&out, ".text\n.globl f\nf:\n\tret\n", REWRITE_BLOCKS));
    assert_int_equal(out.length, 0);
}

static void add_random_line(struct buffer *text, struct random *random)
{
    static const char pool[] =
        ".L1:|.L2:|g:|1:|\t.type g, @function|\t.size g, .-g|\t.loc 1 2 3|\t.p2align 4|\t.quad .L1|"
        "\t.section .rodata|\t.text|\t.pushsection x|\t.popsection|\t.previous|#APP|#NO_APP|"
        "\t.intel_syntax noprefix|\t.att_syntax|\t.cfi_def_cfa_register 6|\t.cfi_remember_state|"
        "\t.cfi_restore_state|\tcmpl %esi, %edi|\tje .L1|\tjmp .L2|\tjmp *%rax|\tadcq $0, %rax|"
        "\tcall strlen@PLT|\tjmp memcpy|\tcall *printf@GOTPCREL(%rip)|\tcall g|\trep stosq|\trep|"
        "\trepnz scasb|\tendbr64|\tret|\t.string \"a;b#c\"|\tshlq %cl, %rax||# a comment";
    struct strlist lines = {0};
    strlist_split(&lines, pool, strlen(pool), '|');
    const char *line = lines.items[random_below(random, lines.count)];
    const bool is_cut = random_below(random, 8) == 0;
    buffer_add(text, line, is_cut ? random_below(random, strlen(line)) : strlen(line));
    buffer_add_char(text, '\n');
    strlist_free(&lines);
}

static bool keeps_lines(const char *result, const char *text)
{
    for (; *result && *text; result += strcspn(result, "\n") + 1)
        if (!strncmp(result, text, strcspn(text, "\n") + 1))
            text += strcspn(text, "\n") + 1;
    return !*text;
}

TEST(every_line_of_any_text_stays_in_its_order)
{
    struct random random = {17};
    size_t rewritten = 0;
    for (size_t i = 0; i < 3000; i++) {
        struct buffer text = {0}, out = {0};
        buffer_add_text(&text, HEAD);
        for (size_t left = random_below(&random, 30); left; left--)
            add_random_line(&text, &random);
        buffer_add_text(&text, TAIL);
        if (rewrite_assembly(&out, text.data, i % 2 ? REWRITE_CLOCK : REWRITE_BLOCKS)) {
            rewritten++;
            if (!keeps_lines(out.data, text.data))
                fail_msg("lines are lost from:\n%s", text.data);
        }
        buffer_free(&out);
        buffer_free(&text);
    }
    assert_true(rewritten > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_counter_clobbers_flags_that_are_still_to_be_read),
        cmocka_unit_test(inline_assembly_and_prefixed_instructions_stay_whole),
        cmocka_unit_test(assembly_that_no_compiler_wrote_is_left_alone),
        cmocka_unit_test(every_line_of_any_text_stays_in_its_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
