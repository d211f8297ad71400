#include "svg/cloud.h"

#include <math.h>
#include <stdlib.h>

enum {
    DOTS_MAX = 5000,
    BYTES_PER_DOT = 46,
    BYTES_PER_CELL = 8,
    CELL_PIXELS_MIN = 3,
    CELLS_MIN = 1500,
    /* A cell is an outlier when it and its eight neighbours hold no more samples than this. */
    OUTLIER_COMPANY_MAX = 3,
    SHADES = 6,
    OUTLIER = SHADES + 1,
};

#define OUTLIER_PIXELS 3.4
#define FAINTEST_SHADE 0.3

/* Samples counted in square cells. An empty border spares the edges a special case. */
struct grid {
    size_t *counts;
    unsigned char *shades; /* 0 for an empty cell, 1 to SHADES, or OUTLIER */
    size_t columns, rows;
    double cell_pixels;
};

bool cloud_is_shaded(const struct cloud *cloud)
{
    return cloud->count > DOTS_MAX ||
           (cloud->count * BYTES_PER_DOT > cloud->byte_budget && cloud->count > 100);
}

static void draw_dots(struct svg *svg, const struct plot *plot, const struct cloud *cloud)
{
    const double radius = cloud->count <= 30 ? 3.4 : cloud->count <= 1000 ? 2.5 : 1.8;
    svg_open(svg, "g", cloud->count <= 30 ? "dots" : "dots overlapping");
    for (size_t i = 0; i < cloud->count; i++)
        svg_circle(svg, NULL, plot_point(plot, cloud->x[i], cloud->y[i]), radius);
    svg_close(svg);
}

static size_t cell_at(const struct grid *grid, double pixel, size_t cells)
{
    const int cell = (int)(pixel / grid->cell_pixels);
    return cell < 0 ? 1 : (size_t)cell + 3 < cells ? (size_t)cell + 1 : cells - 2;
}

static struct grid count_samples(const struct plot *plot, const struct cloud *cloud)
{
    const struct box area = plot->area;
    const double cells = fmax((double)cloud->byte_budget / BYTES_PER_CELL, CELLS_MIN);
    struct grid grid = {0};
    grid.cell_pixels = fmax(CELL_PIXELS_MIN, ceil(sqrt(area.width * area.height / cells)));
    grid.columns = (size_t)ceil(area.width / grid.cell_pixels) + 2;
    grid.rows = (size_t)ceil(area.height / grid.cell_pixels) + 2;
    grid.counts = xcalloc(grid.columns * grid.rows, sizeof(*grid.counts));
    grid.shades = xcalloc(grid.columns * grid.rows, sizeof(*grid.shades));
    for (size_t i = 0; i < cloud->count; i++) {
        const struct point at = plot_point(plot, cloud->x[i], cloud->y[i]);
        grid.counts[cell_at(&grid, at.y - area.y, grid.rows) * grid.columns +
                    cell_at(&grid, at.x - area.x, grid.columns)]++;
    }
    return grid;
}

static size_t company_of(const struct grid *grid, size_t cell)
{
    size_t company = 0;
    for (size_t middle = cell - grid->columns; middle <= cell + grid->columns;
         middle += grid->columns)
        company += grid->counts[middle - 1] + grid->counts[middle] + grid->counts[middle + 1];
    return company;
}

/* Shades go by the logarithm of the count, which shows the tails as well as the core. */
static void choose_shades(struct grid *grid)
{
    const size_t cells = grid->columns * grid->rows;
    double most = 1;
    for (size_t cell = 0; cell < cells; cell++)
        most = fmax(most, (double)grid->counts[cell]);
    for (size_t cell = 0; cell < cells; cell++) {
        if (!grid->counts[cell])
            continue;
        const double depth = log((double)grid->counts[cell]) / log(most + 1);
        const bool is_alone = company_of(grid, cell) <= OUTLIER_COMPANY_MAX;
        grid->shades[cell] =
            (unsigned char)(is_alone ? OUTLIER : (unsigned char)(1 + depth * SHADES));
    }
}

/* One path, in units of a cell: a stroke along each run of cells, or a dot in each outlier's. */
static void draw_shade(struct svg *svg, const struct grid *grid, int shade)
{
    const bool is_outlier = shade == OUTLIER;
    struct buffer steps = {0};
    for (size_t row = 0; row < grid->rows; row++) {
        const unsigned char *shades = &grid->shades[row * grid->columns];
        size_t pen = 0;
        for (size_t column = 1; column < grid->columns; column++) {
            if (shades[column] != shade)
                continue;
            if (pen)
                buffer_printf(&steps, "m%zu 0", column - pen);
            else
                buffer_printf(&steps, "M%zu%s %zu", column, is_outlier ? ".5" : "", row);
            size_t run = 0;
            while (!is_outlier && shades[column + run] == shade)
                run++;
            buffer_printf(&steps, "h%zu", run);
            pen = column += run;
        }
    }
    if (steps.length) {
        svg_open(svg, "path", is_outlier ? "outliers" : "shade");
        if (is_outlier)
            svg_number(svg, "stroke-width", OUTLIER_PIXELS / grid->cell_pixels);
        else
            svg_number(svg, "stroke-opacity",
                       FAINTEST_SHADE + (1 - FAINTEST_SHADE) * (shade - 1) / (SHADES - 1));
        svg_attribute(svg, "d", buffer_text(&steps));
        svg_close(svg);
    }
    buffer_free(&steps);
}

static void draw_shaded(struct svg *svg, const struct plot *plot, const struct cloud *cloud)
{
    struct grid grid = count_samples(plot, cloud);
    choose_shades(&grid);
    const double cell = grid.cell_pixels;
    svg_open(svg, "g", NULL);
    svg_numbers(svg, "transform", "translate(# #) scale(#)",
                (double[]){plot->area.x - cell, plot->area.y - cell / 2, cell});
    for (int shade = 1; shade <= OUTLIER; shade++)
        draw_shade(svg, &grid, shade);
    svg_close(svg);
    free(grid.counts);
    free(grid.shades);
}

void cloud_draw(struct svg *svg, const struct plot *plot, const struct cloud *cloud,
                const char *classes)
{
    svg_open(svg, "g", classes);
    if (cloud_is_shaded(cloud))
        draw_shaded(svg, plot, cloud);
    else
        draw_dots(svg, plot, cloud);
    svg_close(svg);
}
