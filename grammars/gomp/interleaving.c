/* Tracks the fixed sequences of libgomp's lines, to detect interleaved threads or processes. */
#include "grammars/gomp/interleaving.h"

enum { DEVICE_MASK_BITS = CHAR_BIT * sizeof((struct interleaving_detector *)0)->new_device_mask };

void mark_interleaved(struct interleaving_detector *detector, const struct emitter *out)
{
    detector->is_interleaved = true;
    *out->note_flags |= NOTE_INTERLEAVED;
}

/* Sets `*flag`, and returns its previous value. */
static bool test_and_set(bool *flag)
{
    bool was_set = *flag;
    *flag = true;
    return was_set;
}

/* Opens or closes the sequences of `record`. Returns whether it overlaps one that is still open. */
static bool advance_sequences(struct interleaving_detector *detector, const struct record *record)
{
    switch (record->type) {
    case GOMP_JIT_OPTIONS:
        detector->is_linking = true;
        return test_and_set(&detector->is_before_first_launch);
    case GOMP_LINK_COMPLETE:
        detector->is_linking = false;
        return false;
    case GOMP_LAUNCH:
        detector->is_before_first_launch = false;
        /* Open MPI 4 can lose `Link complete` when it labels the lines. */
        return detector->is_linking && record->event.rank == UNKNOWN;
    case GOMP_GCN_AGENT: {
        uint64_t device_bit = UINT64_C(1) << (record->event.device % DEVICE_MASK_BITS);
        bool was_initialized = detector->new_device_mask & device_bit;
        detector->new_device_mask |= device_bit;
        return was_initialized;
    }
    case GOMP_GCN_REGISTERS:
        return test_and_set(&detector->has_dispatch_registers);
    case GOMP_GCN_GEOMETRY:
        return test_and_set(&detector->has_dispatch_geometry);
    case GOMP_GCN_DISPATCH:
        detector->has_dispatch_registers = detector->has_dispatch_geometry = false;
        detector->new_device_mask = 0;
        return false;
    default:
        return false;
    }
}

void detect_interleaving(struct interleaving_detector *detector, const struct record *record,
                         const struct emitter *out)
{
    if (!(record->flags & RECORD_AMBIGUOUS) && advance_sequences(detector, record))
        mark_interleaved(detector, out);
}
