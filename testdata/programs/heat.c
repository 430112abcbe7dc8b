/* 1-D heat diffusion, for OpenMP and OpenACC. Usage: heat STEPS [MODE]; main() lists the modes.
 * Recorded logs contain the line numbers and names of this file, so do not change them.
 * Without MODE it maps u (tofrom) and next (alloc), 8000 bytes each, once. Each step launches 3
 * kernels, updates 2 boundary cells in each direction, and maps an 8-byte sum (tofrom). */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 1000, THREADS = 4 };

static void diffuse(const double *u, double *next)
{
#pragma omp target teams distribute parallel for
#pragma acc parallel loop present(u [0:CELLS], next [0:CELLS])
    for (int i = 1; i < CELLS - 1; i++)
        next[i] = (u[i - 1] + u[i] + u[i + 1]) / 3;
}

static void advance(double *u, const double *next)
{
#pragma omp target teams distribute parallel for
#pragma acc parallel loop present(u [0:CELLS], next [0:CELLS])
    for (int i = 1; i < CELLS - 1; i++)
        u[i] = next[i];
}

static double total_heat(const double *u)
{
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : sum)
#pragma acc parallel loop reduction(+ : sum) present(u [0:CELLS])
    for (int i = 0; i < CELLS; i++)
        sum += u[i];
    return sum;
}

static void simulate(double *u, double *next, long steps)
{
#pragma omp target data map(tofrom : u [0:CELLS]) map(alloc : next [0:CELLS])
#pragma acc data copy(u [0:CELLS]) create(next [0:CELLS])
    for (long step = 0; step < steps; step++) {
        diffuse(u, next);
        advance(u, next);
#pragma omp target update from(u [0:2])
#pragma acc update self(u [0:2])
        u[0] = u[1] + 1;
#pragma omp target update to(u [0:2])
#pragma acc update device(u [0:2])
        printf("step %ld: heat %.3f\n", step, total_heat(u));
        fflush(stdout);
    }
}

/* Each thread launches one kernel per step, which maps 2000 bytes of u (tofrom). */
static void scale_in_threads(double *u, long steps)
{
#pragma omp parallel for num_threads(THREADS)
    for (long thread = 0; thread < THREADS; thread++) {
        double *part = u + thread * (CELLS / THREADS);
        for (long step = 0; step < steps; step++) {
#pragma omp target map(tofrom : part [0:CELLS / THREADS])
            part[0] *= 2;
        }
    }
}

/* One kernel, for which the runtime attaches a pointer and copies a firstprivate array. */
static void use_struct(double *u) /* NOLINT(readability-non-const-parameter): rod writes it */
{
    struct {
        double *cells;
        long count;
    } rod = {u, CELLS};
    double weights[200] = {1};
#pragma omp target data map(to : rod) map(tofrom : rod.cells [0:CELLS])
#pragma omp target firstprivate(weights)
    rod.cells[0] = weights[0];
}

/* Fails before its kernel is launched. */
static void use_absent_data(double *u)
{
#if _OPENMP >= 202011
#pragma omp target map(present, to : u [0:CELLS])
#endif
#pragma acc parallel present(u [0:CELLS])
    u[0] = 1;
}

/* One thread launches four asynchronous kernels per step; each maps 2000 bytes of u (tofrom). */
static void scale_in_queues(double *u, long steps)
{
    for (long step = 0; step < steps; step++) {
        for (long queue = 0; queue < THREADS; queue++) {
            double *part = u + queue * (CELLS / THREADS);
#pragma omp target map(tofrom : part [0:CELLS / THREADS]) nowait
#pragma acc parallel copy(part [0:CELLS / THREADS]) async(queue)
            part[0] *= 2;
        }
#pragma omp taskwait
#pragma acc wait
    }
}

/* Transfers u to the device and launches a kernel that faults on u[index]. */
static void write_out_of_bounds(double *u, long index)
{
#pragma omp target map(tofrom : u [0:CELLS])
#pragma acc parallel copy(u [0:CELLS])
    u[index] = 1;
}

static void map_too_much(long count) /* NOLINT(misc-unused-parameters): the pragmas use it */
{
    double *cells = malloc(sizeof *cells);
#pragma omp target enter data map(alloc : cells [0:count])
#pragma acc enter data create(cells [0:count])
    free(cells);
}

/* The driver rejects this launch, which requests more shared memory than the GPU has. */
static void launch_too_large(void)
{
#if __clang_major__ >= 16
#pragma omp target ompx_dyn_cgroup_mem(1 << 20)
    {
    }
#endif
}

int main(int argc, char **argv)
{
    static double u[CELLS];
    static double next[CELLS];
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    const char *mode = argc > 2 ? argv[2] : "";
    if (strcmp(mode, "threads") == 0) {
        scale_in_threads(u, steps);
    } else if (strcmp(mode, "struct") == 0) {
        use_struct(u);
    } else if (strcmp(mode, "queues") == 0) {
        scale_in_queues(u, steps);
    } else {
        simulate(u, next, steps);
        if (strcmp(mode, "absent") == 0)
            use_absent_data(u);
        else if (strcmp(mode, "fault") == 0)
            write_out_of_bounds(u, steps << 40);
        else if (strcmp(mode, "memory") == 0)
            map_too_much(steps << 40);
        else if (strcmp(mode, "refused") == 0)
            launch_too_large();
    }
    return 0;
}
