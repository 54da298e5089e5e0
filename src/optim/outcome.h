/* How one iteration of a deterministic optimiser ended. Unless it improved, the parameters are as before. */
#ifndef PINN_OPTIM_OUTCOME_H
#define PINN_OPTIM_OUTCOME_H

typedef enum step_outcome {
    STEP_IMPROVED,
    STEP_FAILED,    /* no damping or step length lowers the loss; this is not convergence */
    STEP_NOT_FINITE /* the loss or its derivatives, at the parameters that the iteration was given */
} step_outcome;

#endif
