#include "instrument/assembler/library_model.h"

#include "util/alloc.h"

#define STRING(member) "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE" member
#define CONST_STRING(member) "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE" member

/*
 * The fixed costs are round figures for a short call into glibc. A change here changes every count,
 * so it needs a new name for the collector's method.
 */
static const struct library_cost costs[] = {
    /* Copying and filling. */
    {"memcpy memmove mempcpy memset strncpy stpncpy", 15, AMOUNT_THIRD_ARGUMENT},
    {"bzero explicit_bzero", 15, AMOUNT_SECOND_ARGUMENT},
    {"strcpy stpcpy", 20, AMOUNT_PROBED, PROBE_SECOND_LENGTH},
    {"strcat strncat", 30, AMOUNT_PROBED, PROBE_BOTH_LENGTHS},
    {"strdup", 80, AMOUNT_PROBED, PROBE_LENGTH},
    {"strndup", 80, AMOUNT_PROBED, PROBE_BOUNDED_LENGTH},
    /* Scanning and comparing, as far as the answer. */
    {"strlen", 15, AMOUNT_LENGTH},
    {"strnlen", 15, AMOUNT_PROBED, PROBE_BOUNDED_LENGTH},
    {"strrchr", 20, AMOUNT_PROBED, PROBE_LENGTH},
    {"strchr strchrnul", 20, AMOUNT_PROBED, PROBE_FIND_CHARACTER},
    {"memchr", 20, AMOUNT_PROBED, PROBE_FIND_BYTE},
    {"memrchr", 20, AMOUNT_PROBED, PROBE_FIND_LAST_BYTE},
    {"strstr", 50, AMOUNT_PROBED, PROBE_FIND_TEXT},
    {"memmem", 50, AMOUNT_PROBED, PROBE_FIND_BYTES},
    {"strspn", 30, AMOUNT_PROBED, PROBE_SPAN},
    {"strcspn strpbrk", 30, AMOUNT_PROBED, PROBE_COMPLEMENT_SPAN},
    {"strcmp strcoll", 20, AMOUNT_PROBED, PROBE_COMPARE_TEXT},
    {"strncmp", 20, AMOUNT_PROBED, PROBE_COMPARE_BOUNDED},
    {"memcmp bcmp", 20, AMOUNT_PROBED, PROBE_COMPARE_BYTES},
    {"strcasecmp", 30, AMOUNT_PROBED, PROBE_COMPARE_FOLDED},
    {"strncasecmp", 30, AMOUNT_PROBED, PROBE_COMPARE_FOLDED_BOUNDED},
    /* Allocating. realloc is charged as if the block moved, since no allocator promises otherwise.
     */
    {"malloc aligned_alloc posix_memalign _Znw* _Zna*", 60},
    {"free _Zdl* _Zda*", 50},
    {"calloc", 80, AMOUNT_PROBED, PROBE_FIRST_TIMES_SECOND},
    {"realloc", 120, AMOUNT_SECOND_ARGUMENT},
    {"reallocarray", 120, AMOUNT_PROBED, PROBE_SECOND_TIMES_THIRD},
    /* Reading and printing. glibc's sscanf takes the length of its whole input first. */
    {"sscanf vsscanf", 600, AMOUNT_PROBED, PROBE_LENGTH},
    {"scanf fscanf", 600},
    {"printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf", 400, AMOUNT_PRINTED},
    {"fwrite fread", 100, AMOUNT_PROBED, PROBE_SECOND_TIMES_THIRD},
    {"puts fputs", 100, AMOUNT_PROBED, PROBE_LENGTH},
    {"fgets getline getdelim", 150},
    {"getc fgetc getchar putc fputc putchar", 25},
    {"atoi atol strtol strtoll strtoul strtoull", 120},
    {"atof strtod strtof", 600},
    /* Others of libc. The comparisons of qsort are the program's own, and are counted. */
    {"qsort qsort_r", 100, AMOUNT_PROBED, PROBE_SORT},
    {"rand random", 50},
    {"sin cos tan exp log log2 log10 pow sinf cosf expf logf powf", 60},
    {"pthread_mutex_lock pthread_mutex_unlock", 30},
    /* What libstdc++ does not have in its headers. */
    {STRING("9_M_appendEPKcm") " " STRING("6appendEPKcm"), 40, AMOUNT_THIRD_ARGUMENT},
    {STRING("6appendEPKc"), 50, AMOUNT_PROBED, PROBE_SECOND_LENGTH},
    {STRING("10_M_replaceEmmPKcm"), 60, AMOUNT_PROBED, PROBE_STRING_REPLACE},
    {STRING("14_M_replace_auxEmmmc"), 60, AMOUNT_PROBED, PROBE_STRING_FILL},
    {STRING("8_M_eraseEmm"), 30, AMOUNT_PROBED, PROBE_STRING_ERASE},
    {STRING("9_M_assignERKS4_"), 40, AMOUNT_PROBED, PROBE_STRING_ASSIGN},
    {STRING("9_M_mutateEmmPKcm"), 170, AMOUNT_PROBED, PROBE_STRING_SIZE},
    {STRING("9_M_createERmm"), 80},
    {STRING("12_M_constructEmc"), 60, AMOUNT_SECOND_ARGUMENT},
    {CONST_STRING("4findEcm"), 30, AMOUNT_PROBED, PROBE_STRING_FIND_CHARACTER},
    {CONST_STRING("4findEPKcmm"), 50, AMOUNT_PROBED, PROBE_STRING_FIND},
    {"_ZSt11_Hash_bytesPKvmm", 25, AMOUNT_SECOND_ARGUMENT},
    {"_ZSt18_Rb_tree_*", 12},
    {"_ZSt29_Rb_tree_insert* _ZSt28_Rb_tree_rebalance*", 70},
    {"_ZSt16__ostream_insert*", 120, AMOUNT_THIRD_ARGUMENT},
    {"_ZNSo9_M_insert* _ZNSolsE* _ZNSi10_M_extract* _ZNSirsE*", 400},
    {"__dynamic_cast", 100},
    {"__cxa_throw __cxa_rethrow", 10000},
};

static bool is_listed(const char *names, struct span name)
{
    while (*names) {
        const size_t length = strcspn(names, " ");
        const bool is_prefix = names[length - 1] == '*';
        if ((is_prefix ? name.length >= length - 1 : name.length == length) &&
            !memcmp(names, name.text, length - is_prefix))
            return true;
        names += length + (names[length] == ' ');
    }
    return false;
}

/* glibc's headers turn sscanf into __isoc99_sscanf, and fortify memcpy into __memcpy_chk. */
static struct span plain_name(struct span name)
{
    const size_t standard = strlen("__isoc99_"), check = strlen("_chk");
    if (span_starts_with(name, "__isoc") && name.length > standard)
        return (struct span){name.text + standard, name.length - standard};
    if (span_starts_with(name, "__") && name.length > 2 + check &&
        !memcmp(name.text + name.length - check, "_chk", check))
        return (struct span){name.text + 2, name.length - 2 - check};
    return name;
}

const struct library_cost *library_model_find(struct span name)
{
    const struct span plain = plain_name(name);
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        /* __fread_chk has one more argument before its sizes. */
        if (is_listed(costs[i].names, plain) && !span_is(name, "__fread_chk"))
            return &costs[i];
    }
    return NULL;
}
