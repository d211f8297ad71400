#include "picture/style.h"

#include "util/text.h"

enum theme style_theme(const struct view_settings *settings)
{
    static const enum theme themes[] = {[VIEW_THEME_AUTO] = THEME_AUTO,
                                        [VIEW_THEME_LIGHT] = THEME_LIGHT,
                                        [VIEW_THEME_DARK] = THEME_DARK};
    return themes[settings->theme];
}

const char *style_metric_title(const char *metric)
{
    static const char *const titles[][2] = {
        {"wall", "wall time"},     {"cpu", "CPU time"}, {"user", "user time"},
        {"system", "system time"}, {"rss", "peak RSS"}, {"peak", "peak memory"},
    };
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (text_equal(metric, titles[i][0]))
            return titles[i][1];
    return metric;
}
