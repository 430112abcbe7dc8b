/* The sections that only the summary report has. Each writes nothing if it has no data. */
#pragma once

#include "report/document.h"

/* Writes the totals, and the reason for each that is unknown. */
void write_totals_section(struct document *document, const struct summary *summary);

/* Writes the cost of the setup, of an average step and of the teardown. */
void write_step_section(struct document *document, const struct summary *summary);

/* Writes the peak and final device memory, the plot and the largest mappings. */
void write_memory_section(struct document *document, const struct summary *summary);

/* Writes the transfers of each variable, summed over its sections and locations. */
void write_variable_section(struct document *document, const struct summary *summary);

/* Writes the kernel sites, and then their resources. */
void write_kernel_section(struct document *document, const struct summary *summary);

/* Writes the transfer sites of program data, and then the runtime-internal ones. */
void write_transfer_section(struct document *document, const struct summary *summary);

/* Writes the totals of each rank, or their minimum, median and maximum if there are many ranks. */
void write_rank_section(struct document *document, const struct summary *summary);
