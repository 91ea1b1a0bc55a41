/* The C++ layer, and the C macros as a C++ program meets them. */
#include <starweave.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <string>

static int passed, failed;

static void expect(bool is_true, const char *what, int line)
{
    (is_true ? passed : failed)++;
    if (!is_true)
        std::printf("line %d failed: %s\n", line, what);
}
#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)

template <class Body> static bool throws(sw_status status, const char *text, Body body)
{
    try {
        body();
    } catch (const sw::error &error) {
        const bool matches = error.status() == status && std::strstr(error.what(), text);
        if (!matches)
            std::printf("got %s: %s\n", sw_status_name(error.status()), error.what());
        return matches;
    }
    return false;
}

using ints = std::vector<int>;

static sw::array<int> array_of(const sw::runner &runner, const ints &items)
{
    sw::array<int> made(runner, items.size());
    std::copy(items.begin(), items.end(), made.acquire_write().begin());
    return made;
}

static_assert(!std::is_copy_constructible_v<sw::array<int>> &&
              std::is_nothrow_move_constructible_v<sw::array<int>>);
static_assert(!std::is_copy_constructible_v<sw::runner> && !std::is_copy_constructible_v<sw::queue>);

// clang-format off
SW_PREAMBLE(physics, struct particle { float mass; int32_t kind; };);
SW_KERNEL(axpy, (SW_INOUT(int, y), SW_IN(int, x), SW_VALUE(int, a)), { y[i] += a * x[i]; });
SW_PREAMBLE(weights, const double ten = 10; static const double hundred = ten * ten;);
SW_KERNEL(every_macro, (SW_USES(weights), SW_CONTRACT, SW_UNCHECKED, SW_IN(int, x), SW_INOUT(int, count), SW_REDUCE(int, most, SW_MAX)), {
    if (x[i] < 0)
        sw_kernel_fail(7);
    assert(SW_POSITION < SW_LENGTH(x));
    int sum = 0, least = 0, greatest = 0;
    SW_FOR(k, 0, i + 1, SW_SUM_OF(sum), SW_MIN_OF(least), SW_MAX_OF(greatest)) {
        sum += x[k];
        least = std::min(least, -x[k]);
        greatest = std::max(greatest, x[k]);
    }
    most = int(hundred) * sum + 10 * greatest + least;
    sw_atomic_add(&count[0], 1);
});
// clang-format on

static void runs_kernels(const sw::runner &runner, const sw::queue &queue)
{
    ints ys{1, 2, 3};
    const ints xs{10, 20, 30};
    auto y = sw::wrap(runner, ys);
    const auto x = sw::wrap(runner, xs);
    const int a = 2;
    sw::for_each(queue, y, axpy(y, x, -1));
    sw::parallel_for(
        queue, 2, SW_LAMBDA(add, (SW_INOUT(int, y), SW_IN(int, x), SW_VALUE(int, a)), { y[i] += a * x[i]; }));
    sw::check(sw_for(queue, &axpy, 1, SW_ARGS(y, x, &a)));
    auto kept = axpy(y, x.get(), a + 1);
    sw::parallel_for(queue, sw_range_1d(2, 3), kept);
    queue.wait();
    EXPECT(ys == ints{31, 22, 63});
    EXPECT(throws(SW_ERROR_INDEX, "kernel axpy uses y[3], but y has 3 items",
                  [&] { sw::parallel_for(queue, 4, kept); }));

    sw::array<int> u(runner, 6);
    u.set_shape(sw_range_2d(-1, 1, 0, 3));
    sw::parallel_for(queue, u.shape(),
                     SW_LAMBDA_2D(number, (SW_OUT(int, u)), { SW_AT(u, i, j) = int(10 * i + j); }));
    EXPECT(u.to_vector() == ints{-10, -9, -8, 0, 1, 2});
    sw::array<int64_t> total(runner, 1);
    sw::parallel_for(queue, sw_range_3d(0, 2, 0, 3, 0, 4),
                     SW_LAMBDA_3D(total, (SW_REDUCE(int64_t, total, SW_SUM)), { total += i + j + k; }));
    EXPECT(total.read(0) == 72);

    sw::array<int> odd(runner, 6);
    sw::for_kept(queue,
                 sw::satisfying_each(u, SW_LAMBDA_PREDICATE(is_odd, (SW_IN(int, u)), { return u[i] & 1; })),
                 SW_LAMBDA_SETTER(keep, (SW_OUT(int, odd), SW_IN(int, u)), { odd[j] = u[i]; }));
    EXPECT(odd.to_vector() == ints{-9, 1});
}

static void takes_every_macro(const sw::runner &runner, const sw::queue &queue)
{
    const sw_status compiled = sw_kernel_compile(&every_macro, 0);
    EXPECT(compiled == SW_OK || compiled == SW_ERROR_UNAVAILABLE);
    auto x = array_of(runner, {1, 3, 2});
    auto count = array_of(runner, {0});
    sw::array<int> most(runner, 1);
    sw::check(sw_profile_start(nullptr));
    const std::string name = "named";
    sw::for_each(SW_WITH(queue, .threads = 1, .name = (name + " here").c_str()), x,
                 every_macro(x, count, most));
    const int line = __LINE__ - 1;
    queue.wait();
    sw::check(sw_profile_stop());
    sw_profile_operation found;
    sw::check(sw_profile_find_operation("named here", &found));
    EXPECT(most.read(0) == 627 && count.read(0) == 3 && found.label.line <= line &&
           found.label.line > line - 3);

    x.write(queue, 1, -1);
    sw::for_each(SW_NAMED(queue, "late"), x, every_macro(x, count, most));
    EXPECT(throws(SW_ERROR_TASK, "\"late\": iteration 1 failed with code 7", [&] { queue.wait(); }));
}

struct point {
    uint32_t x, y;
};
template <> struct sw::item_traits<point> : sw::item_traits<uint32_t> {
};

static void types_its_items(const sw::runner &runner, const sw::queue &queue)
{
    std::vector<std::array<double, 3>> points{{1, 2, 3}, {4, 5, 6}};
    auto p = sw::wrap(runner, sw::span(points.data(), points.size()));
    sw::for_each(queue, p, SW_LAMBDA(lift, (SW_INOUT(double[3], p)), { p[i][2] += 1; }));
    sw::array<std::array<double, 3>> sum(runner, 1);
    sw::reduce(queue, sum, p, SW_SUM);
    EXPECT(sum.read(0) == std::array<double, 3>{5, 7, 11});

    sw::array<std::complex<float>> z(runner, 4);
    sw::fill(queue, z, {1, -2});
    sw::reduce(queue, z, z, SW_SUM);
    EXPECT(z.read(0) == std::complex<float>(4, -8));

    sw::array<point> corners(runner, 3);
    sw::fill(queue, corners, {1, 2});
    sw::reduce(queue, corners, corners, SW_SUM);
    EXPECT(corners.read(0).y == 6);

    particle plain[] = {{1.5F, 1}, {2.5F, 0}};
    auto particles = sw::wrap(runner, plain);
    sw::array<sw_location> heaviest(runner, 1);
    sw::for_each(
        queue, particles,
        SW_LAMBDA(weigh,
                  (SW_USES(physics), SW_IN(particle, particles), SW_REDUCE(float, heaviest, SW_MAXLOC)),
                  { heaviest = particles[i].mass; }));
    EXPECT(heaviest.read(0).position == 1);

    sw_array *made = nullptr;
    sw::check(sw_array_create(runner, SW_F32, 1, 2, &made));
    EXPECT(throws(SW_ERROR_TYPE, "another type", [&] { sw::array<int>(runner, made); }));
    EXPECT(sw::array<float>(runner, made).capacity() == 2);
}

static void runs_operations(const sw::runner &runner, const sw::queue &queue)
{
    const auto x = array_of(runner, {5, 1, 4, 2});
    sw::array<int> a(runner, 8), b(runner, 8), list(runner, 8);
    sw::filter_indexes(queue, list, sw::where(x, SW_GT, 3));
    sw::gather(queue, a, x, list);
    sw::append(queue, a, x);
    sw::scatter_combine(queue, a, array_of(runner, {10, 20}), list, SW_SUM);
    EXPECT(a.to_vector() == ints{15, 4, 25, 1, 4, 2});
    sw::fill_indexed(queue, a, list, 0);
    sw::fill_range(queue, a, 5, 1, 9);
    sw::partition(queue, a, b, a, sw::flagged(a));
    EXPECT(a.to_vector() == ints{4, 1, 4, 9} && b.length() == 2);
    sw::scatter(queue, a, b, list);
    sw::gather_range(queue, a, 2, x, list);
    sw::scatter_range(queue, a, x, 1, list);
    EXPECT(a.to_vector() == ints{1, 1, 4, 4});

    sw::sort_by_key(queue, a, b, x, a, SW_DESCENDING);
    sw::sort_indexes(queue, list, x);
    EXPECT(b.to_vector() == ints{1, 4, 4, 1} && list.to_vector() == ints{1, 3, 2, 0});
    sw::sort(queue, a, x);
    sw::scan_exclusive(queue, b, a);
    sw::scan_inclusive(queue, a, a);
    sw::filter_many(queue, sw::where(b, SW_NE, 1), a, b);
    EXPECT(a.to_vector() == ints{1, 7, 12} && b.to_vector() == ints{0, 3, 7});

    sw::iota(queue, a, 10, -2);
    sw::iota(queue, b);
    sw::set_length(queue, a, 6);
    sw::copy_range(queue, a, 3, b);
    sw::reduce_blocks(queue, b, a, 2, SW_SUM);
    sw::filter(queue, a, b, sw::where(b, SW_LT, 18));
    sw::prefetch(queue, a, SW_HOST);
    EXPECT(a.to_vector() == ints{6, 3});
}

static void lists_arrays(const sw::runner &runner, const sw::queue &queue)
{
    std::vector<sw::array<int>> fields;
    fields.push_back(array_of(runner, {1, 2}));
    fields.push_back(array_of(runner, {10, 20}));
    const sw::list<int> to(fields);
    sw::list<const int> from;
    from.push_back(fields[1]);
    // clang-format off
    auto add = SW_LAMBDA(add, (SW_INOUT_LIST(int, to), SW_IN_LIST(int, from)), {
        for (int64_t k = 0; k < SW_LIST_COUNT(to); k++)
            SW_ITEM(to, k, i) += SW_ITEM(from, 0, i);
    });
    // clang-format on
    sw::for_each(queue, fields[0], add);
    EXPECT(fields[0].to_vector() == ints{11, 22} && fields[1].to_vector() == ints{20, 40});
    const sw_status compiled = add.pass_to([](auto kernel, auto...) { return sw_kernel_compile(kernel, 0); });
    EXPECT(compiled == SW_OK || compiled == SW_ERROR_UNAVAILABLE);
}

static void views_arrays(const sw::runner &runner, const sw::queue &queue)
{
    auto whole = array_of(runner, {1, 2, 3, 4});
    auto y = whole.view(2, 2);
    sw::for_each(queue, y, axpy(y, std::as_const(whole).view(0, 2), 10));
    EXPECT(whole.to_vector() == ints{1, 2, 13, 24});
    whole = {};
    EXPECT(y.read(1) == 24);
}

static void scopes_host_access(const sw::runner &runner, const sw::queue &queue)
{
    auto x = array_of(runner, {1, 2, 3});
    sw::array<int> y(runner, 3);
    {
        const auto items = x.acquire_read_write();
        sw::copy(queue, y, x);
        items[0] = 7;
        EXPECT(throws(SW_ERROR_DEADLOCK, "acquire", [&] { queue.wait(); }));
    }
    EXPECT(y.to_vector() == ints{7, 2, 3});
    auto items = y.acquire_write();
    items[0] = 4;
    items.release_length(1);
    EXPECT(y.to_vector() == ints{4});
}

static void records(const sw::runner &runner, const sw::queue &queue)
{
    auto y = array_of(runner, {0, 0});
    const auto x = array_of(runner, {1, 2});
    int a = 0;
    const sw::graph graph(
        queue, [&] { sw::for_each(queue, y, axpy(y, x, a)); }, a);
    sw::event start, end;
    start.record(queue);
    for (a = 1; a <= 3; a++)
        graph.launch(queue);
    end.record(queue);
    EXPECT(end.elapsed_since(start) >= 0 && end.query());
    EXPECT(y.to_vector() == ints{6, 12} && graph.info().operation_count == 1);

    EXPECT(throws(SW_ERROR_ARGUMENT, "NULL",
                  [&] { sw::graph(queue, [&] { sw::copy(queue, y, sw::array<int>()); }); }));
    sw::fill(queue, y, 5);
    EXPECT(y.read(1) == 5);
}

static void passes_parameters_to_operations(const sw::runner &runner, const sw::queue &queue)
{
    const auto x = array_of(runner, {1, 2, 3, 4});
    sw::array<int> kept(runner, 4), filled(runner, 3);
    int least = 0;
    const auto body = [&] {
        sw::filter(queue, kept, x, sw::where(x, SW_GE, least));
        sw::iota(queue, filled, least, 1);
        sw::fill_range(queue, filled, 1, 1, least);
        filled.write(queue, 2, least);
    };
    const sw::graph graph(queue, body, least);
    least = 3;
    graph.launch(queue);
    EXPECT(kept.to_vector() == ints{3, 4} && filled.to_vector() == ints{3, 3, 3});
    EXPECT(throws(SW_ERROR_TYPE, "cannot hold", [&] { sw::where(x, SW_GE, 2.5); }));
    EXPECT(throws(SW_ERROR_TYPE, "cannot hold", [&] { sw::where(x, SW_LT, 1LL << 31); }));
}

// clang-format off
SW_KERNEL(throws_at_three, (SW_INOUT(int, x)), { if (x[i] == 3) throw 3; x[i] = 0; });
SW_PREDICATE(throws_at_two, (SW_IN(int, x)), { if (x[i] == 2) throw 2; return true; });
// clang-format on

static void survives_exceptions_in_kernels(const sw::runner &runner)
{
    sw_queue_options options{};
    options.policy = SW_POLICY_THREADS;
    const sw::queue queue(runner, options);
    auto x = array_of(runner, {1, 2, 3, 4});
    sw::array<int> kept(runner, 4);
    sw::filter(queue, kept, x, sw::satisfying_each(x, throws_at_two(x)));
    EXPECT(throws(SW_ERROR_TASK, "iteration 1 threw an exception", [&] { queue.wait(); }));
    sw::for_each(queue, x, throws_at_three(x));
    EXPECT(throws(SW_ERROR_TASK, "iteration 2 threw an exception", [&] { queue.wait(); }));
}

static void runs_lambdas(const sw::runner &runner)
{
    sw_queue_options options{};
    options.policy = SW_POLICY_THREADS;
    const sw::queue queue(runner, options);
    const auto x = array_of(runner, {1, 2, 3});
    sw::array<int> y(runner, 5);
    int offset = 10;
    const auto add_up = [offset](const sw_task_context &, sw::span<int> to, sw::span<const int> from) {
        to[0] = std::accumulate(from.begin(), from.end(), offset);
    };
    sw::submit_task(queue, add_up, nullptr, sw::out(y, 1), sw::in(x));
    ints seen;
    const auto note = [&](const sw_task_context &, sw::span<const int> items) {
        seen.assign(items.begin(), items.end());
    };
    sw::submit_callback(queue, note, sw::in(y));
    queue.wait();
    EXPECT(seen == ints{16});
    sw::submit_task(
        queue, [](auto &, auto) { throw std::range_error("as the test intends"); }, nullptr, sw::inout(y));
    EXPECT(throws(SW_ERROR_TASK, "sw_submit_task", [&] { queue.wait(); }));
}

struct counter {
    static inline int alive;
    int calls = 0;
    explicit counter(const sw_task_context &)
    {
        alive++;
    }
    ~counter()
    {
        alive--;
    }
};

static void keeps_state()
{
    {
        const sw::runner runner;
        sw_queue_options on_one_team{};
        on_one_team.policy = SW_POLICY_THREADS;
        on_one_team.device = "cpu:0";
        const sw::queue queue(runner, on_one_team);
        const sw::task_state<counter> state(runner);
        sw_task_options options{};
        options.state = state;
        sw::array<int> y(runner, 1);
        const auto count = [state](const sw_task_context &context, sw::span<int> to) {
            to[0] = ++state.of(context).calls;
        };
        for (int call = 0; call < 3; call++)
            sw::submit_task(queue, options, count, nullptr, sw::out(y));
        EXPECT(y.read(0) == 3 && counter::alive == 1);
    }
    EXPECT(counter::alive == 0);
}

static void outlives_its_owners()
{
    std::optional<sw::runner> runner(std::in_place);
    const sw::queue queue(*runner);
    auto x = array_of(*runner, {1, 2});
    runner.reset();
    sw::for_each(queue, x, axpy(x, x, 2));
    const auto items = x.acquire_read();
    x = {};
    EXPECT(items[1] == 6);
}

int main()
{
    const sw::runner runner;
    const sw::queue queue(runner);
    for (const auto test : {runs_kernels, takes_every_macro, types_its_items, runs_operations, lists_arrays,
                            views_arrays, scopes_host_access, records, passes_parameters_to_operations})
        test(runner, queue);
    runs_lambdas(runner);
    survives_exceptions_in_kernels(runner);
    keeps_state();
    outlives_its_owners();
    std::printf("%d passed, %d failed, 0 skipped\n", passed, failed);
    return failed > 0;
}
