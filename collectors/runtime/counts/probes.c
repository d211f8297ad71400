/* SPDX-License-Identifier: MIT */
/* The bytes that a library call is about to go through, found from its arguments. */
#include <ctype.h>
#include <string.h>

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
enum { BLOCK_BYTES = 128 };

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

static size_t find_text(const char *text, const char *part)
{
    const char *found = strstr(text, part);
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

static uint64_t cost_of(const uintptr_t *words, enum counts_probe probe)
{
    /* NOLINTBEGIN(performance-no-int-to-ptr): they were pointers before they were saved */
    const char *first = (const char *)words[0], *second = (const char *)words[1];
    const struct string *string = (const struct string *)words[0],
                        *other = (const struct string *)words[1];
    /* NOLINTEND(performance-no-int-to-ptr) */
    switch (probe) {
    case PROBE_LENGTH:
        return strlen(first);
    case PROBE_SECOND_LENGTH:
        return strlen(second);
    case PROBE_BOTH_LENGTHS:
        return strlen(first) + strlen(second);
    case PROBE_BOUNDED_LENGTH:
        return strnlen(first, words[1]);
    case PROBE_FIND_CHARACTER:
        return unless_short((size_t)(strchrnul(first, (int)words[1]) - first));
    case PROBE_FIND_BYTE:
        return unless_short(distance(memchr(first, (int)words[1], words[2]), first, words[2]));
    case PROBE_FIND_LAST_BYTE:
        return words[2] - distance(memrchr(first, (int)words[1], words[2]), first, 0);
    case PROBE_FIND_TEXT:
        return SEARCHED_BYTE * find_text(first, second);
    case PROBE_FIND_BYTES:
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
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
    case PROBE_FIRST_TIMES_SECOND:
        return words[0] * words[1];
    case PROBE_SECOND_TIMES_THIRD:
        return words[1] * words[2];
    case PROBE_SORT:
        return words[1] > 1 ? SORT_STEP * words[1] * (size_t)(64 - __builtin_clzl(words[1] - 1))
                            : 0;
    case PROBE_STRING_REPLACE: /* (position, old length, text, new length); the tail moves if those
                                  differ */
        return words[4] + (words[2] == words[4] ? 0 : rest_of(string, words[1] + words[2]));
    case PROBE_STRING_FILL: /* (position, old length, new length, character) */
        return words[3] + (words[2] == words[3] ? 0 : rest_of(string, words[1] + words[2]));
    case PROBE_STRING_ERASE:
        return rest_of(string, words[1] + words[2]);
    case PROBE_STRING_ASSIGN:
        return other->size;
    case PROBE_STRING_SIZE:
        return string->size;
    case PROBE_STRING_FIND_CHARACTER: {
        const size_t rest = rest_of(string, words[2]);
        return rest ? distance(memchr(string->data + words[2], (int)words[1], rest),
                               string->data + words[2], rest)
                    : 0;
    }
    case PROBE_STRING_FIND: {
        const size_t rest = rest_of(string, words[2]);
        return rest ? SEARCHED_BYTE * find_bytes(string->data + words[2], rest, second, words[3])
                    : 0;
    }
    }
    return 0;
}

void counts_charge(const uintptr_t *arguments, enum counts_probe probe, uintptr_t counter)
{
    __asm__ volatile("addq %0, %%gs:(%1)"
                     :
                     : "r"(cost_of(arguments, probe)), "r"(counter)
                     : "cc", "memory");
}
