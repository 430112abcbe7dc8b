/* The explanations of failures to map data. Each appends to `context->explanation`. */
#pragma once

#include "messages/failure_context.h"

/* Explains CAUSE_NOT_PRESENT. */
void explain_not_present(const struct failure_context *context);

/* Explains CAUSE_PARTLY_PRESENT. */
void explain_partly_present(const struct failure_context *context);

/* Explains CAUSE_OUT_OF_MEMORY. */
void explain_out_of_memory(const struct failure_context *context);
