/* An ONNX graph, written in the protocol buffer encoding as it grows. */
#ifndef PINN_OUTPUT_EXPORT_ONNX_GRAPH_H
#define PINN_OUTPUT_EXPORT_ONNX_GRAPH_H

#include <stdint.h>

#include "output/export/export.h"

/* A value in the graph. */
typedef int tensor;
enum { TENSOR_INPUT = 0 };

typedef enum onnx_type { ONNX_INT64 = 7, ONNX_BOOL = 9, ONNX_DOUBLE = 11 } onnx_type;

/* Starts as {0}. Running out of memory shows in the text of onnx_finish. */
typedef struct onnx_graph {
    text nodes, constants;
    tensor last;
} onnx_graph;

tensor onnx_constant(onnx_graph *graph, int rank, const int64_t *shape, const double *values);
tensor onnx_number(onnx_graph *graph, double value);
tensor onnx_integers(onnx_graph *graph, int count, const int64_t *values); /* of rank 1 */

/* `attribute` names one integer attribute, or is NULL. */
tensor onnx_node(onnx_graph *graph, const char *type, int count, const tensor *operands,
                 const char *attribute, int64_t value);
tensor onnx_unary(onnx_graph *graph, const char *type, tensor a);
tensor onnx_binary(onnx_graph *graph, const char *type, tensor a, tensor b);
tensor onnx_cast(onnx_graph *graph, tensor a, onnx_type type);

/* Appends the whole model, with `result` as its output. */
void onnx_finish(onnx_graph *graph, const export_function *function, tensor result, text *file);
void onnx_free(onnx_graph *graph);

#endif
