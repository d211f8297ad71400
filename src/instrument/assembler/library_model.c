#include "instrument/assembler/library_model.h"

#include "util/alloc.h"

#define STRING(member) " _ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE" member
#define CONST_STRING(member) " _ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE" member
/* std::wstring as well, which is then charged by its characters. */
#define ANY_STRING(member) " _ZNSt7__cxx1112basic_stringI?St11char_traitsI?ESaI?EE" member
#define ANY_CONST_STRING(member) " _ZNKSt7__cxx1112basic_stringI?St11char_traitsI?ESaI?EE" member
#define ITERATOR "N9__gnu_cxx17__normal_iteratorIPKcS4_EE"
/* A search takes a pointer and a length, a C string, another string, or a character. */
#define SEARCH(member, probe)                                                              \
    {CONST_STRING(member "EPKcmm"), 50, AMOUNT_PROBED, probe},                             \
        {CONST_STRING(member "EPKcm"), 60, AMOUNT_PROBED, (probe) | PROBE_TAKES_TEXT},     \
        {CONST_STRING(member "ERKS4_m"), 50, AMOUNT_PROBED, (probe) | PROBE_TAKES_STRING}, \
    {                                                                                      \
        CONST_STRING(member "Ecm"), 30, AMOUNT_PROBED, (probe) | PROBE_TAKES_CHARACTER     \
    }

/*
 * The fixed costs are round figures for a short call into glibc. A change here changes every count,
 * so it needs a new name for the collector's method.
 */
static const struct library_cost costs[] = {
    /* Copying and filling. */
    {"memcpy memmove mempcpy bcopy memset strncpy stpncpy", 15, AMOUNT_THIRD_ARGUMENT},
    {"bzero explicit_bzero", 15, AMOUNT_SECOND_ARGUMENT},
    {"strcpy stpcpy", 20, AMOUNT_PROBED, PROBE_SECOND_LENGTH},
    {"strcat", 30, AMOUNT_PROBED, PROBE_BOTH_LENGTHS},
    {"strncat", 30, AMOUNT_PROBED, PROBE_BOTH_BOUNDED},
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
    {"strcasestr", 50, AMOUNT_PROBED, PROBE_FIND_FOLDED},
    {"strtok strtok_r strsep", 60},
    {"memmem", 50, AMOUNT_PROBED, PROBE_FIND_BYTES},
    {"strspn", 30, AMOUNT_PROBED, PROBE_SPAN},
    {"strcspn strpbrk", 30, AMOUNT_PROBED, PROBE_COMPLEMENT_SPAN},
    {"strcmp strcoll", 20, AMOUNT_PROBED, PROBE_COMPARE_TEXT},
    {"strncmp", 20, AMOUNT_PROBED, PROBE_COMPARE_BOUNDED},
    {"memcmp bcmp", 20, AMOUNT_PROBED, PROBE_COMPARE_BYTES},
    {"strcasecmp", 30, AMOUNT_PROBED, PROBE_COMPARE_FOLDED},
    {"strncasecmp", 30, AMOUNT_PROBED, PROBE_COMPARE_FOLDED_BOUNDED},
    /* Wide strings. */
    {"wcslen wcsrchr wcsdup", 20, AMOUNT_PROBED, PROBE_WIDE_LENGTH},
    {"wcscpy wcpcpy", 20, AMOUNT_PROBED, PROBE_WIDE_SECOND_LENGTH},
    {"wcscat", 30, AMOUNT_PROBED, PROBE_WIDE_BOTH_LENGTHS},
    {"wmemcpy wmemmove wmemset wcsncpy", 15, AMOUNT_PROBED, PROBE_WIDE_COUNT},
    {"wcschr wcschrnul", 20, AMOUNT_PROBED, PROBE_WIDE_FIND_CHARACTER},
    {"wmemchr", 20, AMOUNT_PROBED, PROBE_WIDE_FIND_BOUNDED},
    {"wcsstr", 50, AMOUNT_PROBED, PROBE_WIDE_FIND_TEXT},
    {"wcscmp wcsncmp wmemcmp", 20},
    {"mbstowcs", 100, AMOUNT_PROBED, PROBE_WIDEN},
    /* Allocating. Whether realloc copies anything is not to be told from its arguments. */
    {"malloc aligned_alloc posix_memalign _Znw* _Zna*", 60},
    {"free _Zdl* _Zda*", 50},
    {"calloc", 80, AMOUNT_PROBED, PROBE_CLEAR},
    {"realloc reallocarray", 120},
    /* Reading and printing. glibc's sscanf and regexec take the length of the whole input first. */
    {"regexec", 1000, AMOUNT_PROBED, PROBE_MATCH},
    {"sscanf vsscanf", 600, AMOUNT_PROBED, PROBE_LENGTH},
    {"scanf fscanf", 600},
    {"printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf asprintf vasprintf", 400,
     AMOUNT_PRINTED},
    {"fwrite", 100, AMOUNT_PROBED, PROBE_SECOND_TIMES_THIRD},
    {"__fread_chk", 100, AMOUNT_CHECKED_ITEMS},
    {"fread", 100, AMOUNT_ITEMS},
    {"puts fputs", 100, AMOUNT_PROBED, PROBE_LENGTH},
    {"fgets getline getdelim", 150},
    {"getc fgetc getchar putc fputc putchar", 25},
    {"atoi atol atoll strtol strtoll strtoul strtoull", 120, AMOUNT_PROBED, PROBE_NUMBER},
    {"atof strtod strtof", 600, AMOUNT_PROBED, PROBE_NUMBER},
    /* Others of libc. The comparisons of qsort are the program's own, and are counted. */
    {"qsort qsort_r", 100, AMOUNT_PROBED, PROBE_SORT},
    {"rand random", 50},
    {"sin cos tan exp log log2 log10 pow sinf cosf expf logf powf", 60},
    {"pthread_mutex_lock pthread_mutex_unlock", 30},
    /* What libstdc++ does not have in its headers. */
    {ANY_STRING("9_M_appendEPK?m") ANY_STRING("6appendEPK?m") ANY_STRING("6assignEPK?m")
         ANY_STRING("C?EPK?mRKS3_"),
     40, AMOUNT_THIRD_ARGUMENT},
    {STRING("6appendEPKc") STRING("pLEPKc") STRING("6assignEPKc") STRING("aSEPKc")
         STRING("C?EPKcRKS3_"),
     50, AMOUNT_PROBED, PROBE_STRING_COPY | PROBE_TAKES_TEXT},
    {ANY_STRING("9_M_assignERKS4_") ANY_STRING("6assignERKS4_") ANY_STRING("aSERKS4_")
         ANY_STRING("6appendERKS4_") ANY_STRING("pLERKS4_") ANY_STRING("C?ERKS4_"),
     40, AMOUNT_PROBED, PROBE_STRING_COPY | PROBE_TAKES_STRING},
    {ANY_CONST_STRING("6substrEmm") ANY_STRING("C?ERKS4_mm*") ANY_STRING("6appendERKS4_mm")
         ANY_STRING("6assignERKS4_mm"),
     60, AMOUNT_PROBED, PROBE_STRING_COPY_PART},
    {ANY_STRING("12_M_constructI*"), 60, AMOUNT_PROBED, PROBE_STRING_COPY_RANGE},
    {ANY_STRING("10_M_replaceEmmPK?m") ANY_STRING("7replaceEmmPK?m"), 60, AMOUNT_PROBED,
     PROBE_STRING_REPLACE},
    {STRING("7replaceEmmPKc"), 70, AMOUNT_PROBED, PROBE_STRING_REPLACE | PROBE_TAKES_TEXT},
    {ANY_STRING("7replaceEmmRKS4_"), 60, AMOUNT_PROBED, PROBE_STRING_REPLACE | PROBE_TAKES_STRING},
    {ANY_STRING("14_M_replace_auxEmmm?") ANY_STRING("7replaceEmmm?"), 60, AMOUNT_PROBED,
     PROBE_STRING_FILL},
    {ANY_STRING("8_M_eraseEmm") ANY_STRING("5eraseEmm"), 30, AMOUNT_PROBED, PROBE_STRING_ERASE},
    {ANY_STRING("6insertEm*"), 60, AMOUNT_PROBED, PROBE_STRING_TAIL},
    {STRING("5eraseE" ITERATOR) STRING("6insertE" ITERATOR "*"), 40, AMOUNT_PROBED,
     PROBE_STRING_TAIL_AT_SECOND},
    {STRING("5eraseE" ITERATOR "S9_"), 40, AMOUNT_PROBED, PROBE_STRING_TAIL_AT_THIRD},
    {ANY_STRING("9_M_mutateEmmPK?m"), 170, AMOUNT_PROBED, PROBE_STRING_SIZE},
    {ANY_STRING("9_M_createERmm"), 80},
    {ANY_STRING("12_M_constructEm?"), 60, AMOUNT_SECOND_ARGUMENT},
    {CONST_STRING("7compareEPKc"), 40, AMOUNT_PROBED, PROBE_STRING_COMPARE | PROBE_TAKES_TEXT},
    {CONST_STRING("7compareERKS4_"), 30, AMOUNT_PROBED, PROBE_STRING_COMPARE | PROBE_TAKES_STRING},
    {CONST_STRING("7compareEmmPKcm"), 40, AMOUNT_PROBED, PROBE_STRING_COMPARE_PART},
    {CONST_STRING("7compareEmmPKc"), 50, AMOUNT_PROBED,
     PROBE_STRING_COMPARE_PART | PROBE_TAKES_TEXT},
    {CONST_STRING("7compareEmmRKS4_"), 40, AMOUNT_PROBED,
     PROBE_STRING_COMPARE_PART | PROBE_TAKES_STRING},
    {CONST_STRING("13find_first_ofEcm"), 30, AMOUNT_PROBED,
     PROBE_STRING_FIND | PROBE_TAKES_CHARACTER},
    {ANY_CONST_STRING("4findEwm"), 30, AMOUNT_PROBED, PROBE_WIDE_STRING_FIND},
    SEARCH("4find", PROBE_STRING_FIND),
    SEARCH("5rfind", PROBE_STRING_FIND_LAST),
    SEARCH("13find_first_of", PROBE_STRING_FIRST_OF),
    SEARCH("17find_first_not_of", PROBE_STRING_FIRST_NOT_OF),
    SEARCH("12find_last_of", PROBE_STRING_LAST_OF),
    SEARCH("16find_last_not_of", PROBE_STRING_LAST_NOT_OF),
    {"_ZSt7getlineI* _ZStrsI*", 150},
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
    for (names += strspn(names, " "); *names; names += strspn(names, " ")) {
        size_t at = 0;
        while (at < name.length && (names[at] == name.text[at] || names[at] == '?'))
            at++;
        if (names[at] == '*' || (at == name.length && (!names[at] || names[at] == ' ')))
            return true;
        names += strcspn(names, " ");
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
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        if (is_listed(costs[i].names, plain) || span_is(name, costs[i].names))
            return &costs[i];
    return NULL;
}
