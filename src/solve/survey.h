/* Expressions of a piece, looked at on points that training never sees. Always in f64. */
#ifndef PINN_SOLVE_SURVEY_H
#define PINN_SOLVE_SURVEY_H

#include "solve/system.h"

typedef struct survey {
    term_system system;
    const team *team;
    span *spans;
    size_t *first_rows; /* [block] */
    double *parameters, *tangent, *rows;
    double *values; /* host */
} survey;

typedef struct sample {
    size_t count; /* 0 if the demand has no points */
    const double *values;
} sample;

typedef struct spread {
    double mean, deviation;
} spread;

/* `purpose` is TERM_VALUES or TERM_GAUGES. Every rank of `group` takes the whole survey. */
pinn_status survey_open(const scene *where, demand_list demands, const piece *live, term_purpose purpose,
                        backend *host, const team *group, survey *made, error *err);
void survey_close(survey *target); /* takes {0} */

/* Each round has other points, where a set has more. The vectors are the host's; `tangent` may be NULL. */
pinn_status survey_take(survey *target, const double *parameters, const double *tangent, uint64_t round,
                        error *err);
sample survey_sample(const survey *source, int demand_index, int gauge);
pinn_status survey_point(const survey *source, int demand_index, size_t position, int count, double *point,
                         error *err);

/* Gives every rank the first one's values. Ranks with different processors round differently, and yet must
 * make the same decisions. `group` may be NULL. */
pinn_status follow_first_rank(const team *group, size_t count, double *values, error *err);

double sample_rms(sample values);
double sample_mean_size(sample values);
spread sample_spread(sample values);

#endif
