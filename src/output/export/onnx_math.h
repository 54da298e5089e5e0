/* The operations of a program, from those ONNX operators that ONNX Runtime has in f64. */
#ifndef PINN_OUTPUT_EXPORT_ONNX_MATH_H
#define PINN_OUTPUT_EXPORT_ONNX_MATH_H

#include "output/export/onnx_graph.h"

/* Any operation with operands, element by element. Operands beyond its arity are ignored. */
tensor onnx_operation(onnx_graph *graph, operation op, tensor a, tensor b, tensor c);

#endif
