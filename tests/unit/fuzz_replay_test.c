/* Runs each fuzz target on its seeds, and on the inputs that once found a fault. */
#include "unit.h"

#include <stdlib.h>

#include "formats/format.h"
#include "tests/fuzz/fuzz.h"
#include "util/file.h"
#include "util/text.h"

#define INPUTS TESTS_DIR "/data/fuzz"

enum { INPUT_BYTES_MAX = 4096 };

static void replay(const struct fuzz_target *target, const char *path)
{
    struct buffer file = {0};
    print_message("%s\n", path);
    assert_ok(file_read(&file, path, INPUT_BYTES_MAX));
    char *bytes = xmemdup(buffer_text(&file), file.length, 1);
    target->run(&(struct fuzz_input){target->name, bytes, file.length});
    free(bytes);
    buffer_free(&file);
}

TEST(every_target_bears_its_kept_inputs)
{
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++) {
        struct strlist names = {0};
        char *folder = path_join(INPUTS, target->name);
        assert_ok(folder_list(&names, folder));
        assert_true(names.count > 0);
        for (size_t i = 0; i < names.count; i++) {
            char *path = path_join(folder, names.items[i]);
            replay(target, path);
            free(path);
        }
        strlist_free(&names);
        free(folder);
    }
}

TEST(every_format_that_we_read_has_a_target)
{
    for (const struct format *const *format = format_table; *format; format++) {
        const struct fuzz_target *target = fuzz_targets;
        while (target->name && !text_equal(target->name, (*format)->name))
            target++;
        if (!target->name && ((*format)->read || (*format)->read_list))
            fail_msg("add %s to tests/fuzz/targets.def", (*format)->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_target_bears_its_kept_inputs),
        cmocka_unit_test(every_format_that_we_read_has_a_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
