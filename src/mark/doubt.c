#include "mark/doubt.h"

const char *mark_doubt_explain(enum mark_doubt doubt)
{
    static const char *const phrases[] = {
        [DOUBT_NONE] = "",
        [DOUBT_MACRO] = "a macro opens this block, which may be no function",
        [DOUBT_UNKNOWN_BLOCK] = "what stands before this block is not the head of a C function",
        [DOUBT_INLINE] = "an inline function that is not static may not use static names",
        [DOUBT_NAKED] = "a naked function may hold only assembly",
        [DOUBT_NOT_INSTRUMENTED] = "it is declared no_instrument_function",
        [DOUBT_MUST_COME_FIRST] = "its __label__ or #pragma STDC must come first in the body",
        [DOUBT_TAIL_CALL] = "nothing may run after its musttail call",
        [DOUBT_NEVER_CLOSED] = "it never seems to end, so the rest of the file is left as it is",
        [DOUBT_STRAY_BRACE] = "this brace closes nothing, so the code before it may be misread",
        [DOUBT_NO_PLACE] = "no line before it is safe for the #include; add that yourself",
        [DOUBT_NAME_TAKEN] = "the file has a meaning of its own for PROFILE",
    };
    return phrases[doubt];
}
