/* `shapes` and `region`. */
#include <math.h>
#include <string.h>

#include "pde/read/sections.h"

/* With a named shape counted each time that it is used. The operands are within the limit. */
static int count_parts(const problem *source, const shape *whole) {
    if (whole->kind < SHAPE_UNION)
        return 1;
    return 1 + count_parts(source, &source->shapes[whole->left]) +
           count_parts(source, &source->shapes[whole->right]);
}

static int add_shape(reader *r, shape added, const node *at) {
    if (reader_ok(r) &&
        (r->target->shape_count == LIMIT_SHAPES || count_parts(r->target, &added) > LIMIT_SHAPES))
        reader_fail(r, at, "there are more shapes and combinations than the limit of %d; use fewer",
                    LIMIT_SHAPES);
    if (!reader_ok(r) || !ARRAY_APPEND(&r->target->memory, r->target->shapes, r->target->shape_count, &added))
        return 0;
    return r->target->shape_count - 1;
}

static const double *read_point(reader *r, const node *written) {
    int count = r->target->space_count;
    if (written && written->kind == NODE_LIST && written->count != count)
        reader_fail(r, written,
                    "this point has %d coordinates, but there are %d space variables; give one for each",
                    written->count, count);
    return written ? translate_numbers(r, written, count) : NULL;
}

static shape read_box(reader *r, const node *written) {
    static const char *const keys[] = {"min", "max", NULL};
    static const char example[] = "{min: [0, 0], max: [1, 1]}";
    shape box = {.kind = SHAPE_BOX};
    reader_expect_keys(r, written, keys, example);
    box.lower = read_point(r, reader_require(r, written, "min", example));
    box.upper = read_point(r, reader_require(r, written, "max", example));
    for (int i = 0; box.lower && box.upper && i < r->target->space_count; i++)
        if (box.lower[i] >= box.upper[i])
            reader_fail(r, written, "the box's interval in %s is empty or reversed; put `min` below `max`",
                        r->variables[r->target->space[i]].name);
    return box;
}

static shape read_ball(reader *r, const node *written) {
    static const char *const keys[] = {"center", "radius", NULL};
    static const char example[] = "{center: [0, 0], radius: 1}";
    shape ball = {.kind = SHAPE_BALL};
    reader_expect_keys(r, written, keys, example);
    ball.center = read_point(r, reader_require(r, written, "center", example));
    const node *radius = reader_require(r, written, "radius", example);
    ball.radius = radius ? translate_positive(r, radius) : 0;
    return ball;
}

/* The sign of the turn from a through b to c. */
static int turn(const double *a, const double *b, const double *c) {
    double first = (b[0] - a[0]) * (c[1] - a[1]);
    double second = (b[1] - a[1]) * (c[0] - a[0]);
    double rounding = 1e-12 * (fabs(first) + fabs(second));
    return (first - second > rounding) - (second - first > rounding);
}

static void check_polygon(reader *r, const node *written, const double (*corners)[2], int count) {
    bool has_area = false;
    for (int i = 0; i < count; i++) {
        const double *a = corners[i], *b = corners[(i + 1) % count];
        has_area |= turn(corners[0], a, b) != 0;
        for (int k = 0; k < i; k++)
            if (turn(a, b, corners[k]) * turn(a, b, corners[k + 1]) < 0 &&
                turn(corners[k], corners[k + 1], a) * turn(corners[k], corners[k + 1], b) < 0)
                reader_fail(r, written,
                            "two edges of the polygon cross; list its corners in order around it");
    }
    if (!has_area)
        reader_fail(r, written, "the polygon has no area; give at least three corners that are not in line");
}

static bool is_same_corner(const double *a, const double *b) {
    return a[0] == b[0] && a[1] == b[1];
}

static shape read_polygon(reader *r, const node *written) {
    shape polygon = {.kind = SHAPE_POLYGON};
    reader_expect(r, written, NODE_LIST, "[[0, 0], [1, 0], [0, 1]]");
    if (written->count > LIMIT_VERTICES)
        reader_fail(r, written, "the polygon has more corners than the limit of %d; use fewer",
                    LIMIT_VERTICES);
    reader_spend(r, written, (size_t)written->count * (size_t)written->count / 8);
    double(*corners)[2] = reader_allocate(r, &r->target->memory, (size_t)written->count, sizeof *corners);
    if (!corners)
        return polygon;
    int count = 0;
    for (int i = 0; i < written->count; i++) {
        const double *corner = read_point(r, written->items[i]);
        if (corner && (count == 0 || !is_same_corner(corner, corners[count - 1])))
            memcpy(corners[count++], corner, sizeof *corners);
    }
    count -= count > 1 && is_same_corner(corners[0], corners[count - 1]);
    check_polygon(r, written, (const double(*)[2])corners, count);
    polygon.vertex_count = count;
    polygon.vertices = (const double *)corners;
    return polygon;
}

static shape read_primitive(reader *r, const node *written) {
    static const char *const kinds[] = {"box", "disk", "ball", "polygon", NULL};
    static const char example[] = "{disk: {center: [0, 0], radius: 1}}";
    if (reader_expect_keys(r, written, kinds, example) && written->count != 1)
        reader_fail(r, written, "a shape has one kind; write for example %s", example);
    if (!reader_ok(r))
        return (shape){0};
    const node *details = written->items[0];
    const char *kind = details->key->text;
    if (strcmp(kind, "box") == 0)
        return read_box(r, details);
    if (strcmp(kind, "ball") != 0 && r->target->space_count != 2)
        reader_fail(r, details->key,
                    "a %s needs two space variables, and this problem has %d; use a ball or a box", kind,
                    r->target->space_count);
    return strcmp(kind, "polygon") == 0 ? read_polygon(r, details) : read_ball(r, details);
}

static int read_combination(reader *r, const syntax *written);

static int resolve_shape(reader *r, named_shape *named) {
    if (named->index >= 0)
        return named->index;
    const node *written = named->written;
    if (named->is_being_resolved) {
        reader_fail(r, written->key, "`%s` is defined through itself; break the circle", written->key->text);
        return 0;
    }
    named->is_being_resolved = true;
    if (written->kind == NODE_TEXT) {
        named->index = read_combination(r, syntax_parse_expression(r, written));
    } else {
        shape primitive = read_primitive(r, written);
        primitive.name = reader_keep(r, written->key->text);
        named->index = add_shape(r, primitive, written);
    }
    return named->index;
}

static int read_name(reader *r, const syntax *name) {
    const name_table *shapes = &r->names->shapes;
    named_shape *named = name_table_find(shapes, name->name, strlen(name->name));
    if (named)
        return resolve_shape(r, named);
    suggestion search = {.written = name->name};
    for (size_t i = 0; i < shapes->capacity; i++)
        if (shapes->slots[i].name)
            suggestion_offer(&search, shapes->slots[i].name);
    syntax_fail(r, name, "unknown shape `%s`; %s", name->name,
                reader_suggest(r, &search, "add it to `shapes`"));
    return 0;
}

static int read_chain(reader *r, const syntax *chain) {
    int total = read_combination(r, chain->parts[0]);
    for (int i = 1; i < chain->count && reader_ok(r); i++) {
        const syntax *part = chain->parts[i];
        shape combined = {.kind = SHAPE_UNION, .left = total, .right = read_combination(r, part)};
        if (part->joint == TOKEN_MINUS)
            combined.kind = SHAPE_DIFFERENCE;
        else if (part->joint == TOKEN_AMPERSAND)
            combined.kind = SHAPE_INTERSECTION;
        else if (part->joint != TOKEN_PLUS)
            syntax_fail(r, part, "shapes cannot be joined this way; use +, - or &");
        total = add_shape(r, combined, chain->origin);
    }
    return total;
}

static int read_combination(reader *r, const syntax *written) {
    int index = 0;
    if (!written)
        return index;
    if (++r->depth > LIMIT_DEFINITION_DEPTH)
        syntax_fail(r, written, "shapes nest deeper than the limit of %d; flatten them",
                    LIMIT_DEFINITION_DEPTH);
    else if (syntax_is_name(written))
        index = read_name(r, written);
    else if (written->kind == SYNTAX_CHAIN)
        index = read_chain(r, written);
    else
        syntax_fail(r, written, "a region is made of the names of shapes; write for example box - hole");
    r->depth--;
    return index;
}

static named_shape *declare_shape(reader *r, const char *name, const node *written) {
    named_shape *named = READER_NEW(r, &r->target->memory, named_shape, 1);
    if (named) {
        *named = (named_shape){.written = written, .index = -1};
        name_table_set(&r->names->shapes, &r->target->memory, reader_keep(r, name), named);
    }
    return named;
}

static void add_domain_box(reader *r, const node *root) {
    const problem *target = r->target;
    double *lower = READER_NEW(r, &r->target->memory, double, target->space_count);
    double *upper = READER_NEW(r, &r->target->memory, double, target->space_count);
    named_shape *named = declare_shape(r, "box", root);
    if (!lower || !upper || !named)
        return;
    for (int i = 0; i < target->space_count; i++) {
        lower[i] = target->variables[target->space[i]].lower;
        upper[i] = target->variables[target->space[i]].upper;
    }
    named->index =
        add_shape(r, (shape){.kind = SHAPE_BOX, .name = "box", .lower = lower, .upper = upper}, root);
}

static void declare_shapes(reader *r, const node *shapes) {
    static const char *const reserved[] = {"box", "boundary", "region", NULL};
    if (r->target->space_count == 0)
        reader_fail(r, shapes->key, "shapes need space variables, and this problem has none; remove them");
    for (int i = 0; i < shapes->count && reader_ok(r); i++) {
        const node *key = shapes->items[i]->key;
        if (!token_is_name(key->text) || name_position(reserved, key->text) >= 0)
            reader_fail(r, key,
                        "`%s` cannot name a shape; use letters, digits and underscores, and none of box, "
                        "boundary and region",
                        key->text);
        declare_shape(r, key->text, shapes->items[i]);
    }
}

static named_shape *shape_of(const reader *r, const node *item) {
    return name_table_find(&r->names->shapes, item->key->text, strlen(item->key->text));
}

/* A shape that the region leaves out usually means that `region` was forgotten. */
static void warn_of_unused(reader *r, const node *shapes) {
    const problem *target = r->target;
    bool is_used[LIMIT_SHAPES] = {false};
    is_used[target->region] = true;
    for (int i = target->region; i > 0; i--)
        if (is_used[i] && target->shapes[i].kind >= SHAPE_UNION)
            is_used[target->shapes[i].left] = is_used[target->shapes[i].right] = true;
    for (int i = 0; i < shapes->count; i++) {
        const node *item = shapes->items[i];
        if (item->kind == NODE_MAP && !is_used[shape_of(r, item)->index])
            message_warn(
                r->target, &target->source.file, reader_place(r, item->key),
                "the shape `%s` is no part of the region; name it in `region`, as in `region: box - %s`",
                item->key->text, item->key->text);
    }
}

void shapes_read(reader *r, const node *root) {
    const node *shapes = node_get(root, "shapes");
    const node *region = node_get(root, "region");
    add_domain_box(r, root);
    if (shapes && reader_expect(r, shapes, NODE_MAP, "{hole: {disk: {center: [0, 0], radius: 1}}}"))
        declare_shapes(r, shapes);
    for (int i = 0; shapes && i < shapes->count && reader_ok(r); i++)
        resolve_shape(r, shape_of(r, shapes->items[i]));
    if (region && reader_expect(r, region, NODE_TEXT, "box - hole"))
        r->target->region = read_combination(r, syntax_parse_expression(r, region));
    if (region)
        r->names->region_place = reader_place(r, region);
    if (shapes && reader_ok(r))
        warn_of_unused(r, shapes);
}
