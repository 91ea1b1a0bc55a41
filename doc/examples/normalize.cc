// Scales a vector to length 1, on a CPU or a GPU.
#include <starweave.hpp>

#include <cmath>
#include <iostream>
#include <vector>

SW_KERNEL(dot, (SW_REDUCE(double, s, SW_SUM), SW_IN(double, x), SW_IN(double, y)), { s += x[i] * y[i]; });

int main()
try {
    std::vector<double> numbers{3, 4};
    sw::runner runner;
    sw::queue queue(runner);
    sw::array<double> x = sw::wrap(runner, numbers);
    sw::array<double> square(runner, 1);

    sw::for_each(queue, x, dot(square, x, x));
    const double length = std::sqrt(square.read(0));
    sw::for_each(queue, x,
                 SW_LAMBDA(divide, (SW_INOUT(double, x), SW_VALUE(double, length)), { x[i] /= length; }));
    queue.wait();

    std::cout << numbers[0] << ' ' << numbers[1] << '\n'; // 0.6 0.8
    return numbers == std::vector{0.6, 0.8} ? 0 : 1;
} catch (const sw::error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
