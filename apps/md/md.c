/* starweave md: its options, and the check of its result. The step itself is in simulation.c. */
#include "apps/command/measure.h"
#include "apps/md/simulation.h"

#include <math.h>

enum {
    FEWEST_CELLS = 6, // give three bins along a side, so that no bin is its own neighbour's neighbour
    MOST_CELLS = 800,
    BYTES_PER_ATOM = 640
};

static size_t cells = 10;
static size_t steps = 200;
static bool plain;

static const app_option options[] = {{"size", "N", "unit cells along the box's side, of four atoms each",
                                      .count = &cells, .least = FEWEST_CELLS, .most = MOST_CELLS},
                                     {"steps", "N", "time steps", .count = &steps, .least = 1, .most = 1e9},
                                     SOLVER_PLAIN_OPTION(plain),
                                     {0}};

/* An atom's potential energy in the perfect crystal, from the four shells of neighbours within the cutoff. */
static double crystal_energy(void)
{
    static const int in_shell[] = {12, 6, 24, 12};
    double energy = 0;
    for (size_t shell = 0; shell < APP_COUNT_OF(in_shell); shell++) {
        const double r = MD_LATTICE * sqrt((double)(shell + 1) / 2);
        energy += 2 * in_shell[shell] * (pow(r, -12) - pow(r, -6) - pow(MD_CUTOFF, -12) + pow(MD_CUTOFF, -6));
    }
    return energy;
}

static sw_status check_result(app_context *context, solver *s, size_t atoms)
{
    static const double rounding = 1e-10;
    const void *velocities = NULL;
    double kinetic = 0;
    double potential = 0;
    uint64_t checksum = 0;
    SW_TRY(s->method->read_monitor(s, &kinetic));
    SW_TRY(md_read_potential(s, &potential));
    SW_TRY(md_collect(s));
    SW_TRY(solver_fetch(s, s->result, &velocities, &checksum));
    if (ranks_self() > 0)
        return SW_OK;

    md_vector sum = {0};
    for (const md_vector *v = velocities; v < (const md_vector *)velocities + atoms; v++)
        sum = (md_vector){sum.x + v->x, sum.y + v->y, sum.z + v->z};
    const double momentum = (fabs(sum.x) + fabs(sum.y) + fabs(sum.z)) / (double)atoms;
    const double temperature = kinetic / 1.5 / (double)atoms;
    const double drift = (kinetic + potential) / (double)atoms - (crystal_energy() + 1.5 * MD_TEMPERATURE);
    // The integrator's error is bounded, and crossings of the cutoff add a little with each step.
    SW_TRY(app_verdict(context, momentum < rounding && fabs(drift) < 5e-3 + 1e-7 * (double)steps));

    app_say(context, "temperature %.4f; an atom's energy changed by %.1e, and its mean momentum is %.1e\n",
            temperature, drift, momentum);
    SW_TRY(app_report(context, "{s:f, s:f, s:f}", "temperature", temperature, "drift", drift, "momentum",
                      momentum));
    // The energies are left out, since their rounding depends on how the ranks share the atoms.
    return checksum_report(context, "conservation", checksum);
}

static sw_status run(app_context *context)
{
    const size_t atoms = (size_t)md_box_of(cells).atoms;
    SW_TRY(app_need_memory((double)atoms * BYTES_PER_ATOM));
    app_say(context, "%zu atoms\n", atoms);
    // A migration cannot be recorded.
    solver s = {.method = &md_method, .size = cells, .recorded = !plain && ranks_count() == 1};
    SW_TRY(solver_run(&s, context, steps));
    return check_result(context, &s, atoms);
}

const app md_app = {.name = "md",
                    .summary = "melt a crystal of Lennard-Jones atoms",
                    .description = "Molecular dynamics with neighbour lists, which are built anew every 20 "
                                   "steps. The energy must stay that of\n"
                                   "the heated crystal, and the momentum zero.",
                    .options = options,
                    .spreads = true,
                    .run = run};
