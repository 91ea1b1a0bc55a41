/* The checks of values that are passed by pointer, as a C++ program meets them. */
#include <starweave.h>

#include <array>
#include <cstddef>
#include <cstdio>
#include <cstring>

SW_KERNEL(set_to, (SW_OUT(float, y), SW_VALUE(float, a)), { y[i] = a; });

static int failures;

static void expect(sw_status status, const char *text, int line)
{
    if (text ? status == SW_ERROR_TYPE && std::strstr(sw_last_error(), text) : status == SW_OK)
        return;
    std::printf("line %d gave %s: %s\n", line, sw_status_name(status), sw_last_error());
    failures++;
}
#define ACCEPTED(...) expect(__VA_ARGS__, nullptr, __LINE__)
#define REFUSED(text, ...) expect(__VA_ARGS__, text, __LINE__)

template <sw_scalar scalar, size_t width> static sw_array *array_of(sw_runner *runner)
{
    sw_array *array = nullptr;
    ACCEPTED(sw_array_create(runner, scalar, width, 1, &array));
    return array;
}

struct opaque;
enum class material {
    air,
    water
};
struct handle {
    const double *data;
    operator const double *() const
    {
        return data;
    }
};

int main()
{
    sw_runner *runner = nullptr;
    sw_queue *queue = nullptr;
    sw_runner_options options{};
    options.policy = SW_POLICY_SEQUENTIAL;
    ACCEPTED(sw_runner_create(&options, &runner));
    ACCEPTED(sw_queue_create(runner, nullptr, &queue));
    sw_array *x = array_of<SW_F64, 1>(runner);
    sw_array *points = array_of<SW_F64, 3>(runner);
    sw_array *floats = array_of<SW_F32, 1>(runner);
    const int one = 1;
    const material water = material::water;
    const double scalars[] = {1, 2, 3};
    const std::array<double, 2> flat = {1, 2};
    const std::array<double, 3> whole = {1, 2, 3};

    REFUSED("points to i32, but must point to f64", sw_fill(queue, x, &one));
    REFUSED("points to i32", ::sw_fill_multi(queue, std::array<sw_array *, 1>{x}.data(), 1, &one));
    REFUSED("step points to i32", sw_iota(queue, x, NULL, &one));
    REFUSED("points to i32", sw_filter(queue, x, x, sw_where(x, SW_LT, &one)));
    REFUSED("points to 16 bytes", sw_fill(queue, points, &flat));
    REFUSED("an enumeration", sw_fill(queue, floats, &water));
    REFUSED("an enumeration", sw_for(queue, &set_to, 1, SW_ARGS(floats, &water)));

    const auto fill = &sw_fill;
    ACCEPTED(fill(queue, x, scalars));
    ACCEPTED(sw_fill(queue, array_of<SW_I32, 1>(runner), &water));
    ACCEPTED(sw_iota(queue, x, nullptr, 0));
    ACCEPTED(sw_fill(queue, points, scalars));
    ACCEPTED(sw_fill(queue, points, &scalars));
    ACCEPTED(sw_fill(queue, points, whole.data()));
    ACCEPTED(sw_fill(queue, points, handle{scalars}));
    ACCEPTED(sw_fill(queue, points, static_cast<const void *>(scalars)));
    ACCEPTED(sw_fill(queue, points, reinterpret_cast<const std::byte *>(scalars)));
    ACCEPTED(sw_fill(queue, points, reinterpret_cast<const opaque *>(scalars)));
    ACCEPTED(sw_fill(queue, points, &whole));
    std::array<double, 3> read{};
    float narrow = 0;
    REFUSED("items points to i32", sw_array_write(queue, x, 0, 1, &one));
    REFUSED("items points to f32", sw_array_read(x, 0, 1, &narrow));
    ACCEPTED(sw_array_write(queue, x, 0, 1, scalars + 1));
    ACCEPTED(sw_array_read(x, 0, 0, nullptr));
    ACCEPTED(sw_array_read(points, 0, 1, &read));
    ACCEPTED(sw_array_read(x, 0, 1, read.data()));
    ACCEPTED(sw_array_read(x, 0, 1, static_cast<void *>(&read[1])));
    failures += read != std::array<double, 3>{2, 2, 3};
    void *data = nullptr;
    ACCEPTED(sw_array_acquire(points, SW_READ, &data, nullptr));
    failures += !data || std::memcmp(data, scalars, sizeof scalars) != 0;
    ACCEPTED(sw_array_release(points));
    ACCEPTED(sw_runner_destroy(runner));
    return failures > 0;
}
