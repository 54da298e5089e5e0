/* "x = pi/2, t = 0" as a table of one row. */
#include <math.h>
#include <string.h>

#include "api/handles.h"

enum { MOST_LISTED = 8 };

/* Up to the next comma that no bracket holds. */
static size_t item_length(const char *item) {
    size_t length = 0;
    for (int depth = 0; item[length] && (item[length] != ',' || depth > 0); length++)
        depth += (item[length] == '(' || item[length] == '[') - (item[length] == ')' || item[length] == ']');
    return length;
}

static char *trimmed(char *words) {
    words += strspn(words, " \t");
    for (size_t end = strlen(words); end > 0 && (words[end - 1] == ' ' || words[end - 1] == '\t'); end--)
        words[end - 1] = '\0';
    return words;
}

static bool names_column(const problem *source, const char *name) {
    for (int v = 0; v < source->variable_count; v++) {
        const char *known = source->variables[v].name;
        if (strcmp(name, known) == 0 || (strncmp(name, "n_", 2) == 0 && strcmp(name + 2, known) == 0))
            return true;
    }
    return false;
}

static pinn_status refuse_name(const problem *source, const char *name, error *err) {
    text listed = {0};
    for (int v = 0; v < source->variable_count && v <= MOST_LISTED; v++)
        text_printf(&listed, "%s%s", v == 0 ? "" : ", ", v < MOST_LISTED ? source->variables[v].name : "...");
    pinn_status status = listed.failed ? error_no_memory(err)
                                       : error_set(err, PINN_INPUT_ERROR,
                                                   "'%s' is not a variable of this problem, which has %s",
                                                   name, text_string(&listed));
    text_free(&listed);
    return status;
}

static pinn_status parse_item(problem *source, char *item, const char **name, double *value, error *err) {
    char *equals = strchr(item, '=');
    if (!equals)
        return error_set(err, PINN_INPUT_ERROR, "'%s' is not VARIABLE=VALUE; a point is written as x=1,t=0",
                         item);
    *equals = '\0';
    *name = trimmed(item);
    if (!names_column(source, *name))
        return refuse_name(source, *name, err);
    const char *written = trimmed(equals + 1);
    expr parsed;
    TRY(problem_parse_expression(source, written, &parsed, err));
    if (!expr_is_constant(source->pool, parsed, value) || !isfinite(*value))
        return error_set(err, PINN_INPUT_ERROR, "the value '%s' of %s is not a finite constant", written,
                         *name);
    return PINN_OK;
}

static pinn_status parse_point(pinn_context *context, pinn_problem *source, const char *point,
                               pinn_table **parsed) {
    API_RESULT(context, parsed);
    API_REQUIRE(context, source);
    API_REQUIRE(context, point);
    TRY(api_problem_renew(source, &context->err));
    int count = 1;
    for (const char *at = point + item_length(point); *at; at += 1 + item_length(at + 1))
        count++;
    pinn_table *table = api_table_create(1, count);
    pinn_status status = PINN_OK;
    for (int c = 0; table && c < count && status == PINN_OK; c++) {
        size_t length = item_length(point);
        char *item = arena_string(&table->memory, point, length);
        status = item ? parse_item(source->checked, item, &table->cells.names[c], &table->cells.values[c],
                                   &context->err)
                      : error_no_memory(&context->err);
        point += length + 1;
    }
    return api_return_table(context, status, table, parsed);
}

pinn_status pinn_table_parse_point(pinn_context *context, pinn_problem *source, const char *point,
                                   pinn_table **parsed) {
    return API_CALL(context, parse_point(context, source, point, parsed));
}
