/* What all pictures do alike, so that they look like one family. */
#ifndef PERF_PICTURE_STYLE_H
#define PERF_PICTURE_STYLE_H

#include "plugin/view.h"
#include "svg/document.h"

enum theme style_theme(const struct view_settings *settings);
/* A metric's name on an axis: "wall time" for wall. One that needs no other is returned itself. */
const char *style_metric_title(const char *metric);

#endif
