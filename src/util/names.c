#include "util/names.h"

#include <stdlib.h>

#include "util/hash.h"

static uint32_t *find_slot(const struct names *names, const char *name, size_t length)
{
    const uint64_t hash = hash_bytes(HASH_START, name, length);
    for (size_t at = (size_t)(hash ^ hash >> 32);; at++) {
        uint32_t *slot = &names->slots[at & (names->slot_count - 1)];
        if (!*slot)
            return slot;
        const char *held = names->list.items[*slot - 1];
        if (strncmp(held, name, length) == 0 && held[length] == '\0')
            return slot;
    }
}

static void grow_slots(struct names *names)
{
    free(names->slots);
    names->slot_count = names->slot_count ? names->slot_count * 2 : 16;
    names->slots = xcalloc(names->slot_count, sizeof(*names->slots));
    for (size_t i = 0; i < names->list.count; i++)
        *find_slot(names, names->list.items[i], strlen(names->list.items[i])) = (uint32_t)i + 1;
}

size_t names_intern_bytes(struct names *names, const char *name, size_t length)
{
    if (names->list.count * 2 >= names->slot_count)
        grow_slots(names);
    uint32_t *slot = find_slot(names, name, length);
    if (!*slot) {
        strlist_take(&names->list, xstrndup(name, length));
        *slot = (uint32_t)names->list.count;
    }
    return *slot - 1;
}

size_t names_intern(struct names *names, const char *name)
{
    return names_intern_bytes(names, name, strlen(name));
}

/* Six bits a byte, of which none is NUL, and each number's last is marked. */
size_t names_intern_key(struct names *names, const uint32_t parts[NAMES_KEY_PARTS])
{
    enum { PART_BYTES_MAX = 6 };
    char key[NAMES_KEY_PARTS * PART_BYTES_MAX];
    size_t length = 0;
    for (size_t i = 0; i < NAMES_KEY_PARTS; i++) {
        uint32_t rest = parts[i] + 1; /* UINT32_MAX, a common "none", is shortest */
        for (; rest >= 64; rest >>= 6)
            key[length++] = (char)(0x80 | (rest & 63));
        key[length++] = (char)(0x40 | rest);
    }
    return names_intern_bytes(names, key, length);
}

const char *names_keep(struct names *names, const char *name)
{
    const size_t number = names_intern(names, name);
    return names->list.items[number];
}

bool names_find(size_t *number, const struct names *names, const char *name)
{
    const uint32_t slot = names->slot_count ? *find_slot(names, name, strlen(name)) : 0;
    *number = slot ? slot - 1 : 0;
    return slot != 0;
}

bool names_has(const struct names *names, const char *name)
{
    size_t number = 0;
    return name && names_find(&number, names, name);
}

void names_free(struct names *names)
{
    strlist_free(&names->list);
    free(names->slots);
    *names = (struct names){0};
}
