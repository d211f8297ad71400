/* The target for the reader and rewriter of compilers' assembly. */
#include <stdlib.h>

#include "fuzz.h"
#include "instrument/assembler/rewrite.h"

/* A last line may gain its end. */
static bool keeps_lines(const char *result, const char *text)
{
    while (*result && *text) {
        const size_t length = strcspn(result, "\n");
        if (length == strcspn(text, "\n") && strncmp(result, text, length) == 0)
            text += length + (text[length] != '\0');
        result += length + (result[length] != '\0');
    }
    return !*text;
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
