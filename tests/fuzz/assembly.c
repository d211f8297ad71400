/* The target for the reader and rewriter of compilers' assembly. */
#include <stdlib.h>

#include "fuzz.h"
#include "instrument/assembler/rewrite.h"

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at != '\0');
}

/* Only clang's .addrsig goes, which GNU's assembler refuses. */
static bool keeps_lines(const char *result, const char *text)
{
    for (; *text; text = next_line(text)) {
        const size_t length = strcspn(text, "\n");
        if (memmem(text, length, ".addrsig", strlen(".addrsig")))
            continue;
        while (*result && !(strncmp(result, text, length) == 0 && result[length] == '\n'))
            result = next_line(result);
        if (!*result)
            return false;
        result = next_line(result);
    }
    return true;
}

/* Whatever is rewritten keeps all its lines in their order, and what is not gets nothing. */
void fuzz_assembly(const struct fuzz_input *input)
{
    char *text = fuzz_text(input);
    for (enum rewrite_mode mode = REWRITE_BLOCKS; mode <= REWRITE_CLOCK; mode++) {
        struct buffer out = {0};
        if (rewrite_assembly(&out, text, mode))
            REQUIRE(keeps_lines(buffer_text(&out), text));
        else
            REQUIRE(!out.length);
        buffer_free(&out);
    }
    free(text);
}
