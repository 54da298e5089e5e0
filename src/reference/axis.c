#include "reference/axis.h"

#include <math.h>
#include <string.h>

double chebyshev_share(int i, int count) {
    return pow(sin(M_PI_2 * i / (count - 1)), 2);
}

bool axis_create(const variable *range, int count, int width, arena *owner, axis *made) {
    double length = variable_length(range);
    *made = (axis){.count = count,
                   .width = width,
                   .period = range->is_periodic ? length : 0,
                   .nodes = ARENA_NEW(owner, double, count)};
    if (!made->nodes)
        return false;
    for (int i = 0; i < count; i++) {
        double share = range->is_periodic ? (double)i / count : chebyshev_share(i, count);
        made->nodes[i] = range->lower + share * length;
    }
    if (!range->is_periodic)
        made->nodes[count - 1] = range->upper;
    return true;
}

axis axis_without_ends(const axis *whole) {
    if (whole->period > 0)
        return *whole;
    int count = whole->count - 2;
    return (axis){
        .count = count, .width = whole->width < count ? whole->width : count, .nodes = whole->nodes + 1};
}

static int wrap(const axis *line, int i) {
    return ((i % line->count) + line->count) % line->count;
}

/* Nodes are numbered on past the ends of a period. */
static double position(const axis *line, int i) {
    if (i >= 0 && i < line->count)
        return line->nodes[i];
    return line->nodes[wrap(line, i)] + line->period * floor((double)i / line->count);
}

static int nearest_node(const axis *line, double x) {
    if (line->period > 0)
        return (int)lround((x - line->nodes[0]) / line->period * line->count);
    int low = 0;
    int high = line->count - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (line->nodes[middle] < x)
            low = middle;
        else
            high = middle;
    }
    return x - line->nodes[low] < line->nodes[high] - x ? low : high;
}

double axis_snap(const axis *line, double x, double share) {
    int i = nearest_node(line, x);
    if (line->period == 0 && (i == 0 || i == line->count - 1))
        return line->nodes[i];
    return position(line, i) + share * (position(line, i + 1) - position(line, i));
}

static void open_window(axis *line, int start, int width, const double *nodes, double unit) {
    if (line->window_width == width && (line->window_start == start || line->period > 0))
        return;
    line->window_start = start;
    line->window_width = width;
    for (int j = 0; j < width; j++) {
        double product = 1;
        for (int i = 0; i < width; i++)
            product *= i == j ? 1 : (nodes[j] - nodes[i]) / unit;
        line->denominators[j] = 1 / product;
    }
}

/* Multiplies a power series in s, cut off after `order`, by (gap + s). */
static void multiply_series(const double *series, double gap, int order, double *product) {
    for (int m = order; m >= 0; m--)
        product[m] = gap * series[m] + (m > 0 ? series[m - 1] : 0);
}

/* The numerator of Lagrange polynomial j is the factors before j times those after it. Their series about x
 * give its derivatives with no division, so x may be a node. */
void axis_stencil(axis *line, double x, int order, int width, stencil *found) {
    int nearest = nearest_node(line, x);
    int start = nearest - width / 2 + (order == 1 && width == line->width ? line->lean : 0);
    if (line->period == 0)
        start = (int)fmax(0, fmin(start, line->count - width));
    double nodes[AXIS_MAX_WIDTH] = {0};
    for (int j = 0; j < width; j++)
        nodes[j] = position(line, start + j);
    double unit = (nodes[width - 1] - nodes[0]) / 4; /* keeps long products near 1 */
    open_window(line, start, width, nodes, unit);

    double before[AXIS_MAX_WIDTH][MAX_ORDER + 1];
    memset(before, 0, width * sizeof *before);
    before[0][0] = 1;
    double after[MAX_ORDER + 1] = {1};
    double factor = 1;
    for (int m = 1; m <= order; m++)
        factor *= m / unit;
    for (int j = 1; j < width; j++)
        multiply_series(before[j - 1], (x - nodes[j - 1]) / unit, order, before[j]);

    found->count = 0;
    found->nearest = wrap(line, nearest);
    for (int j = width - 1; j >= 0; j--) {
        double coefficient = 0;
        for (int m = 0; m <= order; m++)
            coefficient += before[j][m] * after[order - m];
        multiply_series(after, (x - nodes[j]) / unit, order, after);
        if (coefficient == 0)
            continue;
        found->nodes[found->count] = wrap(line, start + j);
        found->weights[found->count++] = factor * coefficient * line->denominators[j];
    }
}

/* The trapezium rule round a period, and Clenshaw and Curtis's between ends. */
void axis_quadrature(const axis *line, double *weights) {
    int n = line->count - 1;
    for (int i = 0; i <= n; i++) {
        if (line->period > 0) {
            weights[i] = 1.0 / line->count;
            continue;
        }
        double sum = 1;
        for (int m = 1; 2 * m <= n; m++)
            sum -= (2 * m == n ? 1 : 2) * cos(2 * M_PI * m * i / n) / (4.0 * m * m - 1);
        weights[i] = sum / n / (i == 0 || i == n ? 2 : 1);
    }
}
