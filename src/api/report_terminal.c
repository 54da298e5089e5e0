/* The small plot after a solve: the first unknown, and those that can share its axis. */
#include "api/report.h"
#include "output/terminal.h"

/* The lines that are not rows of the plot, and sizes past which a plot gains nothing. */
enum { AXIS_LINES = 2, MOST_COLUMNS = 400, MOST_ROWS = 200 };

static pinn_status draw_curves(reporter *state, const sample *taken, terminal_style style, text *drawing) {
    int count = report_count_alike(taken, 0);
    series *lines = ARENA_NEW(&state->memory, series, count);
    if (!lines)
        return error_no_memory(&state->context->err);
    for (int s = 0; s < count; s++) {
        TRY(report_series(state, taken, s, taken->values[s], 0, &lines[s]));
        lines[s].colour = s;
    }
    curve_plot plot = {state->source->variables[taken->seen.axes[0]].name, count == 1 ? lines[0].label : "",
                       .series_count = count, .series = lines};
    terminal_curves(&plot, style, drawing);
    return PINN_OK;
}

static pinn_status draw(reporter *state, terminal_style style, text *drawing) {
    subject *unknowns = report_unknowns(state);
    if (!unknowns)
        return error_no_memory(&state->context->err);
    sample taken;
    TRY(report_sample(state, state->source->unknown_count, unknowns, VIEW_SKETCH, &taken));
    if (taken.seen.axis_count == 1)
        return draw_curves(state, &taken, style, drawing);
    if (taken.seen.axis_count == 2) {
        map_plot plot;
        TRY(report_map(state, &taken, 0, taken.values[0], &plot));
        terminal_map(&plot, report_held_label(state, &taken), style, drawing);
    }
    return PINN_OK;
}

static pinn_status plot_model(pinn_context *context, pinn_model *trained, int columns, int lines,
                              const char **plot) {
    API_RESULT(context, plot);
    API_REQUIRE(context, trained);
    if (columns < TERMINAL_MIN_COLUMNS || lines < TERMINAL_MIN_ROWS + AXIS_LINES)
        return error_set(&context->err, PINN_INPUT_ERROR, "a plot needs at least %d columns and %d lines",
                         TERMINAL_MIN_COLUMNS, TERMINAL_MIN_ROWS + AXIS_LINES);
    terminal_style style = {columns < MOST_COLUMNS ? columns : MOST_COLUMNS,
                            lines < MOST_ROWS ? lines - AXIS_LINES : MOST_ROWS - AXIS_LINES,
                            context->may_use_color, context->may_use_unicode};
    TRY(api_problem_renew(&trained->source, &context->err));
    reporter state = report_start(context, trained);
    text drawing = {0};
    pinn_status status = report_finish(&state, draw(&state, style, &drawing));
    if (status == PINN_OK)
        return api_return_text(context, &drawing, plot);
    text_free(&drawing);
    return status;
}

pinn_status pinn_model_plot(pinn_context *context, pinn_model *trained, int columns, int lines,
                            const char **plot) {
    return API_CALL(context, plot_model(context, trained, columns, lines, plot));
}
