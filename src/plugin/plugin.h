/**
 * @file
 * What the three kinds of plug-in have in common. A plug-in is one constant struct (see
 * collector.h, postprocessor.h and view.h) and a line in the registry, one of the .def lists in
 * src/cli.
 */
#ifndef PERF_PLUGIN_PLUGIN_H
#define PERF_PLUGIN_PLUGIN_H

#include "util/options.h"

/** The first member of every plug-in, so that a pointer to it is also a pointer to the plug-in. */
struct plugin {
    const char *name;                   /**< as users write it */
    const char *summary;                /**< one phrase, for lists */
    const char *description;            /**< paragraphs for `perf help NAME`, wrapped at 80 */
    const struct option_table *options; /**< its flags and keys, or NULL */
};

/** Which interface a plug-in has. */
enum plugin_kind { PLUGIN_COLLECTOR, PLUGIN_POSTPROCESSOR, PLUGIN_VIEW, PLUGIN_KIND_COUNT };

/** All the plug-ins there are. Each array ends in NULL. */
struct registry {
    const struct plugin *const *plugins[PLUGIN_KIND_COUNT]; /**< by kind */
};

/** "collector", "postprocessor" or "view". */
const char *plugin_kind_name(enum plugin_kind kind);
/** The plug-in of this kind and name, or NULL. */
const struct plugin *plugin_find(const struct registry *registry, enum plugin_kind kind,
                                 const char *name);
/** Like plugin_find, but sets an error with the nearest name when it returns NULL. */
const struct plugin *plugin_require(const struct registry *registry, enum plugin_kind kind,
                                    const char *name);
/** Adds the names of all plug-ins of a kind. */
void plugin_list_names(struct strlist *names, const struct registry *registry,
                       enum plugin_kind kind);

#endif
