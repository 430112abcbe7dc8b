/* The groups of checks that evaluate_gate() runs. Each reads `result->input` and appends to
 * `result->checks`. */
#pragma once

#include "offlog/gate.h"

/* Checks that the run ended without an error and used a GPU. */
void check_run_status(struct gate_result *result);

/* Checks each --max and --min. */
void check_thresholds(struct gate_result *result);

/* Checks each --deny. */
void check_denied_findings(struct gate_result *result);

/* Compares the run with its baseline, which must not be NULL. */
void check_against_baseline(struct gate_result *result);
