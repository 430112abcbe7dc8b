/* The explanations of failures to launch or run a kernel. Each appends to
 * `context->explanation`. */
#pragma once

#include "messages/failure_context.h"

/* Explains CAUSE_DEVICE_FAULT. */
void explain_device_fault(const struct failure_context *context);

/* Explains CAUSE_LAUNCH_REJECTED. */
void explain_rejected_launch(const struct failure_context *context);

/* Explains CAUSE_NO_DEVICE and CAUSE_WRONG_ARCHITECTURE. */
void explain_unusable_device(const struct failure_context *context);
