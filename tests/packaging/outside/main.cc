// A C++ program from outside the tree, with a kernel of its own.
#include <iostream>
#include <starweave.h>
#include <vector>

SW_KERNEL(scale, (SW_INOUT(double, x), SW_VALUE(double, factor)), { x[i] *= factor; });

static sw_status triple(std::vector<double> &values)
{
    const double factor = 3;
    sw_runner *runner = nullptr;
    sw_queue *queue = nullptr;
    sw_array *array = nullptr;
    SW_TRY(sw_runner_create(nullptr, &runner));
    SW_TRY(sw_queue_create(runner, nullptr, &queue));
    SW_TRY(sw_array_wrap(runner, values.data(), SW_F64, 1, values.size(), &array));
    SW_TRY(sw_for_each(queue, &scale, array, SW_ARGS(array, &factor)));
    return sw_runner_destroy(runner);
}

int main()
{
    std::vector<double> values{1, 2, 3};
    if (triple(values) != SW_OK)
        std::cerr << sw_last_error() << '\n';
    return values == std::vector<double>{3, 6, 9} ? 0 : 1;
}
