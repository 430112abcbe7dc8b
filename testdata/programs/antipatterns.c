/* Offloading antipatterns, each in a faulty and a fixed variant, for OpenMP and OpenACC.
 * Usage: antipatterns CASE faulty|fixed, where CASE is a name in the `cases` table.
 * Every array has 8000 bytes, and every time loop has 12 steps.
 * Recorded logs contain the line numbers, kernel functions and variable names of this file. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CELLS = 1000, STEPS = 12, TERMS = 160 };

static double u[CELLS];
static double v[CELLS];
static double blocks[STEPS][CELLS];
static bool fixed;

static void enter_data_region(void)
{
#pragma omp target enter data map(to : u [0:CELLS])
#pragma acc enter data copyin(u [0:CELLS])
}

static void exit_data_region(void)
{
#pragma omp target exit data map(from : u [0:CELLS])
#pragma acc exit data copyout(u [0:CELLS])
}

static void relax(void)
{
#pragma omp target teams distribute parallel for map(tofrom : u [0:CELLS])
#pragma acc parallel loop copy(u [0:CELLS])
    for (int i = 0; i < CELLS; i++)
        u[i] = u[i] / 2 + 1;
}

static void square_into(double *work)
{
#pragma omp target teams distribute parallel for map(alloc : work [0:CELLS])
#pragma acc parallel loop create(work [0:CELLS])
    for (int i = 0; i < CELLS; i++)
        work[i] = u[i] * u[i];
}

static void map_array(double *work) /* NOLINT(misc-unused-parameters): used by pragmas */
{
#pragma omp target enter data map(alloc : work [0:CELLS])
#pragma acc enter data create(work [0:CELLS])
}

static void unmap_array(double *work) /* NOLINT(misc-unused-parameters) */
{
#pragma omp target exit data map(delete : work [0:CELLS])
#pragma acc exit data delete (work [0:CELLS])
}

static void update_device(double *cells, int count) /* NOLINT(misc-unused-parameters) */
{
#pragma omp target update to(cells [0:count])
#pragma acc update device(cells [0:count])
}

static void update_host(double *cells, int count) /* NOLINT(misc-unused-parameters) */
{
#pragma omp target update from(cells [0:count])
#pragma acc update self(cells [0:count])
}

static void run_time_steps(int steps)
{
    for (int step = 0; step < steps; step++)
        relax();
}

static long get_rank(void)
{
    const char *number = getenv("PMI_RANK");
    return number ? strtol(number, NULL, 10) : 0;
}

/* The fixed variant runs inside the data region that main() opens. */
static void repeated_transfer(void)
{
    run_time_steps(STEPS);
}

/* The fixed variant transfers only a halo of 50 cells. */
static void round_trip(void)
{
    for (int step = 0; step < STEPS; step++) {
        relax();
        update_host(u, fixed ? 50 : CELLS);
        u[0] = u[1];
        update_device(u, fixed ? 50 : CELLS);
    }
}

static void repeated_allocation(void)
{
    if (fixed)
        map_array(v);
    for (int step = 0; step < STEPS; step++)
        square_into(v);
    if (fixed)
        unmap_array(v);
}

static void unused_transfer(void)
{
    for (int step = 0; step < STEPS; step++) {
        relax();
        if (!fixed)
            update_device(u, CELLS);
        update_device(u, CELLS);
    }
    relax();
}

static void unused_allocation(void)
{
    run_time_steps(STEPS);
    if (!fixed) {
        map_array(v);
        unmap_array(v);
    }
}

static void tiny_transfers(void)
{
    int count = fixed ? 120 : 1;
    for (int i = 0; i < 120; i += count)
        update_device(u + i, count);
    run_time_steps(STEPS);
}

/* The faulty variant maps 0 bytes, so on a GPU its kernel faults. */
static void zero_byte_map(void)
{
    double *cells = calloc(CELLS, sizeof *cells);
    int count = fixed ? CELLS : 0; /* NOLINT(clang-analyzer-deadcode.DeadStores) */
#pragma omp target teams distribute parallel for map(tofrom : cells [0:count])
#pragma acc parallel loop copy(cells [0:count])
    for (int i = 0; i < CELLS; i++)
        cells[i] = i;
    free(cells);
}

static void unmapped_update(void)
{
    if (fixed)
        map_array(v);
    square_into(v);
#pragma omp target update from(u [0:CELLS], v [0:CELLS])
#pragma acc update self(u [0:CELLS], v [0:CELLS])
    if (fixed)
        unmap_array(v);
}

static void serial_kernel(void)
{
    relax();
    if (fixed)
        return;
#pragma omp target
#pragma acc serial
    for (int i = 0; i < CELLS; i++)
        u[i] += 1;
}

/* The faulty variant keeps more values live than a thread has registers. */
static void register_spill(void)
{
    relax();
    if (fixed)
        return;
#pragma omp target teams distribute parallel for
#pragma acc parallel loop
    for (int i = 0; i < CELLS - TERMS; i++) {
        double terms[TERMS];
#pragma GCC unroll 160
        for (int k = 0; k < TERMS; k++)
            terms[k] = u[i + k];
        for (int round = 0; round < i; round++) {
#pragma GCC unroll 160
            for (int k = 0; k < TERMS; k++)
                terms[k] += terms[(k + 7) % TERMS] * terms[(k + 31) % TERMS];
        }
        u[i] = terms[0];
    }
}

/* The fixed variant reuses a pool of three blocks. Neither variant unmaps its blocks. */
static void memory_growth(void)
{
    for (int step = 0; step < STEPS; step++) {
        double *work = blocks[fixed ? step % 3 : step];
        map_array(work);
        square_into(work);
    }
}

static void still_mapped(void)
{
    map_array(v);
    square_into(v);
    if (fixed)
        unmap_array(v);
}

static void rank_outlier(void)
{
    run_time_steps(get_rank() == 2 && !fixed ? 4 * STEPS : STEPS);
}

static void overlap(void)
{
    int count = fixed ? CELLS : 600; /* NOLINT(clang-analyzer-deadcode.DeadStores) */
#pragma omp target data map(to : v [0:count])
#pragma acc data copyin(v [0:count])
#pragma omp target teams distribute parallel for map(to : v [500:250])
#pragma acc parallel loop copyin(v [500:250])
    for (int i = 500; i < 750; i++)
        u[i] = v[i];
}

static void read_present_data(void)
{
#if _OPENMP >= 202011
#pragma omp target teams distribute parallel for map(present, to : v [0:CELLS])
#endif
#pragma acc parallel loop present(v [0:CELLS])
    for (int i = 0; i < CELLS; i++)
        u[i] = v[i];
}

static void never_mapped(void)
{
    if (fixed)
        map_array(v);
    read_present_data();
    unmap_array(v);
}

static void removed_early(void)
{
    map_array(v);
    square_into(v);
    if (!fixed)
        unmap_array(v);
    read_present_data();
    unmap_array(v);
}

static void out_of_memory(void)
{
    double *cells = calloc(CELLS, sizeof *cells);
    long count = fixed ? CELLS : 1L << 40; /* NOLINT(clang-analyzer-deadcode.DeadStores) */
#pragma omp target teams distribute parallel for map(alloc : cells [0:count])
#pragma acc parallel loop create(cells [0:count])
    for (int i = 0; i < CELLS; i++)
        cells[i] = u[i];
    free(cells);
}

/* The faulty kernel runs long before it faults, so under OpenACC the next one is already queued. */
static void queued_fault(void)
{
    long stride = fixed ? 1 : 1L << 30;
    relax();
#pragma omp target teams distribute parallel for
#pragma acc parallel loop async(1)
    for (int i = 0; i < CELLS; i++) {
        double value = u[i];
        for (int round = 0; round < 10000000; round++)
            value = value / 2 + 1;
        u[i * stride] = value;
    }
#pragma omp target teams distribute parallel for
#pragma acc parallel loop async(1)
    for (int i = 0; i < CELLS; i++)
        u[i] += 1;
#pragma acc wait
}

/* In the faulty variant, rank 2 blocks before update_device() and the others block after it. */
static void hang(void)
{
    run_time_steps(STEPS);
    update_host(u, 50);
    if (get_rank() != 2 || fixed)
        update_device(u, 50);
    if (!fixed)
        pause();
    relax();
}

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    {"repeated-transfer", repeated_transfer},
    {"round-trip", round_trip},
    {"repeated-allocation", repeated_allocation},
    {"unused-transfer", unused_transfer},
    {"unused-allocation", unused_allocation},
    {"tiny-transfers", tiny_transfers},
    {"zero-byte-map", zero_byte_map},
    {"unmapped-update", unmapped_update},
    {"serial-kernel", serial_kernel},
    {"register-spill", register_spill},
    {"memory-growth", memory_growth},
    {"still-mapped", still_mapped},
    {"rank-outlier", rank_outlier},
    {"host-fallback", relax},
    {"wrong-architecture", relax},
    {"overlap", overlap},
    {"never-mapped", never_mapped},
    {"removed-early", removed_early},
    {"out-of-memory", out_of_memory},
    {"queued-fault", queued_fault},
    {"hang", hang},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) != 0)
            continue;
        fixed = strcmp(argv[2], "fixed") == 0;
        bool has_data_region = fixed || cases[i].run != repeated_transfer;
        if (has_data_region)
            enter_data_region();
        cases[i].run();
        if (has_data_region)
            exit_data_region();
        return 0;
    }
    fputs("usage: antipatterns CASE faulty|fixed\n", stderr);
    return 2;
}
