/* Correlates an error with the mappings and launches of its rank, at the time of the error. */
#pragma once

#include "analysis/rank_state.h"
#include "model/diagnosis.h"

/* Returns a diagnosis of `error` from the current state of `rank`, for diagnosis_free(). */
struct diagnosis *diagnose_error(const struct event *error, const struct rank_state *rank);
