/* The commands. Each prints its results and its errors, and returns the exit status. */
#ifndef PINN_CLI_COMMANDS_H
#define PINN_CLI_COMMANDS_H

#include "arguments.h"

/* Ends in one with no name. */
extern const command all_commands[];

/* Prints the warnings of the call that returned `status`, and its message if it failed. Returns the status.
 */
pinn_status command_outcome(const pinn_context *context, pinn_status status);

#endif
