#include "output/export/onnx_graph.h"

#include <stdio.h>
#include <string.h>

#include "output/prose.h"

/* Old enough for every runtime in use, and new enough for LessOrEqual and Round. */
enum { ONNX_IR_VERSION = 7, ONNX_OPERATOR_SET = 13 };

/* Field numbers from onnx.proto. */
enum { MODEL_IR_VERSION = 1, MODEL_PRODUCER = 2, MODEL_DOC = 6, MODEL_GRAPH = 7, MODEL_OPERATOR_SET = 8 };
enum { MODEL_METADATA = 14, ENTRY_KEY = 1, ENTRY_VALUE = 2, OPERATOR_SET_VERSION = 2 };
enum { GRAPH_NODE = 1, GRAPH_NAME = 2, GRAPH_INITIALIZER = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT = 12 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_TYPE = 4, NODE_ATTRIBUTE = 5 };
enum { ATTRIBUTE_NAME = 1, ATTRIBUTE_INTEGER = 3, ATTRIBUTE_TYPE = 20, ATTRIBUTE_TYPE_INTEGER = 2 };
enum { TENSOR_DIMENSION = 1, TENSOR_TYPE = 2, TENSOR_NAME = 8, TENSOR_RAW_DATA = 9 };
enum { VALUE_NAME = 1, VALUE_TYPE = 2, TYPE_TENSOR = 1, TYPE_ELEMENT = 1, TYPE_SHAPE = 2 };
enum { SHAPE_DIMENSION = 1, DIMENSION_VALUE = 1, DIMENSION_NAME = 2 };

enum { WIRE_INTEGER = 0, WIRE_BYTES = 2, TENSOR_OUTPUT = -1 };

static void put_varint(text *message, uint64_t value) {
    do {
        unsigned char byte = (unsigned char)((value & 0x7f) | (value > 0x7f ? 0x80 : 0));
        text_append(message, &byte, 1);
        value >>= 7;
    } while (value > 0);
}

static void put_integer(text *message, int field, int64_t value) {
    put_varint(message, (uint64_t)field << 3 | WIRE_INTEGER);
    put_varint(message, (uint64_t)value);
}

static void put_bytes(text *message, int field, const void *bytes, size_t length) {
    put_varint(message, (uint64_t)field << 3 | WIRE_BYTES);
    put_varint(message, length);
    text_append(message, bytes, length);
}

static void put_string(text *message, int field, const char *string) {
    put_bytes(message, field, string, strlen(string));
}

/* Moves `part` into the message, and leaves it empty. */
static void put_part(text *message, int field, text *part) {
    put_bytes(message, field, part->bytes, part->length);
    message->failed |= part->failed;
    text_free(part);
}

/* Readers refuse a string that is not UTF-8. */
static void put_words(text *message, int field, const char *words) {
    text clean = {0};
    prose_append_line(&clean, words, INT32_MAX);
    put_part(message, field, &clean);
}

static void put_name(text *message, int field, tensor value) {
    char name[16];
    snprintf(name, sizeof name, "t%d", value);
    put_string(message, field, value == TENSOR_INPUT ? "input" : value == TENSOR_OUTPUT ? "output" : name);
}

/* `items` are eight bytes each, and are stored with the least significant first. */
static tensor add_constant(onnx_graph *graph, onnx_type type, int rank, const int64_t *shape,
                           const void *items) {
    text constant = {0};
    size_t count = 1;
    for (int i = 0; i < rank; i++) {
        put_integer(&constant, TENSOR_DIMENSION, shape[i]);
        count *= (size_t)shape[i];
    }
    put_integer(&constant, TENSOR_TYPE, type);
    put_name(&constant, TENSOR_NAME, ++graph->last);
    text raw = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)items + i * sizeof bits, sizeof bits);
        unsigned char bytes[sizeof bits];
        for (size_t b = 0; b < sizeof bits; b++)
            bytes[b] = (unsigned char)(bits >> 8 * b);
        text_append(&raw, bytes, sizeof bytes);
    }
    put_part(&constant, TENSOR_RAW_DATA, &raw);
    put_part(&graph->constants, GRAPH_INITIALIZER, &constant);
    return graph->last;
}

tensor onnx_constant(onnx_graph *graph, int rank, const int64_t *shape, const double *values) {
    return add_constant(graph, ONNX_DOUBLE, rank, shape, values);
}

tensor onnx_number(onnx_graph *graph, double value) {
    return add_constant(graph, ONNX_DOUBLE, 0, NULL, &value);
}

tensor onnx_integers(onnx_graph *graph, int count, const int64_t *values) {
    return add_constant(graph, ONNX_INT64, 1, (int64_t[]){count}, values);
}

static text start_node(const char *type, int count, const tensor *operands, tensor result) {
    text node = {0};
    for (int i = 0; i < count; i++)
        put_name(&node, NODE_INPUT, operands[i]);
    put_name(&node, NODE_OUTPUT, result);
    put_string(&node, NODE_TYPE, type);
    return node;
}

tensor onnx_node(onnx_graph *graph, const char *type, int count, const tensor *operands,
                 const char *attribute, int64_t value) {
    text node = start_node(type, count, operands, ++graph->last);
    if (attribute) {
        text part = {0};
        put_string(&part, ATTRIBUTE_NAME, attribute);
        put_integer(&part, ATTRIBUTE_INTEGER, value);
        put_integer(&part, ATTRIBUTE_TYPE, ATTRIBUTE_TYPE_INTEGER);
        put_part(&node, NODE_ATTRIBUTE, &part);
    }
    put_part(&graph->nodes, GRAPH_NODE, &node);
    return graph->last;
}

tensor onnx_unary(onnx_graph *graph, const char *type, tensor a) {
    return onnx_node(graph, type, 1, &a, NULL, 0);
}

tensor onnx_binary(onnx_graph *graph, const char *type, tensor a, tensor b) {
    return onnx_node(graph, type, 2, (tensor[]){a, b}, NULL, 0);
}

tensor onnx_cast(onnx_graph *graph, tensor a, onnx_type type) {
    return onnx_node(graph, "Cast", 1, &a, "to", type);
}

/* Declares a tensor of doubles with the shape [batch][columns]. */
static void put_port(text *graph, int field, tensor value, int columns) {
    text dimension = {0};
    text shape = {0};
    put_string(&dimension, DIMENSION_NAME, "batch");
    put_part(&shape, SHAPE_DIMENSION, &dimension);
    put_integer(&dimension, DIMENSION_VALUE, columns);
    put_part(&shape, SHAPE_DIMENSION, &dimension);
    text tensor_type = {0};
    put_integer(&tensor_type, TYPE_ELEMENT, ONNX_DOUBLE);
    put_part(&tensor_type, TYPE_SHAPE, &shape);
    text type = {0};
    put_part(&type, TYPE_TENSOR, &tensor_type);
    text port = {0};
    put_name(&port, VALUE_NAME, value);
    put_part(&port, VALUE_TYPE, &type);
    put_part(graph, field, &port);
}

static void put_metadata(text *file, const char *key, text *value) {
    text entry = {0};
    put_string(&entry, ENTRY_KEY, key);
    put_part(&entry, ENTRY_VALUE, value);
    put_part(file, MODEL_METADATA, &entry);
}

static void put_column_names(text *file, const export_function *function) {
    text names = {0};
    for (int i = 0; i < function->input_count; i++)
        text_printf(&names, "%s%s", i > 0 ? "," : "", function->inputs[i].name);
    put_metadata(file, "inputs", &names);
    for (int i = 0; i < function->term->body.output_count; i++)
        text_printf(&names, "%s%s", i > 0 ? "," : "", function->output_names[i]);
    put_metadata(file, "outputs", &names);
}

void onnx_finish(onnx_graph *graph, const export_function *function, tensor result, text *file) {
    text *body = &graph->nodes;
    text part = start_node("Identity", 1, &result, TENSOR_OUTPUT);
    put_part(body, GRAPH_NODE, &part);
    put_words(body, GRAPH_NAME, *function->name ? function->name : "model");
    text_append(body, graph->constants.bytes, graph->constants.length);
    body->failed |= graph->constants.failed;
    put_port(body, GRAPH_INPUT, TENSOR_INPUT, function->input_count);
    put_port(body, GRAPH_OUTPUT, TENSOR_OUTPUT, function->term->body.output_count);

    put_integer(file, MODEL_IR_VERSION, ONNX_IR_VERSION);
    put_string(file, MODEL_PRODUCER, "pinn");
    put_words(file, MODEL_DOC, function->description ? function->description : "");
    put_part(file, MODEL_GRAPH, body);
    put_integer(&part, OPERATOR_SET_VERSION, ONNX_OPERATOR_SET);
    put_part(file, MODEL_OPERATOR_SET, &part);
    put_column_names(file, function);
}

void onnx_free(onnx_graph *graph) {
    text_free(&graph->nodes);
    text_free(&graph->constants);
}
