#include "plugin/plugin.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/text.h"

const char *plugin_kind_name(enum plugin_kind kind)
{
    static const char *const names[] = {"collector", "postprocessor", "view"};
    return names[kind];
}

const struct plugin *plugin_find(const struct registry *registry, enum plugin_kind kind,
                                 const char *name)
{
    for (const struct plugin *const *plugin = registry->plugins[kind]; *plugin; plugin++)
        if (text_equal((*plugin)->name, name))
            return *plugin;
    return NULL;
}

const struct plugin *plugin_require(const struct registry *registry, enum plugin_kind kind,
                                    const char *name)
{
    const struct plugin *plugin = plugin_find(registry, kind, name);
    if (plugin)
        return plugin;
    struct strlist names = {0};
    plugin_list_names(&names, registry, kind);
    char *hint = text_suggest(name, strlist_array(&names));
    error_record("unknown %s '%s'; %s", plugin_kind_name(kind), name, hint);
    free(hint);
    strlist_free(&names);
    return NULL;
}

void plugin_list_names(struct strlist *names, const struct registry *registry,
                       enum plugin_kind kind)
{
    for (const struct plugin *const *plugin = registry->plugins[kind]; *plugin; plugin++)
        strlist_add(names, (*plugin)->name);
}
