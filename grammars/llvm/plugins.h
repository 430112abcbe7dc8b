/* Which plugins accepted the program's device images, as LIBOMPTARGET_DEBUG logs it. A program
 * whose images no GPU plugin accepts runs on the host plugin, or without offloading. */
#pragma once

#include "grammars/llvm/llvm.h"

/* Starts zeroed. */
struct plugin_selection {
    bool gpu_rejected_image;
    bool gpu_accepted_image;
};

/* The rules for the text after `COMPONENT --> `. */
extern const struct rule llvm_plugin_rules[];

/* For the end of a process: sets NOTE_HOST_FALLBACK if GPU plugins only rejected its images, unless
 * it `has_failed`. Resets `selection`. */
void plugin_selection_finish(struct plugin_selection *selection, bool has_failed,
                             const struct emitter *out);
