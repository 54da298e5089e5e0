/* Users' text, read so that no byte of it can upset the file that it is copied into. */
#ifndef PINN_OUTPUT_PROSE_H
#define PINN_OUTPUT_PROSE_H

#include "base/text.h"

/* Copies the next character to `character` and steps over it. Malformed bytes, control characters other
 * than a line feed, and the marks that reorder text all become a space. False at the end. */
bool prose_next(const char **cursor, char character[5]);

int prose_length(const char *string); /* in characters */

/* Appends at most `limit` characters on one line, the last of them an ellipsis if there are more. */
void prose_append_line(text *target, const char *string, int limit);

/* Appends the text so that it stays text in HTML and XML, inside an attribute too. */
void prose_append_markup(text *target, const char *string);

#endif
