/* The heat problem.
 *
 * Hot discs, each of its own material, bounce around a plate whose edge stays at the ambient temperature.
 * In one step:
 *   1. each material heats its cells;
 *   2. a cell of air that a disc covers takes the first such disc's material;
 *   3. a cell that its disc no longer covers becomes air;
 *   4. heat diffuses, at a rate that depends on each cell's material, and a little is lost.
 */
#ifndef SW_APPS_HEAT_MODEL_H
#define SW_APPS_HEAT_MODEL_H

#include <starweave.h>

SW_BEGIN_DECLS

/* The part of its excess over the ambient temperature that a cell loses in a step. */
#define HEAT_LOSS 0.01

// clang-format off
SW_PREAMBLE(heat_types,
    enum {
        HEAT_AIR = 0, /* materials 1 to HEAT_DISCS are those of the discs */
        HEAT_DISCS = 3,
        HEAT_GHOST = 255,
        HEAT_AMBIENT = 20,
        HEAT_HOTTEST = 1000
    };

    typedef struct heat_material {
        double temperature; /* that it pulls its cells towards, */
        double heating;     /* by this part of the difference in each step */
        double diffusivity;
    } heat_material;

    typedef struct heat_disc {
        float x, y, radius_squared;
    } heat_disc;

    /* All that changes from one step to the next, apart from the mesh. */
    typedef struct heat_discs {
        heat_disc at[HEAT_DISCS];
    } heat_discs;

    /* A subdomain's cells are stored row by row, inside a frame of ghosts that these sizes include. */
    typedef struct heat_box {
        int32_t x, y; /* of the frame's first cell, in the plate */
        int32_t width, height;
    } heat_box;
);
// clang-format on

typedef struct heat_size {
    size_t width, height; /* in cells */
    size_t columns, rows; /* of subdomains */
} heat_size;

#define HEAT_DEFAULT_SIZE                                                                                    \
    {                                                                                                        \
        .width = 400, .height = 600, .columns = 2, .rows = 2                                                 \
    }

/* A ghost cell, and the cell of another subdomain whose temperature it takes. */
typedef struct heat_ghost {
    int32_t subdomain, cell;
    int32_t source_subdomain, source_cell;
} heat_ghost;

extern const heat_material heat_materials[1 + HEAT_DISCS];

heat_discs heat_discs_at(const heat_size *size, size_t step);

/* Subdomains are numbered row by row. */
heat_box heat_box_of(const heat_size *size, size_t subdomain);
size_t heat_cell_count(heat_box box);

/* A bound on the cells of a subdomain that the discs can cover at once. */
size_t heat_most_covered(const heat_size *size, heat_box box);

/* Writes the materials at the start: air, in a frame of ghosts. */
void heat_first_materials(heat_box box, uint8_t *material);

size_t heat_ghost_count(const heat_size *size);
void heat_list_ghosts(const heat_size *size, heat_ghost *ghosts);

/* Copies a subdomain's temperatures to their places among those of the whole plate. */
void heat_place(const heat_size *size, heat_box box, const double *temperature, double *plate);

SW_END_DECLS
#endif
