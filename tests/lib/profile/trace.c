#include "tests/support/harness.h"

#include <ftw.h>
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PATH_SIZE = 512
};

static const int32_t seven = 7;
static const char *const extensions[] = {"out.json", "out.dot", "out.html"};
static char folder[PATH_SIZE / 2];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* A path with nothing there. It may be used after the test's runner has gone, until the fourth next call. */
static const char *fresh(const char *name)
{
    static char paths[4][PATH_SIZE];
    static size_t turn;
    if (!*folder) {
        const char *temporary = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/starweave-trace-XXXXXX", temporary ? temporary : "/tmp");
        ck_assert_ptr_nonnull(mkdtemp(folder));
        atexit(remove_folder);
    }
    char *path = paths[turn++ % COUNT_OF(paths)];
    snprintf(path, PATH_SIZE, "%s/%s", folder, name);
    remove(path);
    return path;
}

static char *contents_of(const char *path)
{
    FILE *stream = fopen(path, "r");
    struct stat status;
    ck_assert(stream && stat(path, &status) == 0);
    char *text = test_alloc((size_t)status.st_size + 1);
    ck_assert_uint_eq(fread(text, 1, (size_t)status.st_size, stream), status.st_size);
    fclose(stream);
    return text;
}

static const char *file_of(const char *name, const char *text, size_t length)
{
    const char *path = fresh(name);
    FILE *stream = fopen(path, "w");
    ck_assert(stream && fwrite(text, 1, length, stream) == length);
    fclose(stream);
    return path;
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* The events whose `key` is `value`. */
static json_t *events_of(const char *path, const char *key, const char *value)
{
    json_error_t error;
    json_t *document = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(document, "%s", error.text);
    const json_t *all = json_object_get(document, "traceEvents");
    json_t *chosen = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        const char *found = json_string_value(json_object_get(json_array_get(all, i), key));
        if (found && strcmp(found, value) == 0)
            json_array_append(chosen, json_array_get(all, i));
    }
    json_decref(document);
    return chosen;
}

static size_t count_tasks(const char *path)
{
    json_t *tasks = events_of(path, "cat", "task");
    const size_t count = json_array_size(tasks);
    json_decref(tasks);
    return count;
}

static json_t *argument(const json_t *events, size_t position, const char *key)
{
    return json_object_get(json_object_get(json_array_get(events, position), "args"), key);
}

static double time_of(const json_t *events, size_t position, const char *key)
{
    return json_number_value(json_object_get(json_array_get(events, position), key));
}

static void trace_fills(const char *path, const sw_trace_options *options, const char *name, int count)
{
    sw_array *array = new_array(SW_I32, 1, 10);
    OK(sw_trace_start(path, options));
    for (int i = 0; i < count; i++)
        OK(sw_fill(sw_named(queue, name, name, 1), array, &seven));
    OK(sw_queue_wait(queue));
    OK(sw_trace_stop());
}

enum {
    COPIES = 60,
    ARRAYS = 6
};

typedef struct copy {
    size_t to;
    size_t from;
} copy;

static bool conflict(copy a, copy b)
{
    return a.to == b.to || a.to == b.from || a.from == b.to;
}

/* Random copies on random workers, after a fill of each array. */
static void trace_copies(const char *path, copy copies[COPIES])
{
    sw_queue **queues = NULL;
    const size_t queue_count = all_queues(&queues);
    sw_array *arrays[ARRAYS];
    OK(sw_trace_start(path, NULL));
    for (size_t t = 0; t < COPIES; t++) {
        sw_queue *chosen = queues[random_below(queue_count)];
        if (t < ARRAYS) {
            copies[t] = (copy){t, t};
            arrays[t] = new_array(SW_I32, 1, 5000);
            OK(sw_fill(chosen, arrays[t], &seven));
            continue;
        }
        const size_t to = random_below(ARRAYS);
        copies[t] = (copy){to, (to + 1 + random_below(ARRAYS - 1)) % ARRAYS};
        OK(sw_copy(chosen, arrays[to], arrays[copies[t].from]));
    }
    for (size_t q = 0; q < queue_count; q++)
        OK(sw_queue_wait(queues[q]));
    OK(sw_trace_stop());
}

static bool waits_for(const json_t *tasks, size_t later, size_t earlier)
{
    const json_t *after = argument(tasks, later, "after");
    for (size_t i = 0; i < json_array_size(after); i++)
        if (json_equal(json_array_get(after, i), argument(tasks, earlier, "task")))
            return true;
    return false;
}

TEST_WITH(edges_order_exactly_the_conflicting_tasks, 0, 4)
{
    const char *path = fresh("graph.json");
    copy copies[COPIES];
    trace_copies(path, copies);
    json_t *tasks = events_of(path, "cat", "task");
    ck_assert_uint_eq(json_array_size(tasks), COPIES);

    uint64_t ancestors[COPIES] = {0};
    double chain[COPIES] = {0};
    double longest = 0;
    double marked = 0;
    size_t edges = 0;
    for (size_t t = 0; t < COPIES; t++) {
        for (size_t earlier = t; earlier-- > 0;) {
            const bool conflicts = conflict(copies[t], copies[earlier]);
            if (waits_for(tasks, t, earlier)) {
                ck_assert(conflicts);
                ancestors[t] |= ancestors[earlier] | 1ULL << earlier;
                edges++;
            }
            if (!conflicts)
                continue;
            ck_assert(ancestors[t] >> earlier & 1);
            ck_assert_double_le(time_of(tasks, earlier, "ts"), time_of(tasks, t, "ts"));
            chain[t] = chain[earlier] > chain[t] ? chain[earlier] : chain[t];
        }
        chain[t] += time_of(tasks, t, "dur");
        longest = chain[t] > longest ? chain[t] : longest;
        marked += json_is_true(argument(tasks, t, "critical")) ? time_of(tasks, t, "dur") : 0;
    }
    ck_assert_double_eq_tol(marked, longest, 1e-4);
    json_decref(tasks);

    const char *graph = fresh("graph.dot");
    OK(sw_trace_merge(graph, &path, 1));
    ck_assert_uint_eq(occurrences(contents_of(graph), " -> "), edges);
    ck_assert_uint_eq(occurrences(contents_of(graph), "[label="), COPIES);
}
END_TEST

TEST(trace_and_profile_agree_and_a_merge_loses_nothing)
{
    const char *path = fresh("one.json");
    copy copies[COPIES];
    OK(sw_profile_start(NULL));
    trace_copies(path, copies);
    OK(sw_profile_stop());
    sw_profile_summary summary;
    OK(sw_profile_get_summary(&summary));
    json_t *transfers = events_of(path, "cat", "transfer");
    json_int_t bytes = 0;
    for (size_t t = 0; t < json_array_size(transfers); t++)
        bytes += json_integer_value(argument(transfers, t, "bytes"));
    json_decref(transfers);
    ck_assert_uint_eq(bytes, summary.transferred_bytes);
    ck_assert_uint_eq(count_tasks(path), summary.launches);

    const char *again = fresh("again.json");
    OK(sw_trace_merge(again, &path, 1));
    ck_assert(strcmp(contents_of(again), contents_of(path)) == 0);
}
END_TEST

TEST(each_step_of_a_batch_is_an_event_that_names_the_batch)
{
    const char *path = fresh("groups.json");
    sw_array *first = new_array(SW_I32, 1, 10);
    sw_array *second = new_array(SW_I32, 1, 10);
    sw_graph *graph = NULL;
    OK(sw_graph_begin(queue, &graph));
    OK(sw_fill(SW_NAMED(queue, "member one"), first, &seven));
    OK(sw_copy(SW_NAMED(queue, "member two"), second, first));
    OK(sw_graph_end(graph));
    OK(sw_trace_start(path, NULL));
    for (int i = 0; i < 3; i++)
        OK(sw_graph_launch(queue, graph));
    OK(sw_queue_wait(queue));
    OK(sw_trace_stop());

    json_t *steps = events_of(path, "cat", "task");
    ck_assert_uint_eq(json_array_size(steps), 6);
    for (size_t s = 0; s < 6; s++) {
        ck_assert_str_eq(json_string_value(argument(steps, s, "name")), s % 2 ? "member two" : "member one");
        ck_assert(s == 0 || waits_for(steps, s, s - 1));
        ck_assert(s % 2 == 0 || json_equal(argument(steps, s, "batch"), argument(steps, s - 1, "batch")));
    }
    json_decref(steps);
}
END_TEST

TEST_WITH(a_stored_trace_keeps_its_groups_in_every_format, TEST_ONCE, 1)
{
    const char *path = fresh("stored.json");
    json_t *stored = json_pack(
        "{s{si} s[{ss ss si si s{ss si}} {ss ss si si s{ss ss}}"
        " {ss ss ss si si si si s{si si s[] s[i] s[{ss si ss} {ss si}]}}]}",
        "otherData", "starweave", 1, "traceEvents", "ph", "M", "name", "process_name", "pid", 1, "tid", 0,
        "args", "name", "dmdas", "dropped", 0, "ph", "M", "name", "thread_name", "pid", 1, "tid", 1, "args",
        "name", "cpu:0", "kind", "cpu", "ph", "X", "cat", "task", "name", "group of 2", "pid", 1, "tid", 1,
        "ts", 5, "dur", 9, "args", "task", 1, "submitted", 0, "reads", "writes", 1, "operations", "function",
        "sw_fill", "items", 10, "name", "member one", "function", "sw_copy", "items", 10);
    ck_assert_int_eq(json_dump_file(stored, path, 0), 0);
    json_decref(stored);
    const char *outputs[] = {fresh("stored-again.json"), fresh("stored.dot"), fresh("stored.html")};
    for (size_t o = 0; o < COUNT_OF(outputs); o++) {
        OK(sw_trace_merge(outputs[o], &path, 1));
        ck_assert_uint_eq(occurrences(contents_of(outputs[o]), "member one"), 1);
    }
    ck_assert_uint_eq(occurrences(contents_of(outputs[1]),
                                  "group of 2:\\lsw_fill member one, 10 items\\lsw_copy, 10 items\\l"),
                      1);
}
END_TEST

TEST_WITH(merge_keeps_runs_apart_and_in_order, TEST_ONCE, 1)
{
    const char *inputs[] = {fresh("a.json"), fresh("b.json")};
    trace_fills(inputs[0], &(sw_trace_options){.title = "first"}, "a", 2);
    trace_fills(inputs[1], NULL, "b", 3);
    OK(sw_trace_merge(inputs[0], inputs, 2));
    OK(sw_trace_merge(inputs[0], inputs, 2));
    ck_assert_uint_eq(count_tasks(inputs[0]), 8);
    sw_runner_info machine;
    OK(sw_runner_get_info(runner, &machine));
    json_t *runs = events_of(inputs[0], "name", "process_name");
    ck_assert_uint_eq(json_array_size(runs), 3);
    for (size_t r = 0; r < 3; r++) {
        ck_assert_str_eq(json_string_value(argument(runs, r, "name")), r ? machine.scheduler : "first");
        ck_assert_int_eq(json_integer_value(json_object_get(json_array_get(runs, r), "pid")), r + 1);
    }
    json_decref(runs);
}
END_TEST

TEST_WITH(names_stay_text, TEST_ONCE, 1)
{
    const char name[] = "</script><!--\"\\N&lt;\n\u00e9\xff\xed\xa0\x80\xc0\xaf\xe2\x82";
    const char *paths[COUNT_OF(extensions)];
    for (size_t e = 0; e < COUNT_OF(extensions); e++)
        trace_fills(paths[e] = fresh(extensions[e]), &(sw_trace_options){.title = name}, name, 1);

    json_t *tasks = events_of(paths[0], "cat", "task");
    ck_assert_str_eq(json_string_value(argument(tasks, 0, "name")),
                     "</script><!--\"\\N&lt;\n\u00e9\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
    json_decref(tasks);
    ck_assert_uint_eq(occurrences(contents_of(paths[1]), "</script><!--\\\"\\\\N&amp;lt;\uFFFD\u00e9\uFFFD"),
                      2);
    const char *page = contents_of(paths[2]);
    ck_assert_uint_eq(occurrences(page, "</script"), occurrences(page, "<script"));
    ck_assert(!strstr(page, "<!--") && !strstr(page, "\xff"));
    ck_assert_uint_eq(occurrences(page, "\\u003c/script\\u003e"), 3);
}
END_TEST

TEST_WITH(full_trace_counts_what_it_drops, TEST_ONCE, 1)
{
    const char *path = fresh("full.json");
    trace_fills(path, &(sw_trace_options){.memory_limit = 2000}, "fill", 100);
    json_t *runs = events_of(path, "name", "process_name");
    const size_t dropped = (size_t)json_integer_value(argument(runs, 0, "dropped"));
    json_decref(runs);
    ck_assert(dropped > 50 && dropped < 100);
    ck_assert_uint_eq(count_tasks(path), 100 - dropped);
}
END_TEST

TEST_WITH(bad_paths_and_full_disks_are_errors, TEST_ONCE, (int)COUNT_OF(extensions))
{
    FAILS(sw_trace_start(NULL, NULL), SW_ERROR_ARGUMENT, "path is NULL");
    FAILS(sw_trace_start(fresh("out.txt"), NULL), SW_ERROR_ARGUMENT,
          "out.txt\" must end in .json, .dot or .html");
    FAILS(sw_trace_check_path(""), SW_ERROR_ARGUMENT, "must end in");
    FAILS(sw_trace_start(fresh("absent/out.json"), NULL), SW_ERROR_IO, "No such file");
    FAILS(sw_trace_stop(), SW_ERROR_STATE, "no trace is on");

    const char *path = fresh(extensions[_i]);
    OK(sw_trace_check_path(path));
    ck_assert_int_eq(mkdir(path, S_IRWXU), 0);
    FAILS(sw_trace_check_path(path), SW_ERROR_IO, "Is a directory");

    ck_assert_int_eq(symlink("/dev/full", fresh(extensions[_i])), 0);
    OK(sw_trace_start(path, NULL));
    ck_assert(sw_trace_is_on());
    FAILS(sw_trace_start(path, NULL), SW_ERROR_STATE, "on already");
    sw_array *array = new_array(SW_I32, 1, 10);
    for (int i = 0; i < 100; i++)
        OK(sw_fill(queue, array, &seven));
    OK(sw_queue_wait(queue));
    FAILS(sw_trace_stop(), SW_ERROR_IO, "No space left on device");
    ck_assert(!sw_trace_is_on());
}
END_TEST

TEST_WITH(merge_names_a_bad_input_and_writes_nothing, TEST_ONCE, 1)
{
    static const struct {
        const char *part;
        const char *damaged;
        const char *error;
    } cases[] = {{"\"starweave\"", "\"otherwise\"", "is not a trace that this library wrote"},
                 {"\n]}", "   ", "bad.json\", line "},
                 {"\"dur\":", "\"dux\":", "]: Object item not found: dur"},
                 {"thread_name", "thread_note", "]: "},
                 {"process_name", "process_note", "traceEvents[0]: it does not follow"},
                 {"\"reads\":[]", "\"reads\":{}", "not a list"}};
    const char *good = fresh("good.json");
    trace_fills(good, NULL, "fill", 2);
    const char *original = contents_of(good);
    const size_t length = strlen(original);
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        char *text = memcpy(test_alloc(length + 1), original, length);
        for (char *at = text; (at = strstr(at, cases[c].part));)
            memcpy(at, cases[c].damaged, strlen(cases[c].damaged));
        const char *bad = file_of("bad.json", text, length);
        const char *output = file_of("out.html", "old", 3);
        FAILS(sw_trace_merge(output, &bad, 1), SW_ERROR_ARGUMENT, cases[c].error);
        ck_assert_str_eq(contents_of(output), "old");
    }
    const char *inputs[] = {fresh("absent.json"), NULL};
    FAILS(sw_trace_merge(fresh("out.dot"), inputs, 1), SW_ERROR_IO, "absent.json\": No such file");
    FAILS(sw_trace_merge(fresh("out.dot"), inputs + 1, 1), SW_ERROR_ARGUMENT, "inputs[0] is NULL");
}
END_TEST

TEST_WITH(environment_traces_every_runner_of_a_program, TEST_FRESH, 1)
{
    char name[32];
    snprintf(name, sizeof name, "run-%d.json", (int)getpid());
    const char *path = fresh(name);
    setenv("SW_TRACE", fresh("run-%p.json"), 1);
    for (size_t round = 1; round <= 2; round++) {
        test_open_runner();
        trace_fills(fresh("own.json"), NULL, "fill", 1);
        test_close_runner();
        ck_assert_uint_eq(count_tasks(path), round);
    }
}
END_TEST

TEST_WITH(processes_with_one_id_get_a_trace_each, TEST_FRESH, 1)
{
    char name[32];
    snprintf(name, sizeof name, "rank-%d.json", (int)getpid());
    const char *others = fresh(name);
    OK(sw_trace_start(others, NULL));
    OK(sw_trace_stop());
    snprintf(name, sizeof name, "rank-%d-2.json", (int)getpid());
    const char *own = fresh(name);
    setenv("SW_TRACE", fresh("rank-%p.json"), 1);
    test_open_runner();
    trace_fills(fresh("own.json"), NULL, "fill", 1);
    test_close_runner();
    ck_assert_uint_eq(count_tasks(own), 1);
    ck_assert_uint_eq(count_tasks(others), 0);
}
END_TEST

TEST_WITH(environment_errors_come_from_the_runner, TEST_FRESH, 1)
{
    sw_runner *created = NULL;
    setenv("SW_TRACE", fresh("out.png"), 1);
    FAILS(sw_runner_create(NULL, &created), SW_ERROR_ARGUMENT, "sw_runner_create: SW_TRACE: ");
    const char *path = fresh("out.html");
    ck_assert_int_eq(symlink("/dev/full", path), 0);
    setenv("SW_TRACE", path, 1);
    OK(sw_runner_create(NULL, &created));
    FAILS(sw_runner_destroy(created), SW_ERROR_IO, "sw_runner_destroy: SW_TRACE: cannot write");
    FAILS(sw_runner_create(&(sw_runner_options){.device = "cpu:999"}, &created), SW_ERROR_UNAVAILABLE, "999");
}
END_TEST
