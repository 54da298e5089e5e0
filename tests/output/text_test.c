/* Users' text in HTML and in C. */
#include <string.h>

#include "output/base64.h"
#include "output/export/c_syntax.h"
#include "output/prose.h"
#include "support/check.h"

static void expect(void (*append)(text *, const char *), const char *given, const char *wanted) {
    text written = {0};
    append(&written, given);
    assert_string_equal(text_string(&written), wanted);
    text_free(&written);
}

static void markup_is_escaped(void **state) {
    (void)state;
    expect(prose_append_markup, "<a b=\"θ\" c='&'>", "&lt;a b=&quot;θ&quot; c=&#39;&amp;&#39;&gt;");
    expect(prose_append_markup, "a\033[0m\xc0\xbc\xed\xa0\x80\xe2\x82", "a [0m       ");
}

static void comments_stay_open(void **state) {
    (void)state;
    expect(c_append_comment, "/a */ b /* c?\?/", " /a * / b / * c? ?/");
    expect(c_append_comment, "*\\ \n/\\", "*\\. \n * /\\.");
}

static void names_become_identifiers(void **state) {
    (void)state;
    arena memory = {0};
    assert_string_equal(c_identifier(&memory, "heat_2"), "heat_2");
    assert_string_equal(c_identifier(&memory, "Schrödinger-1d"), "Schr_dinger_1d");
    assert_string_equal(c_identifier(&memory, "2d"), "pinn_2d");
    assert_string_equal(c_identifier(&memory, ""), "pinn_");
    arena_free(&memory);
}

static void append_three(text *target, const char *line) {
    prose_append_line(target, line, 3);
}

static void lines_are_cut_between_characters(void **state) {
    (void)state;
    expect(append_three, "α\nβ", "α β");
    expect(append_three, "αβγδ", "αβ…");
}

static void append_base64(text *target, const char *bytes) {
    text source = {0};
    text_append(&source, bytes, strlen(bytes));
    base64_append(target, &source);
    text_free(&source);
}

static void base64_matches_rfc_4648(void **state) {
    (void)state;
    expect(append_base64, "foob", "Zm9vYg==");
    expect(append_base64, "fooba", "Zm9vYmE=");
    expect(append_base64, "foobar", "Zm9vYmFy");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markup_is_escaped),        cmocka_unit_test(comments_stay_open),
        cmocka_unit_test(names_become_identifiers), cmocka_unit_test(lines_are_cut_between_characters),
        cmocka_unit_test(base64_matches_rfc_4648),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
