#include "instrument/assembler/instruction.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t"

static const char *const prefixes[] = {"rep",     "repe",     "repz",     "repne", "repnz",  "lock",
                                       "notrack", "bnd",      "data16",   "rex64", "addr32", "cs",
                                       "ds",      "xacquire", "xrelease", NULL};

/* All that read a flag besides the carry, as far as their first letters tell. `{nf}` begins APX's.
 */
static const char *const flag_readers[] = {"set",   "cmov",  "cfcmov", "fcmov", "ccmp",
                                           "ctest", "pushf", "lahf",   "adox",  "adcx",
                                           "rcl",   "rcr",   "cmc",    "{",     NULL};

/* These may have a size after them. A flag that is left undefined counts as written. */
static const char *const flag_writers[] = {
    "add",     "sub",     "cmp",      "test",     "and",    "or",     "xor",     "neg",
    "imul",    "mul",     "div",      "idiv",     "popcnt", "lzcnt",  "tzcnt",   "bsf",
    "bsr",     "xadd",    "cmpxchg",  "andn",     "comiss", "comisd", "ucomiss", "ucomisd",
    "vcomiss", "vcomisd", "vucomiss", "vucomisd", "ptest",  "vptest", NULL};
static const char *const shifts[] = {"shl", "shr", "sal", "sar", NULL};
static const char *const counters[] = {"inc", "dec", NULL};
static const char *const carriers[] = {"adc", "sbb", NULL};
static const char *const returns[] = {"ret", NULL};
static const char *const traps[] = {"ud2", "hlt", NULL};

bool is_symbol_character(char character)
{
    const unsigned char byte = (unsigned char)character;
    return isalnum(byte) || byte == '_' || byte == '.' || byte == '$' || byte >= 0x80;
}

bool span_is(struct span span, const char *text)
{
    return span.length && *span.text == *text && strncmp(span.text, text, span.length) == 0 &&
           !text[span.length];
}

bool span_starts_with(struct span span, const char *prefix)
{
    return span.length >= strlen(prefix) && memcmp(span.text, prefix, strlen(prefix)) == 0;
}

static bool is_one_of(struct span word, const char *const *names)
{
    while (*names && !span_is(word, *names))
        names++;
    return *names != NULL;
}

static bool is_sized_one_of(struct span word, const char *const *names)
{
    return is_one_of(word, names) || (strchr("bwlq", word.text[word.length - 1]) &&
                                      is_one_of((struct span){word.text, word.length - 1}, names));
}

static bool starts_with_one_of(struct span word, const char *const *names)
{
    while (*names && !(**names == *word.text && span_starts_with(word, *names)))
        names++;
    return *names != NULL;
}

static bool operands_have(struct span operands, const char *part)
{
    return memmem(operands.text, operands.length, part, strlen(part)) != NULL;
}

static enum flag_use read_flag_use(struct span mnemonic, struct span operands)
{
    if (is_sized_one_of(mnemonic, flag_writers))
        return FLAGS_WRITTEN;
    if (starts_with_one_of(mnemonic, flag_readers))
        return FLAGS_READ;
    /* A shift by a register that holds 0 changes no flag. */
    if (is_sized_one_of(mnemonic, shifts) && !operands_have(operands, "cl"))
        return FLAGS_WRITTEN;
    if (is_sized_one_of(mnemonic, counters))
        return FLAGS_WRITTEN_BUT_CARRY;
    return is_sized_one_of(mnemonic, carriers) ? FLAGS_WRITTEN_FROM_CARRY : FLAGS_UNTOUCHED;
}

/* Such as rax or r11, which Intel's syntax does not mark. */
static bool may_be_register(struct span name)
{
    return name.length <= strlen("r11") && *name.text == 'r';
}

/* Of `f`, `f@PLT` or `*f@GOTPCREL(%rip)`, and of their likes in Intel's syntax. */
static struct span read_target(struct span operands, bool is_intel)
{
    const char *end = memmem(operands.text, operands.length, "@GOTPCREL", strlen("@GOTPCREL"));
    const char *start = end;
    while (end && start > operands.text && is_symbol_character(start[-1]))
        start--;
    if (end)
        return (struct span){start, (size_t)(end - start)};
    struct span name = {operands.text, 0};
    while (name.length < operands.length && is_symbol_character(name.text[name.length]))
        name.length++;
    const char *rest = name.text + name.length;
    const bool is_plain = name.length + strspn(rest, BLANKS) >= operands.length ||
                          !strncmp(rest, "@PLT", strlen("@PLT"));
    return is_plain && !(is_intel && may_be_register(name)) ? name : (struct span){"", 0};
}

static enum flow read_flow(struct span mnemonic)
{
    if (span_starts_with(mnemonic, "jmp"))
        return FLOW_JUMP;
    if (span_starts_with(mnemonic, "call"))
        return FLOW_CALL;
    if (*mnemonic.text == 'j' || span_starts_with(mnemonic, "loop") || span_is(mnemonic, "xbegin"))
        return FLOW_BRANCH;
    if (is_sized_one_of(mnemonic, returns))
        return FLOW_RETURN;
    return is_one_of(mnemonic, traps) ? FLOW_TRAP : FLOW_NEXT;
}

static enum repetition read_repetition(struct span mnemonic)
{
    if (span_starts_with(mnemonic, "movs") || span_starts_with(mnemonic, "stos"))
        return REPEATS_IN_FULL;
    return span_starts_with(mnemonic, "cmps") || span_starts_with(mnemonic, "scas")
               ? REPEATS_UNTIL_FOUND
               : REPEATS_NEVER;
}

struct instruction instruction_read(const char *text, bool is_intel)
{
    struct span mnemonic = {text, strcspn(text, BLANKS ";#")};
    bool repeats = false;
    while (is_one_of(mnemonic, prefixes)) {
        repeats |= span_starts_with(mnemonic, "rep");
        mnemonic.text += mnemonic.length + strspn(mnemonic.text + mnemonic.length, BLANKS ";");
        mnemonic.length = strcspn(mnemonic.text, BLANKS ";#");
    }
    if (!mnemonic.length)
        return (struct instruction){.is_prefix = true};
    const char *rest =
        mnemonic.text + mnemonic.length + strspn(mnemonic.text + mnemonic.length, BLANKS);
    const struct span operands = {rest, strcspn(rest, "#")};
    struct instruction out = {.flow = read_flow(mnemonic), .target = {"", 0}};
    out.flags = out.flow == FLOW_NEXT ? read_flag_use(mnemonic, operands) : FLAGS_UNTOUCHED;
    out.repetition = repeats ? read_repetition(mnemonic) : REPEATS_NEVER;
    out.must_be_first = span_starts_with(mnemonic, "endbr");
    out.is_glued = out.flow == FLOW_NEXT &&
                   (operands_have(operands, "@tls") || operands_have(operands, "@TLS"));
    if (out.flow == FLOW_JUMP || out.flow == FLOW_CALL || out.flow == FLOW_BRANCH)
        out.target = read_target(operands, is_intel);
    return out;
}
