/* Plots of plain numbers, as pixels, SVG and characters. */
#include <png.h>
#include <string.h>

#include "output/prose.h"
#include "output/report/axis.h"
#include "output/report/figure.h"
#include "output/report/image.h"
#include "output/terminal.h"
#include "support/check.h"

static bool outside_disk(void *context, int panel, double x, double y) {
    (void)context;
    (void)panel;
    return hypot(x - 1, y - 0.25) > 0.2;
}

/* x + 2y on [0, 2] by [0, 1]. */
static const map_plot RAMP = {"x",
                              "y",
                              "u",
                              {0, 2},
                              {0, 1},
                              .is_to_scale = true,
                              .panel_count = 1,
                              .rows = 2,
                              .columns = 2,
                              .values = (const double[]){0, 2, 2, 4},
                              .contains = outside_disk};

static void map_interpolates_and_leaves_the_hole_blank(void **state) {
    (void)state;
    enum { WIDTH = 101, HEIGHT = 50 };
    double pixels[HEIGHT][WIDTH];
    plot_range range;
    plot_map_pixels(&RAMP, WIDTH, HEIGHT, &pixels[0][0], &range);
    assert_true(range.lower == 0 && range.upper == 4);
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            double x = 2 * (column + 0.5) / WIDTH;
            double y = 1 - (row + 0.5) / HEIGHT;
            if (outside_disk(NULL, 0, x, y))
                assert_near(pixels[row][column], (x + 2 * y) / 4, 1e-14);
            else
                assert_true(isnan(pixels[row][column]));
        }
}

static void png_decodes_to_the_colour_scale(void **state) {
    (void)state;
    text file = {0};
    image_append_png(&file, (double[]){0, 1, NAN}, 3, 1, COLOUR_VIRIDIS);
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&image, file.bytes, file.length));
    image.format = PNG_FORMAT_RGBA;
    unsigned char colours[12];
    assert_true(png_image_finish_read(&image, NULL, colours, 0, NULL));
    assert_memory_equal(colours, "\x44\x01\x54\xff\xfd\xe7\x25\xff", 8);
    assert_int_equal(colours[11], 0);
    text_free(&file);
}

static void expect_on_axis(plot_range range, bool is_logarithmic, const char *wanted) {
    axis planned = axis_plan("u", range, is_logarithmic, AXIS_LEFT, 260);
    text svg = {0};
    axis_draw(&svg, &planned, (box){60, 10, 300, 260}, AXIS_LEFT, true);
    assert_in_range(planned.count, 3, 10);
    if (!strstr(text_string(&svg), wanted))
        fail_msg("no %s in %s", wanted, text_string(&svg));
    text_free(&svg);
}

static void ticks_are_round_and_distinct(void **state) {
    (void)state;
    expect_on_axis((plot_range){-1, 1}, false, "y=\"209.0\" text-anchor=\"end\">−0.5<");
    expect_on_axis((plot_range){300, 300.001}, false, ">300.0004<");
    expect_on_axis((plot_range){0, 3e-7}, false, " / 10<tspan dy=\"-5\" font-size=\"9.5\">−7<");
    expect_on_axis((plot_range){-16, 1}, true, ">−15<");
}

static void awkward_values_still_draw(void **state) {
    (void)state;
    const double awkward[][4] = {{0, 0, 0, 0},          {5, 5, 5, 5 + 1e-15},      {NAN, NAN, NAN, NAN},
                                 {1, INFINITY, NAN, 2}, {-1.7e308, 1.7e308, 0, 0}, {1e-320, 0, 0, 0}};
    for (size_t i = 0; i < 2 * sizeof awkward / sizeof *awkward; i++) {
        series line = {"u", SERIES_LINE, 0, 4, (double[]){0, 1, 2, 3}, awkward[i / 2]};
        curve_plot curves = {"x", "u", i % 2 == 1, false, 1, &line};
        map_plot map = RAMP;
        map.values = awkward[i / 2];
        map.is_logarithmic = curves.is_logarithmic;
        figure drawn = {0};
        figure_draw_curves(&drawn, &curves);
        assert_null(strstr(drawn.elements.bytes, "nan"));
        assert_null(strstr(drawn.elements.bytes, "inf"));
        figure_draw_map(&drawn, &map);
        assert_in_range((int)drawn.width, 300, 600);
        assert_false(drawn.elements.failed);
        text_free(&drawn.elements);
    }
}

static void terminal_draws_a_line(void **state) {
    (void)state;
    series line = {"y", SERIES_LINE, 0, 3, (double[]){0, 1, 2}, (double[]){1, 3, 1}};
    text drawn = {0};
    terminal_curves(&(curve_plot){"t", "y", .series_count = 1, .series = &line},
                    (terminal_style){48, 3, false, false}, &drawn);
    assert_string_equal(text_string(&drawn), "          3 |            ***********\n"
                                             "          y |      ******           ******\n"
                                             "          1 |******                       ******\n"
                                             "             0                t                2\n");
    text_free(&drawn);
}

static void terminal_map_keeps_to_its_size(void **state) {
    (void)state;
    map_plot map = RAMP;
    map.x_label = map.y_label = map.value_label = "a_name_that_is_far_too_long_for_the_margin";
    map.x = (plot_range){-1.2345e-100, -1.2344e-101};
    map.values = (double[]){-1.2345e100, -1.2345e100, -1.2345e100, -1.2345e101};
    text drawn = {0};
    terminal_map(&map, " at z = 0.123456789, t = 0.123456789",
                 (terminal_style){TERMINAL_MIN_COLUMNS, 6, false, true}, &drawn);
    int lines = 0;
    for (char *line = strtok(drawn.bytes, "\n"); line; line = strtok(NULL, "\n"), lines++)
        assert_in_range(prose_length(line), 1, TERMINAL_MIN_COLUMNS);
    assert_int_equal(lines, 8);
    text_free(&drawn);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_interpolates_and_leaves_the_hole_blank),
        cmocka_unit_test(png_decodes_to_the_colour_scale),
        cmocka_unit_test(ticks_are_round_and_distinct),
        cmocka_unit_test(awkward_values_still_draw),
        cmocka_unit_test(terminal_draws_a_line),
        cmocka_unit_test(terminal_map_keeps_to_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
