/* SPDX-License-Identifier: MIT */
/* The bytes that a library call is about to go through, found from its arguments. */
#include <ctype.h>
#include <regex.h>
#include <string.h>
#include <wchar.h>

#include "collectors/runtime/counts/runtime.h"

/*
 * The rewritten code calls this with the counter in r11 and the probe in r10, and then makes its
 * own call as it would have. None of the probed functions takes a floating-point argument.
 */
__asm__(".text\n"
        ".globl perf_counts_probe\n"
        ".type perf_counts_probe, @function\n"
        "perf_counts_probe:\n"
        ".Lfull_probe:\n"
        ".cfi_startproc\n"
        "pushq %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "movq %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "andq $-16, %rsp\n"
        "pushq %rax; pushq %rax; pushq %r9; pushq %r8\n"
        "pushq %rcx; pushq %rdx; pushq %rsi; pushq %rdi\n"
        "movq %rsp, %rdi; movl %r10d, %esi; movq %r11, %rdx\n"
        "call counts_charge\n"
        "popq %rdi; popq %rsi; popq %rdx; popq %rcx\n"
        "popq %r8; popq %r9; popq %rax\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size perf_counts_probe, .-perf_counts_probe\n");

/*
 * Most calls of strcmp and strchr end within 16 bytes, and so are short. These see that without a
 * loop, whose end the processor could not predict, unless the bytes would cross into another page.
 */
#define QUICK_PROBE(name, addresses, find_ends)                                           \
    ".globl " name "\n.type " name ", @function\n" name ":\n"                             \
    ".cfi_startproc\n"                                                                    \
    "movl %edi, %eax\n" addresses "andl $4095, %eax; cmpl $4080, %eax; ja .Lfull_probe\n" \
    "movdqu (%rdi), %xmm0; pxor %xmm2, %xmm2\n" find_ends                                 \
    "pminub %xmm1, %xmm0; pcmpeqb %xmm2, %xmm0; pmovmskb %xmm0, %eax\n"                   \
    "testl %eax, %eax; jz .Lfull_probe\n"                                                 \
    "ret\n"                                                                               \
    ".cfi_endproc\n.size " name ", .-" name "\n"
__asm__(".text\n" QUICK_PROBE("perf_counts_probe_texts", "orl %esi, %eax\n",
                              "movdqu (%rsi), %xmm1; pcmpeqb %xmm0, %xmm1\n")
            QUICK_PROBE("perf_counts_probe_character", "",
                        "movd %esi, %xmm1; punpcklbw %xmm1, %xmm1; punpcklwd %xmm1, %xmm1\n"
                        "pshufd $0, %xmm1, %xmm1; pxor %xmm0, %xmm1\n"));

/* In eighths of an instruction. A byte that vector code copies or scans costs 1. */
enum { SEARCHED_BYTE = 4, FOLDED_BYTE = 4, SORT_STEP = 20 * COUNTS_EIGHTHS };
/* What plain code does for each byte, and with a call for each. */
enum { LOOPED_BYTE = 6 * COUNTS_EIGHTHS, CALLED_BYTE = 20 * COUNTS_EIGHTHS };
enum { BLOCK_BYTES = 128 };
/* From this size on, glibc may map fresh pages, which need no clearing. */
enum { MAPPED_BYTES = 128 << 10 };

/* The start of libstdc++'s std::string. */
struct string {
    const char *data;
    size_t size;
};

static size_t unless_short(size_t bytes)
{
    return bytes < COUNTS_SHORT_BYTES ? 0 : bytes;
}

static size_t distance(const void *found, const char *start, size_t otherwise)
{
    return found ? (size_t)((const char *)found - start) : otherwise;
}

/* Whole blocks are left to the library, which is far quicker. */
static size_t common_bytes(const char *a, const char *b, size_t most, bool ends_at_nul)
{
    size_t at = 0;
    while (most - at >= BLOCK_BYTES &&
           (ends_at_nul ? !strncmp(a + at, b + at, BLOCK_BYTES) && !memchr(a + at, 0, BLOCK_BYTES)
                        : !memcmp(a + at, b + at, BLOCK_BYTES)))
        at += BLOCK_BYTES;
    while (at < most && a[at] == b[at] && (a[at] || !ends_at_nul))
        at++;
    return at;
}

static size_t common_letters(const char *a, const char *b, size_t most)
{
    size_t at = 0;
    while (at < most && a[at] && tolower((unsigned char)a[at]) == tolower((unsigned char)b[at]))
        at++;
    return at;
}

static size_t find_text(const char *found, const char *text, const char *part)
{
    return (found ? (size_t)(found - text) : strlen(text)) + strlen(part);
}

static size_t find_bytes(const char *bytes, size_t length, const char *part, size_t part_length)
{
    return distance(memmem(bytes, length, part, part_length), bytes, length) + part_length;
}

static size_t rest_of(const struct string *string, size_t from)
{
    return from < string->size ? string->size - from : 0;
}

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t number_length(const char *text)
{
    size_t length = strspn(text, " \t\n\v\f\r");
    length += text[length] == '-' || text[length] == '+';
    return length + strspn(text + length, "0123456789");
}

static size_t find_wide(const wchar_t *text, wchar_t wanted, size_t length)
{
    return distance(wmemchr(text, wanted, length), (const char *)text, sizeof(*text) * length);
}

/* NOLINTBEGIN(performance-no-int-to-ptr): they were pointers before they were saved */

/* The text that a member of std::string was given. */
static struct string operand(const uintptr_t *word, size_t length, enum counts_probe probe)
{
    const char *text = (const char *)*word;
    switch (probe & PROBE_TAKES) {
    case PROBE_TAKES_TEXT:
        return (struct string){text, text ? strlen(text) : 0};
    case PROBE_TAKES_STRING:
        return *(const struct string *)*word;
    case PROBE_TAKES_CHARACTER:
        return (struct string){(const char *)word, 1};
    default:
        return (struct string){text, length};
    }
}

/* libstdc++ looks for the first character, and compares the rest wherever it finds that. */
static uint64_t find_in_string(const struct string *string, struct string part, size_t at)
{
    uint64_t cost = 0;
    for (; part.size && rest_of(string, at) >= part.size; at++) {
        const size_t rest = string->size - at - part.size + 1;
        const char *start = string->data + at;
        const size_t skipped = distance(memchr(start, *part.data, rest), start, rest);
        cost += skipped;
        at += skipped;
        if (skipped == rest || memcmp(start + skipped, part.data, part.size) == 0)
            break;
        cost += 2 * (uint64_t)CALLED_BYTE;
    }
    return cost;
}

/* The other searches take one place at a time. */
static uint64_t step_in_string(const struct string *string, struct string part, size_t from,
                               enum counts_probe kind)
{
    const bool is_forward = kind == PROBE_STRING_FIRST_OF || kind == PROBE_STRING_FIRST_NOT_OF;
    const bool is_inverse = kind == PROBE_STRING_FIRST_NOT_OF || kind == PROBE_STRING_LAST_NOT_OF;
    const size_t width = kind == PROBE_STRING_FIND_LAST ? part.size : 1;
    size_t steps = 0;
    for (size_t at = is_forward ? from : lesser(from, string->size - width);
         width && rest_of(string, at) >= width; at = is_forward ? at + 1 : at - 1, steps++) {
        const char *here = string->data + at;
        const bool matches = kind == PROBE_STRING_FIND_LAST || part.size == 1
                                 ? *here == *part.data && !memcmp(here, part.data, part.size)
                                 : part.size && memchr(part.data, *here, part.size);
        if (matches != is_inverse)
            break;
    }
    return steps * (part.size == 1 ? LOOPED_BYTE : CALLED_BYTE);
}

/* What moves when `removed` characters at `at` give way to `added` others. */
static size_t moved_by(const struct string *string, size_t at, size_t removed, size_t added)
{
    const size_t rest = rest_of(string, at);
    return added + (removed == added ? 0 : rest - lesser(removed, rest));
}

static uint64_t cost_in_string(const uintptr_t *words, enum counts_probe probe)
{
    const struct string *string = (const struct string *)words[0];
    const enum counts_probe kind = probe & ~(unsigned)PROBE_TAKES;
    switch (kind) {
    case PROBE_STRING_REPLACE: /* (position, old length, text, new length) */
        return moved_by(string, words[1], words[2], operand(words + 3, words[4], probe).size);
    case PROBE_STRING_FILL: /* (position, old length, new length, character) */
        return moved_by(string, words[1], words[2], words[3]);
    case PROBE_STRING_ERASE:
        return moved_by(string, words[1], words[2], 0);
    case PROBE_STRING_TAIL:
        return rest_of(string, words[1]);
    case PROBE_STRING_TAIL_AT_SECOND:
        return rest_of(string, words[1] - (uintptr_t)string->data);
    case PROBE_STRING_TAIL_AT_THIRD:
        return rest_of(string, words[2] - (uintptr_t)string->data);
    case PROBE_STRING_COPY:
        return operand(words + 1, words[2], probe).size;
    case PROBE_STRING_COPY_PART: /* (source, position, length) */
        return lesser(rest_of((const struct string *)words[1], words[2]), words[3]);
    case PROBE_STRING_COPY_RANGE:
        return words[2] - words[1];
    case PROBE_STRING_SIZE:
        return string->size;
    case PROBE_STRING_COMPARE:
    case PROBE_STRING_COMPARE_PART: { /* (position, length, text, its length) */
        const bool is_part = kind == PROBE_STRING_COMPARE_PART;
        const struct string other = operand(words + (is_part ? 3 : 1), words[4], probe);
        const size_t at = is_part ? lesser(words[1], string->size) : 0;
        const size_t length = lesser(string->size - at, is_part ? words[2] : SIZE_MAX);
        return unless_short(
            common_bytes(string->data + at, other.data, lesser(length, other.size), false));
    }
    case PROBE_WIDE_STRING_FIND:
        return find_wide((const wchar_t *)string->data + lesser(words[2], string->size),
                         (wchar_t)words[1], rest_of(string, words[2]));
    case PROBE_STRING_FIND: /* (text, position, its length) */
        return find_in_string(string, operand(words + 1, words[3], probe), words[2]);
    default:
        return step_in_string(string, operand(words + 1, words[3], probe), words[2], kind);
    }
}

static uint64_t cost_of(const uintptr_t *words, enum counts_probe probe)
{
    const char *first = (const char *)words[0], *second = (const char *)words[1];
    const wchar_t *wide = (const wchar_t *)words[0], *other = (const wchar_t *)words[1];
    switch (probe) {
    case PROBE_LENGTH:
        return strlen(first);
    case PROBE_SECOND_LENGTH:
        return strlen(second);
    case PROBE_BOTH_LENGTHS:
        return strlen(first) + strlen(second);
    case PROBE_BOTH_BOUNDED:
        return strlen(first) + strnlen(second, words[2]);
    case PROBE_BOUNDED_LENGTH:
        return strnlen(first, words[1]);
    case PROBE_FIND_CHARACTER:
        return unless_short((size_t)(strchrnul(first, (int)words[1]) - first));
    case PROBE_FIND_BYTE:
        return unless_short(distance(memchr(first, (int)words[1], words[2]), first, words[2]));
    case PROBE_FIND_LAST_BYTE:
        return words[2] - distance(memrchr(first, (int)words[1], words[2]), first, 0);
    case PROBE_FIND_TEXT:
        return SEARCHED_BYTE * find_text(strstr(first, second), first, second);
    case PROBE_FIND_FOLDED:
        return LOOPED_BYTE * find_text(strcasestr(first, second), first, second);
    case PROBE_FIND_BYTES:
        return SEARCHED_BYTE * find_bytes(first, words[1], (const char *)words[2], words[3]);
    case PROBE_SPAN:
        return SEARCHED_BYTE * strspn(first, second);
    case PROBE_COMPLEMENT_SPAN:
        return SEARCHED_BYTE * strcspn(first, second);
    case PROBE_COMPARE_TEXT:
        return unless_short(common_bytes(first, second, SIZE_MAX, true));
    case PROBE_COMPARE_BOUNDED:
        return unless_short(common_bytes(first, second, words[2], true));
    case PROBE_COMPARE_BYTES:
        return unless_short(common_bytes(first, second, words[2], false));
    case PROBE_COMPARE_FOLDED:
        return FOLDED_BYTE * common_letters(first, second, SIZE_MAX);
    case PROBE_COMPARE_FOLDED_BOUNDED:
        return FOLDED_BYTE * common_letters(first, second, words[2]);
    case PROBE_CLEAR:
        return lesser(words[0] * words[1], MAPPED_BYTES);
    case PROBE_SECOND_TIMES_THIRD:
        return words[1] * words[2];
    case PROBE_SORT:
        return words[1] > 1 ? SORT_STEP * words[1] * (size_t)(64 - __builtin_clzl(words[1] - 1))
                            : 0;
    case PROBE_NUMBER:
        return LOOPED_BYTE * unless_short(number_length(first));
    case PROBE_MATCH:
        return words[4] & REG_STARTEND ? 0 : strlen(second);
    case PROBE_WIDEN:
        return LOOPED_BYTE * (first ? strnlen(second, words[2]) : strlen(second));
    case PROBE_WIDE_LENGTH:
        return sizeof(*wide) * wcslen(wide);
    case PROBE_WIDE_SECOND_LENGTH:
        return sizeof(*wide) * wcslen(other);
    case PROBE_WIDE_BOTH_LENGTHS:
        return sizeof(*wide) * (wcslen(wide) + wcslen(other));
    case PROBE_WIDE_COUNT:
        return sizeof(*wide) * words[2];
    case PROBE_WIDE_FIND_CHARACTER:
        return (size_t)((const char *)wcschrnul(wide, (wchar_t)words[1]) - first);
    case PROBE_WIDE_FIND_BOUNDED:
        return find_wide(wide, (wchar_t)words[1], words[2]);
    case PROBE_WIDE_FIND_TEXT: {
        const wchar_t *found = wcsstr(wide, other);
        return LOOPED_BYTE * (found ? (size_t)(found - wide) : wcslen(wide));
    }
    default:
        return cost_in_string(words, probe);
    }
}

/* NOLINTEND(performance-no-int-to-ptr) */

void counts_charge(const uintptr_t *arguments, enum counts_probe probe, uintptr_t counter)
{
    __asm__ volatile("addq %0, %%gs:(%1)"
                     :
                     : "r"(cost_of(arguments, probe)), "r"(counter)
                     : "cc", "memory");
}
