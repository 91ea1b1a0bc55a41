/* A periodic row of cells with a ghost at each end. Two fields of different types go out to the ghosts in one
 * message, and what the ghosts have collected is added back to their owners. */
#include <starweave.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = 6,
    GHOSTS = 2,
    FIELDS = 2
};

static int32_t material[CELLS] = {0, 7, 8, 8, 9, 0};
static double velocity[CELLS][2] = {{0, 0}, {1, -1}, {2, -2}, {3, -3}, {4, -4}, {0, 0}};
static float flux[CELLS] = {0.5F, 1, 1, 1, 1, 0.25F};

static sw_status exchange(sw_runner *runner)
{
    static int32_t owner_cells[GHOSTS] = {CELLS - 2, 1};
    static int32_t ghost_cells[GHOSTS] = {0, CELLS - 1};
    sw_queue *queue = NULL;
    sw_array *owners = NULL;
    sw_array *ghosts = NULL;
    sw_array *fields[FIELDS] = {NULL};
    sw_array *fluxes = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, owner_cells, SW_I32, 1, GHOSTS, &owners));
    SW_TRY(sw_array_wrap(runner, ghost_cells, SW_I32, 1, GHOSTS, &ghosts));
    SW_TRY(sw_array_wrap(runner, material, SW_I32, 1, CELLS, &fields[0]));
    SW_TRY(sw_array_wrap(runner, velocity, SW_F64, 2, CELLS, &fields[1]));
    SW_TRY(sw_array_wrap(runner, flux, SW_F32, 1, CELLS, &fluxes));

    size_t bytes = 0;
    sw_array *message = NULL;
    SW_TRY(sw_pack_size(fields, FIELDS, GHOSTS, &bytes));
    SW_TRY(sw_array_create(runner, SW_U8, 1, bytes, &message));

    SW_TRY(sw_pack(queue, message, fields, FIELDS, owners));
    SW_TRY(sw_unpack(queue, fields, FIELDS, message, ghosts));

    SW_TRY(sw_pack(queue, message, &fluxes, 1, ghosts));
    SW_TRY(sw_unpack_combine(queue, &fluxes, 1, message, owners, SW_SUM));
    return sw_queue_wait(queue);
}

int main(void)
{
    sw_runner *runner = NULL;
    if (sw_runner_create(NULL, &runner) != SW_OK || exchange(runner) != SW_OK ||
        sw_runner_destroy(runner) != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        return EXIT_FAILURE;
    }
    const bool went_out = material[0] == 9 && material[5] == 7 && velocity[0][1] == -4 && velocity[5][0] == 1;
    const bool came_back = flux[1] == 1.25F && flux[4] == 1.5F;
    return went_out && came_back ? EXIT_SUCCESS : EXIT_FAILURE;
}
