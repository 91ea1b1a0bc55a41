/* Small multiples with logarithmic axes, which all panels share. */
#include "apps/bench/report.h"

#include <math.h>
#include <string.h>

enum {
    COLUMNS = 3,
    PANEL_WIDTH = 360,
    PANEL_HEIGHT = 270,
    LEFT = 56,
    TOP = 34,
    PLOT_WIDTH = 280,
    PLOT_HEIGHT = 200,
    LINE_HEIGHT = 15,
    MOST_TICKS = 5
};

/* In powers of 2 for sizes and of 10 for rates. */
typedef struct range {
    double low;
    double high;
} range;

typedef struct axes {
    range size;
    range rate;
} axes;

static bool has_rate(const json_t *row)
{
    return strcmp(bench_text(row, "unit"), "GB/s") == 0 && bench_number(row, "value") > 0 &&
           bench_number(row, "bytes") >= 1;
}

static bool share_panel(const json_t *one, const json_t *other)
{
    return has_rate(one) && has_rate(other) &&
           strcmp(bench_text(one, "name"), bench_text(other, "name")) == 0 &&
           strcmp(bench_text(one, "side"), bench_text(other, "side")) == 0;
}

static bool starts_panel(const json_t *rows, size_t at)
{
    const json_t *row = json_array_get(rows, at);
    return has_rate(row) && (at == 0 || !share_panel(row, json_array_get(rows, at - 1)));
}

/* Series 0 is Starweave, and the baselines follow. NULL past the last. */
static const json_t *series_of(const json_t *row, size_t series)
{
    return series == 0 ? row : json_array_get(json_object_get(row, "baselines"), series - 1);
}

static void widen(range *covered, double value)
{
    covered->low = fmin(covered->low, floor(value));
    covered->high = fmax(covered->high, fmax(ceil(value), covered->low + 1));
}

static axes find_axes(const json_t *rows)
{
    axes found = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    for (size_t at = 0; at < json_array_size(rows); at++) {
        const json_t *row = json_array_get(rows, at);
        for (size_t series = 0; has_rate(row) && series_of(row, series); series++) {
            widen(&found.size, log2(bench_number(row, "bytes")));
            widen(&found.rate, log10(bench_number(series_of(row, series), "value")));
        }
    }
    return found;
}

static double x_of(const axes *scale, double power)
{
    return LEFT + PLOT_WIDTH * (power - scale->size.low) / (scale->size.high - scale->size.low);
}

static double y_of(const axes *scale, double power)
{
    return TOP + PLOT_HEIGHT * (scale->rate.high - power) / (scale->rate.high - scale->rate.low);
}

static void draw_grid(FILE *file, const axes *scale)
{
    for (int power = (int)scale->rate.low; power <= (int)scale->rate.high; power++)
        fprintf(
            file,
            "<path d='M%d %.1fh%d' stroke='#ddd'/><text x='%d' y='%.1f' dy='4' text-anchor='end'>%g</text>\n",
            LEFT, y_of(scale, power), PLOT_WIDTH, LEFT - 6, y_of(scale, power), pow(10, power));
    const int step = (int)ceil((scale->size.high - scale->size.low) / MOST_TICKS);
    for (int power = (int)scale->size.high; power >= (int)scale->size.low; power -= step)
        fprintf(file,
                "<path d='M%.1f %dv%d' stroke='#ddd'/><text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n",
                x_of(scale, power), TOP, PLOT_HEIGHT, x_of(scale, power), TOP + PLOT_HEIGHT + LINE_HEIGHT,
                app_bytes((size_t)1 << power).text);
}

static void draw_series(FILE *file, const axes *scale, const json_t *rows, size_t first, size_t series)
{
    static const char *const colours[MOST_COMPARISONS + 1] = {"#0b62a4", "#c2571a", "#555"};
    const json_t *head = json_array_get(rows, first);
    fprintf(file, "<g fill='%s'>", colours[series]);
    double last_x = 0;
    double last_y = 0;
    for (size_t at = first; share_panel(head, json_array_get(rows, at)); at++) {
        const json_t *row = json_array_get(rows, at);
        const double x = x_of(scale, log2(bench_number(row, "bytes")));
        const double y = y_of(scale, log10(bench_number(series_of(row, series), "value")));
        if (at > first)
            fprintf(file, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' %s/>", last_x, last_y, x, y,
                    colours[series], series ? "stroke-dasharray='4 3'" : "stroke-width='2'");
        fprintf(file, "<circle cx='%.1f' cy='%.1f' r='2.5'/>", x, y);
        last_x = x;
        last_y = y;
    }
    fprintf(file, "<text x='%d' y='%d' text-anchor='end'>%s</text></g>\n", LEFT + PLOT_WIDTH - 6,
            TOP + PLOT_HEIGHT - 6 - LINE_HEIGHT * (int)series,
            series ? bench_text(series_of(head, series), "name") : "Starweave");
}

void bench_plot(FILE *file, const json_t *report)
{
    const json_t *rows = json_object_get(report, "rows");
    int panels = 0;
    for (size_t at = 0; at < json_array_size(rows); at++)
        panels += starts_panel(rows, at);
    const int width = PANEL_WIDTH * (panels == 0 ? 1 : panels < COLUMNS ? panels : COLUMNS);
    const int height = PANEL_HEIGHT * (panels == 0 ? 1 : (panels + COLUMNS - 1) / COLUMNS);
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='11'>\n<title>Rate against size</title>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            width, height, width, height);
    if (panels == 0)
        fprintf(file, "<text x='%d' y='%d'>No rate was measured.</text>\n", LEFT, TOP);

    const axes scale = find_axes(rows);
    int panel = 0;
    for (size_t at = 0; at < json_array_size(rows); at++) {
        if (!starts_panel(rows, at))
            continue;
        const json_t *row = json_array_get(rows, at);
        fprintf(file,
                "<g transform='translate(%d %d)'>\n"
                "<text x='%d' y='%d' font-size='13' font-weight='bold'>%s %s, GB/s</text>\n",
                panel % COLUMNS * PANEL_WIDTH, panel / COLUMNS * PANEL_HEIGHT, LEFT, TOP - 10,
                bench_text(row, "side"), bench_text(row, "name"));
        draw_grid(file, &scale);
        for (size_t series = 0; series_of(row, series); series++)
            draw_series(file, &scale, rows, at, series);
        fputs("</g>\n", file);
        panel++;
    }
    fputs("</svg>\n", file);
}
