#include "config/schema.h"

#include <stdlib.h>

#include "util/text.h"

bool schema_has(const struct schema *schema, const char *key)
{
    for (size_t i = 0; i < schema->count; i++)
        if (text_equal(schema->keys[i].name, key))
            return true;
    return false;
}

static int refuse_key(const struct schema *schema, const struct node *key, const char *place)
{
    const char *home = schema->find_home ? schema->find_home(key->text) : NULL;
    if (home)
        return node_error(key, "unknown key '%s' %s; it belongs %s", key->text, place, home);
    if (strchr(key->text, ':'))
        return node_error(key, "unknown key '%s' %s; put a space after the colon", key->text,
                          place);
    struct strlist names = {0};
    for (size_t i = 0; i < schema->count; i++)
        strlist_add(&names, schema->keys[i].name);
    char *hint = text_suggest(key->text, strlist_array(&names));
    const int result = node_error(key, "unknown key '%s' %s; %s", key->text, place, hint);
    free(hint);
    strlist_free(&names);
    return result;
}

int schema_read(struct reading *reading, const struct schema *schema, const struct node *map,
                const char *place)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct entry *entry = &map->entries[i];
        if (!schema_has(schema, entry->key->text) && !(schema->ignores && schema->ignores(entry)))
            return refuse_key(schema, entry->key, place);
    }
    for (size_t i = 0; i < schema->count; i++) {
        const struct node *value = node_find(map, schema->keys[i].name);
        if (value && schema->keys[i].read(reading, value) < 0)
            return ERROR_FAILED;
    }
    return 0;
}
