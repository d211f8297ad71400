#include "views/scatter/layout.h"

#include <math.h>

#include "svg/cloud.h"

enum {
    COLUMN_GAP = 32,
    ROW_GAP = 24,
    SINGLE_WIDTH = 720,
    COLUMN_WIDTH = 550,
    PANEL_WIDTH_MIN = 360,
    PLOT_HEIGHT_MIN = 170,
    PLOT_HEIGHT_MAX = 520,
};

#define PLOT_ASPECT 0.58
#define SHRINK_STEP 1.04

static size_t usual_columns(size_t count)
{
    if (count <= 2)
        return count;
    return count <= 8 && count % 2 == 0 ? 2 : 3;
}

static size_t row_count(const struct layout *layout)
{
    return (layout->count + layout->columns - 1) / layout->columns;
}

static double row_height(const struct layout *layout, size_t row)
{
    double height = 0;
    for (size_t i = row * layout->columns; i < (row + 1) * layout->columns && i < layout->count;
         i++)
        height = fmax(height, panel_height(&layout->panels[i], &layout->room));
    return height;
}

static double grid_height(const struct layout *layout)
{
    double height = -ROW_GAP;
    for (size_t row = 0; row < row_count(layout); row++)
        height += row_height(layout, row) + ROW_GAP;
    return height;
}

static size_t columns_that_fit(const struct layout *layout, struct box body)
{
    const double columns = (body.width + COLUMN_GAP) / (PANEL_WIDTH_MIN + COLUMN_GAP);
    return (size_t)fmin(fmax(columns, 1), (double)layout->count);
}

static void set_columns(struct layout *layout, struct box body, size_t columns)
{
    layout->columns = columns;
    layout->room.width = floor((body.width + COLUMN_GAP) / (double)columns - COLUMN_GAP);
}

/* Shares the body's height among the plots. False if they get too little. */
static bool fill_body(struct layout *layout, struct box body, size_t columns, bool is_brief)
{
    set_columns(layout, body, columns);
    layout->room.is_brief = is_brief;
    layout->room.plot_height = 0;
    layout->room.plot_height = (body.height - grid_height(layout)) / (double)row_count(layout);
    return layout->room.plot_height >= PLOT_HEIGHT_MIN;
}

/* Tries the usual columns, then more of them, and then the same with brief panels. */
static bool fit_body(struct layout *layout, struct box body)
{
    const size_t most = columns_that_fit(layout, body);
    const size_t usual = usual_columns(layout->count);
    for (int is_brief = 0; is_brief <= 1; is_brief++)
        for (size_t columns = usual < most ? usual : most; columns <= most; columns++)
            if (fill_body(layout, body, columns, is_brief))
                return true;
    return false;
}

static void grow_to_fit(struct layout *layout, struct document *document)
{
    const struct box body = document_body(document);
    const size_t most = columns_that_fit(layout, body);
    const size_t usual = usual_columns(layout->count);
    set_columns(layout, body, usual < most ? usual : most);
    layout->room.plot_height = round(fmin(layout->room.width * PLOT_ASPECT, PLOT_HEIGHT_MAX));
    /* With no height, the body's falls short by just what the frame takes. */
    document->height = ceil((grid_height(layout) - body.height) / document->shrink);
}

void layout_choose(struct layout *layout, struct document *document)
{
    layout->room.cloud_bytes = CLOUD_PICTURE_BYTES / layout->count;
    if (document->width == 0)
        document->width = fmax(SINGLE_WIDTH, (double)usual_columns(layout->count) * COLUMN_WIDTH);

    document->shrink = 1;
    while (document_body(document).width < PANEL_WIDTH_MIN)
        document->shrink *= SHRINK_STEP;
    if (document->height == 0) {
        grow_to_fit(layout, document);
        return;
    }
    while (!fit_body(layout, document_body(document)))
        document->shrink *= SHRINK_STEP;
}

void layout_draw(struct svg *svg, const struct layout *layout, struct box body)
{
    for (size_t i = 0; i < layout->count; i++) {
        const size_t column = i % layout->columns;
        if (i && !column)
            body.y += row_height(layout, i / layout->columns - 1) + ROW_GAP;
        const struct point corner = {body.x + (double)column * (layout->room.width + COLUMN_GAP),
                                     body.y};
        panel_draw(svg, &layout->panels[i], corner, &layout->room);
    }
}
