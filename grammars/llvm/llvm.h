/* The record types of LLVM's libomptarget, from LLVM 12 on, and of AMD's and Intel's forks.
 *
 * "INFO" is the output of LIBOMPTARGET_INFO, whose value is a bit mask. "Traces" are the output of
 * LIBOMPTARGET_DEBUG and of AMD's kernel trace, which may repeat the operations that INFO logs. */
#pragma once

#include "pattern/grammar.h"

enum llvm_record_type {
    /* An INFO message that is not an operation. The decoder gets this type only if the line's
     * prefix is missing or repeated; see llvm_classify_info_line(). */
    LLVM_INFO_LINE = RECORD_FIRST_GRAMMAR_TYPE,
    /* An INFO message that describes data: a map argument, whose event kind is its direction, or a
     * lookup or table row, whose event kind is the one to emit. */
    LLVM_DATA_DETAIL,
    LLVM_UNKNOWN_MESSAGE, /* an INFO prefix, followed by text that no rule matches */
    LLVM_KERNEL_HEADER,
    LLVM_DATA_HEADER,
    LLVM_UPDATE_HEADER,
    LLVM_TABLE_HEADER,
    LLVM_LAUNCH,   /* `Launching kernel` */
    LLVM_TRANSFER, /* `Copying data` */
    LLVM_CREATE_ENTRY,
    LLVM_REMOVE_ENTRY,
    LLVM_ERROR, /* the program may continue after it */
    LLVM_FATAL_ERROR,
    LLVM_FAULTING_KERNEL, /* names the kernel of the next error */

    /* All types from here on are not from INFO; see is_trace_record(). */
    LLVM_FIRST_TRACE_TYPE,

    /* LIBOMPTARGET_DEBUG. */
    LLVM_SELECT_DEVICE = LLVM_FIRST_TRACE_TYPE,
    LLVM_ENTER_KERNEL, /* may also select a device */
    LLVM_RUNTIME_INIT,
    LLVM_RUNTIME_EXIT,
    LLVM_IMAGE_ACCEPTED, /* by a GPU plugin */
    LLVM_IMAGE_REJECTED, /* by a GPU plugin */
    LLVM_DEBUG_LAUNCH,   /* `Launching target execution` */
    LLVM_GEOMETRY,       /* the grid or block size of the previous launch */
    LLVM_DEBUG_TRANSFER, /* `Moving` or `Update pointer` */
    LLVM_API_REQUEST,
    LLVM_API_RESULT,
    LLVM_API_OTHER_COPY,      /* between devices, or within the host */
    LLVM_LEGACY_CREATE_ENTRY, /* the format of 2018, with an end address instead of a size */

    /* AMD's kernel trace. */
    LLVM_DEVID,          /* has event.resources */
    LLVM_LAUNCH_DETAILS, /* `#Args:`; has event.resources */
    LLVM_KERNEL_TIME,
    LLVM_DEVICE_INIT_CALL,
    LLVM_PROCESS_START_CALL, /* the first Call line of a process */
    LLVM_CALL,

    LLVM_PROFILE, /* the JSON of LIBOMPTARGET_PROFILE */

    LLVM_RECORD_TYPE_END,

    /* A flag on the type of a line that has the prefix `COMPONENT --> `. */
    LLVM_HAS_DEBUG_PREFIX = 1 << 6,
};

static_assert(LLVM_RECORD_TYPE_END <= LLVM_HAS_DEBUG_PREFIX, "no type overlaps the flag");
static_assert((LLVM_HAS_DEBUG_PREFIX | (LLVM_HAS_DEBUG_PREFIX - 1)) <= RECORD_MEMBER_MAX(type),
              "a type with its flag fits in record.type");

/* Returns whether `record` has a debug prefix, or a type that INFO does not print. */
static inline bool is_trace_record(const struct record *record)
{
    return record->type >= LLVM_FIRST_TRACE_TYPE;
}

/* The size of the transfer that attaches a pointer. */
enum { POINTER_BYTES = 8 };

/* A `tofrom` argument has the kind EVENT_H2D, and a count of one transfer in each direction. */
enum { TOFROM_TRANSFER_COUNT = 2 };

static inline void draft_mark_tofrom(struct event *draft)
{
    draft->count = TOFROM_TRANSFER_COUNT;
}

static inline bool draft_is_tofrom(const struct event *draft)
{
    return draft->count == TOFROM_TRANSFER_COUNT;
}

/* Returns the launch id of an LLVM_DEVID or LLVM_KERNEL_TIME, which the patterns capture with
 * {queue}, and removes it so that `draft` can be emitted. */
static inline uint64_t draft_pop_launch_id(struct event *draft)
{
    uint64_t launch_id = draft->queue;
    draft->queue = UNKNOWN;
    return launch_id;
}

/* Returns the device address of `event` minus its host address. All transfers within a map entry
 * have the entry's offset, so a hash lookup can replace a search among ranges. */
static inline uint64_t get_address_offset(const struct event *event)
{
    return event->device_address - event->host_address;
}

extern const struct rule llvm_rules[];

/* For a line with exactly one prefix: changes an LLVM_INFO_LINE to LLVM_DATA_DETAIL if its rule
 * sets an event kind, and to RECORD_IGNORED otherwise. */
void llvm_classify_info_line(struct record *record);

/* A rule callback: clears a name, file or line that is a placeholder for an unknown one, and sets
 * the role of the transfer of a kernel's launch environment. */
bool llvm_clear_placeholders(struct parser *parser);
