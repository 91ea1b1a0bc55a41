#include "apps/replay/job.h"

#include "apps/command/measure.h"

#include <string.h>

/* Every item of either side differs from all others, so a misplaced one shows. */
static double dense_value(size_t position)
{
    return -1 - (double)position;
}

static double sparse_value(size_t position)
{
    return 0.5 + (double)position;
}

static sw_status create_side(sw_runner *runner, size_t length, double (*value)(size_t), sw_array **array)
{
    void *items = NULL;
    SW_TRY(sw_array_create(runner, SW_F64, 1, length, array));
    if (!value)
        return SW_OK;
    SW_TRY(sw_array_acquire(*array, SW_WRITE, &items, NULL));
    for (size_t i = 0; i < length; i++)
        ((double *)items)[i] = value(i);
    return sw_array_release(*array);
}

static sw_status create_indexes(sw_runner *runner, const pattern *p, sw_array **array)
{
    const sw_scalar type = pattern_index_type(p);
    void *indexes = NULL;
    SW_TRY(sw_array_create(runner, type, 1, pattern_accesses(p), array));
    SW_TRY(sw_array_acquire(*array, SW_WRITE, &indexes, NULL));
    for (size_t i = 0, k = 0; i < p->count; i++) {
        for (size_t j = 0; j < p->offset_count; j++, k++) {
            const size_t index = p->offsets[j] + p->delta * i;
            if (type == SW_U32)
                ((uint32_t *)indexes)[k] = (uint32_t)index;
            else
                ((uint64_t *)indexes)[k] = index;
        }
    }
    return sw_array_release(*array);
}

sw_status job_create(job *j, sw_runner *runner, const pattern *p, size_t number)
{
    j->pattern = p;
    snprintf(j->name, sizeof j->name, "pattern %zu", number);
    SW_TRY(create_indexes(runner, p, &j->indexes));
    SW_TRY(create_side(runner, pattern_span(p), sparse_value, &j->sparse));
    return create_side(runner, pattern_accesses(p), p->scatters ? dense_value : NULL, &j->dense);
}

sw_status job_submit(const job *j, sw_queue *queue)
{
    if (j->pattern->scatters)
        return sw_scatter(SW_NAMED(queue, j->name), j->sparse, j->dense, j->indexes);
    return sw_gather(SW_NAMED(queue, j->name), j->dense, j->sparse, j->indexes);
}

static bool gather_matches(const pattern *p, const double *dense)
{
    for (size_t i = 0; i < p->count; i++)
        for (size_t j = 0; j < p->offset_count; j++)
            if (*dense++ != sparse_value(p->offsets[j] + p->delta * i))
                return false;
    return true;
}

static bool scatter_matches(const pattern *p, const double *sparse, double *expected, size_t span)
{
    for (size_t k = 0; k < span; k++)
        expected[k] = sparse_value(k);
    for (size_t i = 0, k = 0; i < p->count; i++)
        for (size_t j = 0; j < p->offset_count; j++)
            expected[p->offsets[j] + p->delta * i] = dense_value(k++);
    return span == 0 || memcmp(sparse, expected, span * sizeof *expected) == 0;
}

sw_status job_check(const job *j, app_context *context, uint64_t *checksum, bool *verified)
{
    const pattern *p = j->pattern;
    const size_t wanted = p->scatters ? pattern_span(p) : pattern_accesses(p);
    double *expected = app_alloc(context, p->scatters ? wanted : 0, sizeof *expected);
    if (!expected)
        return SW_ERROR_MEMORY;
    sw_array *result = p->scatters ? j->sparse : j->dense;
    void *items = NULL;
    size_t length = 0;
    SW_TRY(sw_array_acquire(result, SW_READ, &items, &length));
    *verified = length == wanted &&
                (p->scatters ? scatter_matches(p, items, expected, wanted) : gather_matches(p, items));
    *checksum = checksum_add(*checksum, items, length * sizeof(double));
    return sw_array_release(result);
}
