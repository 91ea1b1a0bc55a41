// Conjugate gradients in C++: the system, the arithmetic and the checksum of `starweave cg --no-replay`.
// Usage: cg [SIDE [MOST_STEPS]]
#include <starweave.hpp>

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

// clang-format off
SW_KERNEL(dot, (SW_REDUCE(double, sum, SW_SUM), SW_IN(double, x), SW_IN(double, y)), { sum += x[i] * y[i]; });
SW_KERNEL(axpy, (SW_INOUT(double, y), SW_VALUE(double, a), SW_IN(double, x)), { y[i] += a * x[i]; });
// clang-format on

// Each point of a cube has a row, with 26 on the diagonal and -1 for each of its neighbours.
struct problem {
    std::vector<int32_t> starts{0}, columns;
    std::vector<double> values, b;

    static double solution(int32_t row)
    {
        return 1 + (static_cast<uint32_t>(row) * 2654435761U >> 24) / 256.0;
    }

    explicit problem(int32_t side)
    {
        for (int32_t row = 0; row < side * side * side; row++) {
            b.push_back(0);
            for (int32_t near = 0; near < 27; near++) {
                const int32_t x = row % side + near % 3 - 1;
                const int32_t y = row / side % side + near / 3 % 3 - 1;
                const int32_t z = row / side / side + near / 9 - 1;
                if (x < 0 || y < 0 || z < 0 || x == side || y == side || z == side)
                    continue;
                columns.push_back((z * side + y) * side + x);
                values.push_back(columns.back() == row ? 26 : -1);
                b.back() += values.back() * solution(columns.back());
            }
            starts.push_back(static_cast<int32_t>(columns.size()));
        }
    }
};

class solver
{
    sw::runner runner;
    sw::queue queue{runner};
    sw::array<const int32_t> starts, columns;
    sw::array<const double> values, b;
    sw::array<double> r, p, q, sum;

    // The library's own memory has huge pages on the host, and stays on a GPU across waits.
    template <class Item> sw::array<Item> copy_of(const std::vector<Item> &items)
    {
        sw::array<Item> copy(runner, items.size());
        sw::copy(queue, copy, sw::wrap(runner, items));
        return copy;
    }

    double inner_product(const sw::array<double> &u, const sw::array<double> &v)
    {
        sw::for_each(queue, u, dot(sum, u, v));
        return sum.read(0);
    }

    void step()
    {
        // clang-format off
        sw::for_each(queue, p, SW_LAMBDA(multiply,
            (SW_OUT(double, q), SW_IN(int32_t, starts), SW_IN(int32_t, columns), SW_IN(double, values), SW_IN(double, p)),
        {
            double row = 0;
            SW_FOR(k, starts[i], starts[i + 1], SW_SUM_OF(row))
                row += values[k] * p[columns[k]];
            q[i] = row;
        }));
        const double pq = inner_product(p, q);
        const double alpha = pq > 0 ? rr / pq : 0;
        sw::for_each(queue, x, axpy(x, alpha, p));
        sw::for_each(queue, r, axpy(r, -alpha, q));
        const double before = std::exchange(rr, inner_product(r, r));
        const double beta = before > 0 ? rr / before : 0;
        sw::for_each(queue, p, SW_LAMBDA(xpay, (SW_INOUT(double, p), SW_VALUE(double, beta), SW_IN(double, r)),
                                         { p[i] = r[i] + beta * p[i]; }));
        // clang-format on
    }

  public:
    sw::array<double> x;
    double rr = 0; // the residual's square

    explicit solver(const problem &given)
        : starts(copy_of(given.starts)), columns(copy_of(given.columns)), values(copy_of(given.values)),
          b(copy_of(given.b)), sum(runner, 1)
    {
        for (sw::array<double> *vector : {&x, &r, &p, &q})
            *vector = {runner, given.b.size()};
    }

    void start()
    {
        sw::fill(queue, x, 0);
        sw::copy(queue, r, b);
        sw::copy(queue, p, b);
        rr = inner_product(r, r);
    }

    // Tests for convergence after every ten steps, and returns how many it took.
    int solve(int most_steps)
    {
        const double enough = 1e-20 * rr;
        int steps = 0;
        for (; steps < most_steps && (steps % 10 != 0 || rr >= enough); steps++)
            step();
        queue.wait();
        return steps;
    }
};

static uint64_t add_to_checksum(uint64_t checksum, double number)
{
    uint64_t bits = 0;
    std::memcpy(&bits, &number, sizeof bits);
    checksum = ((checksum ^ bits) + 1) * 0x9E3779B97F4A7C15U;
    return checksum ^ checksum >> 32;
}

int main(int count, char **words)
try {
    const problem system(count > 1 ? std::stoi(words[1]) : 16);
    const int most_steps = count > 2 ? std::stoi(words[2]) : 2000;
    solver cg(system);
    cg.start();
    cg.solve(10); // compiles the kernels, which is not to be timed
    cg.start();

    const auto begin = std::chrono::steady_clock::now();
    const int steps = cg.solve(most_steps);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - begin;

    uint64_t checksum = 0;
    double error = 0;
    int32_t row = 0;
    for (const double unknown : cg.x.acquire_read()) {
        checksum = add_to_checksum(checksum, unknown);
        error = std::max(error, std::abs(unknown - problem::solution(row++)));
    }
    std::printf("%d steps in %.4f s, %.1f us each\nlargest error %.3g; checksum %016" PRIx64 "\n", steps,
                time.count(), 1e6 * time.count() / steps, error, add_to_checksum(checksum, cg.rr));
    return steps == most_steps || error < 1e-6 ? 0 : 1;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
