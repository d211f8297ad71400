/* 64-bit FNV-1a, for names and stamps. The store's key hashes rest on it, so it cannot change. */
#ifndef PERF_UTIL_HASH_H
#define PERF_UTIL_HASH_H

#include <stdint.h>
#include <string.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* Includes the NUL, so that ("ab", "c") and ("a", "bc") differ. NULL counts as "". */
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? hash_bytes(hash, text, strlen(text) + 1) : hash_bytes(hash, "", 1);
}

#endif
