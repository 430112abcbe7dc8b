/* Generates a simulated program from a seed, and steps a rank through it. */
#include "program.h"

#include <stdio.h>

#include "util/alloc.h"

static const char *const files[] = {"riemann", "boundary", "viscous", "halo", "time_step", "eos"};
static const char *const functions[] = {"compute_flux",  "apply_bc",     "add_stress",  "pack_halo",
                                        "advance_stage", "to_primitive", "limit_slopes"};
static const char *const name_stems[] = {"rho",   "mom", "energy", "flux",
                                         "slope", "vel", "p",      "work"};

static void assign_size_and_addresses(struct data_item *item, uint64_t *random_state)
{
    item->bytes = 8 * (2 + get_random_below(random_state,
                                            UINT64_C(16) << get_random_below(random_state, 17)));
    item->host_address =
        UINT64_C(0x550000000000) + 64 * get_random_below(random_state, UINT64_C(1) << 33);
    item->device_address =
        UINT64_C(0x7f0000000000) + 512 * get_random_below(random_state, UINT64_C(1) << 30);
}

static struct data_item generate_item(uint64_t *random_state, const char *prefix, size_t suffix)
{
    struct data_item item = {0};
    snprintf(item.name, sizeof item.name, "%s%s%hhu", prefix,
             name_stems[get_random_below(random_state, COUNT_OF(name_stems))],
             (unsigned char)suffix);
    assign_size_and_addresses(&item, random_state);
    return item;
}

/* Fills in `program->sites[site_index]`: a kernel, or one time in five an update. */
static void generate_site(struct program *program, size_t site_index, uint64_t *random_state)
{
    static const unsigned temporary_transfers[] = {0, ACTION_COPY_IN, ACTION_COPY_OUT,
                                                   ACTION_COPY_IN | ACTION_COPY_OUT};
    struct program_construct *site = &program->sites[site_index];
    *site = (struct program_construct){
        .kind = get_random_below(random_state, 5) ? CONSTRUCT_KERNEL : CONSTRUCT_UPDATE,
        .file = files[site_index * COUNT_OF(files) / SITE_COUNT],
        .function = functions[get_random_below(random_state, COUNT_OF(functions))],
        .line = (unsigned)(20 + 17 * site_index + get_random_below(random_state, 12)),
        .grid = (unsigned)(1 + get_random_below(random_state, 4000)),
        .block = 32U << get_random_below(random_state, 4),
    };
    size_t first_array = get_random_below(random_state, ARRAY_COUNT);
    site->item_count =
        1 + get_random_below(random_state,
                             site->kind == CONSTRUCT_KERNEL ? MAX_CONSTRUCT_ITEMS - 2 : 2);
    for (size_t i = 0; i < site->item_count; i++) {
        struct data_item *item = &site->items[i];
        *item = program->arrays[(first_array + i) % ARRAY_COUNT];
        if (site->kind == CONSTRUCT_UPDATE) {
            item->actions = site_index % 2 ? ACTION_COPY_IN : ACTION_COPY_OUT;
        } else if (get_random_below(random_state, 4) == 0) {
            *item = generate_item(random_state, "tmp_", i);
            item->actions = ACTION_ALLOCATE | ACTION_FREE |
                            temporary_transfers[get_random_below(random_state, 4)];
        }
    }
}

void program_generate(struct program *program, uint64_t seed)
{
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        program->arrays[i] = generate_item(&seed, "", i);
    for (size_t i = 0; i < SITE_COUNT; i++)
        generate_site(program, i, &seed);
}

/* Returns the construct that maps (in setup) or unmaps (in teardown) the next array. */
static struct program_construct get_next_array_construct(const struct program *program,
                                                         struct program_cursor *cursor)
{
    bool is_entry = cursor->phase == PHASE_SETUP;
    size_t index = cursor->index++;
    struct program_construct construct = {
        .kind = is_entry ? CONSTRUCT_ENTER_DATA : CONSTRUCT_EXIT_DATA,
        .file = "main",
        .function = "simulate",
        .line = (unsigned)((is_entry ? 100 : 300) + index),
        .item_count = 1,
        .items = {program->arrays[index]},
    };
    unsigned transfer = index % 3 ? 0 : is_entry ? ACTION_COPY_IN : ACTION_COPY_OUT;
    construct.items[0].actions = (is_entry ? ACTION_ALLOCATE : ACTION_FREE) | transfer;
    if (cursor->index == ARRAY_COUNT) {
        cursor->phase = is_entry ? PHASE_TIME_LOOP : PHASE_FINISHED;
        cursor->index = 0;
    }
    return construct;
}

struct program_construct program_get_next_construct(const struct program *program,
                                                    struct program_cursor *cursor, bool varies,
                                                    bool is_last_step)
{
    if (cursor->phase != PHASE_TIME_LOOP)
        return get_next_array_construct(program, cursor);

    struct program_construct construct = program->sites[cursor->index++];
    if (cursor->index == INNER_LOOP_END && get_random_below(&cursor->random_state, 4) > 0)
        cursor->index = INNER_LOOP_START; /* an iterative solver with a random iteration count */
    if (cursor->index == SITE_COUNT) {
        cursor->index = 0;
        cursor->step_count++;
        cursor->phase = is_last_step ? PHASE_TEARDOWN : PHASE_TIME_LOOP;
    }
    if (!varies)
        return construct;

    construct.grid = (unsigned)(1 + get_random_below(&cursor->random_state, 4000));
    for (size_t i = 0; i < construct.item_count; i++) {
        struct data_item *item = &construct.items[i];
        if (item->actions & ACTION_ALLOCATE)
            assign_size_and_addresses(item, &cursor->random_state);
        else if (item->actions)
            item->bytes = 8 * (1 + get_random_below(&cursor->random_state, item->bytes / 8));
    }
    return construct;
}
