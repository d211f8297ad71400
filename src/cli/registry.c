/* The plug-ins. To add one, write its file and add a line to one of the three lists. */
#include "cli/command.h"
#include "plugin/collector.h"
#include "plugin/postprocessor.h"
#include "plugin/view.h"

#define PLUGIN(kind, name) extern const struct kind name##_##kind;
#include "cli/collectors.def"
#include "cli/postprocessors.def"
#include "cli/views.def"
#undef PLUGIN

#define PLUGIN(kind, name) &name##_##kind.about,

static const struct plugin *const collectors[] = {
#include "cli/collectors.def"
    NULL,
};

static const struct plugin *const postprocessors[] = {
#include "cli/postprocessors.def"
    NULL,
};

static const struct plugin *const views[] = {
#include "cli/views.def"
    NULL,
};

const struct registry plugin_registry = {{
    [PLUGIN_COLLECTOR] = collectors,
    [PLUGIN_POSTPROCESSOR] = postprocessors,
    [PLUGIN_VIEW] = views,
}};
