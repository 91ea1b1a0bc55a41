#include "apps/stream/simulation.h"

#include "apps/stream/model.h"

// clang-format off
SW_KERNEL(fill_first, (SW_OUT(double, a)), { a[i] = STREAM_FIRST(i); });
SW_KERNEL(copy, (SW_OUT(double, c), SW_IN(double, a)), { c[i] = a[i]; });
SW_KERNEL(scale, (SW_OUT(double, b), SW_IN(double, c)), { b[i] = STREAM_SCALAR * c[i]; });
SW_KERNEL(add, (SW_OUT(double, c), SW_IN(double, a), SW_IN(double, b)), { c[i] = a[i] + b[i]; });
SW_KERNEL(triad, (SW_OUT(double, a), SW_IN(double, b), SW_IN(double, c)),
          { a[i] = b[i] + STREAM_SCALAR * c[i]; });
SW_KERNEL(dot, (SW_REDUCE(double, sum, SW_SUM), SW_IN(double, a), SW_IN(double, b)), { sum += a[i] * b[i]; });
// clang-format on

sw_status stream_submit(const solver *s, stream_loop loop)
{
    const stream_state *t = s->state;
    switch (loop) {
    case STREAM_COPY:
        return sw_for(s->queue, &copy, s->size, SW_ARGS(t->c, t->a));
    case STREAM_SCALE:
        return sw_for(s->queue, &scale, s->size, SW_ARGS(t->b, t->c));
    case STREAM_ADD:
        return sw_for(s->queue, &add, s->size, SW_ARGS(t->c, t->a, t->b));
    case STREAM_TRIAD:
        return sw_for(s->queue, &triad, s->size, SW_ARGS(t->a, t->b, t->c));
    default:
        return sw_for(s->queue, &dot, s->size, SW_ARGS(t->product, t->a, t->b));
    }
}

static sw_status submit_step(solver *s, size_t step)
{
    (void)step;
    stream_state *t = s->state;
    for (stream_loop loop = 0; loop < STREAM_LOOPS; loop++)
        SW_TRY(stream_submit(s, loop));
    return s->recorded ? SW_OK : sw_array_read(t->product, 0, 1, &t->product_on_host);
}

static sw_status read_monitor(solver *s, double *product)
{
    const stream_state *t = s->state;
    *product = t->product_on_host;
    return s->recorded ? sw_array_read(t->product, 0, 1, product) : SW_OK;
}

static sw_status start(solver *s)
{
    const stream_state *t = s->state;
    return sw_for(s->queue, &fill_first, s->size, SW_ARGS(t->a));
}

static sw_status create(solver *s)
{
    stream_state *t = s->state;
    SW_TRY(sw_array_create(s->runner, SW_F64, 1, s->size, &t->a));
    SW_TRY(sw_array_create(s->runner, SW_F64, 1, s->size, &t->b));
    SW_TRY(sw_array_create(s->runner, SW_F64, 1, s->size, &t->c));
    s->result = t->a;
    return sw_array_create(s->runner, SW_F64, 1, 1, &t->product);
}

const solver_method stream_method = {sizeof(stream_state), 4, create, start, submit_step, read_monitor};
