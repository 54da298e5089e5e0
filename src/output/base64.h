#ifndef PINN_OUTPUT_BASE64_H
#define PINN_OUTPUT_BASE64_H

#include "base/text.h"

/* Appends the bytes of `source` in Base64. If `source` has failed, so does `target`. */
void base64_append(text *target, const text *source);

#endif
