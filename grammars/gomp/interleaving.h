/* Detects that one stream has the lines of several threads or processes. libgomp prints no thread
 * or process id, but some of its lines form fixed sequences, which never overlap in one thread. */
#pragma once

#include "grammars/gomp/gomp.h"

/* Starts zeroed. Each member after the first describes a sequence that is open. */
struct interleaving_detector {
    bool is_interleaved;
    bool is_linking; /* from GOMP_JIT_OPTIONS to GOMP_LINK_COMPLETE */
    /* From GOMP_JIT_OPTIONS, which a process logs once, to GOMP_LAUNCH. */
    bool is_before_first_launch;
    bool has_dispatch_registers; /* from GOMP_GCN_REGISTERS to GOMP_GCN_DISPATCH */
    bool has_dispatch_geometry;  /* from GOMP_GCN_GEOMETRY to GOMP_GCN_DISPATCH */
    /* The GCN devices initialized since the last dispatch, as bit (device modulo 64). */
    uint64_t new_device_mask;
};

/* Advances the sequences by `record`, and calls mark_interleaved() if they overlap. It needs the
 * records of startup and of GCN dispatches, but a GOMP_LAUNCH only if `is_before_first_launch`. */
void detect_interleaving(struct interleaving_detector *detector, const struct record *record,
                         const struct emitter *out);

/* Sets `detector->is_interleaved` and NOTE_INTERLEAVED. */
void mark_interleaved(struct interleaving_detector *detector, const struct emitter *out);

/* Closes all sequences after an error: it ends the process, and another run may follow in the same
 * file. */
static inline void close_sequences(struct interleaving_detector *detector)
{
    *detector = (struct interleaving_detector){.is_interleaved = detector->is_interleaved};
}
