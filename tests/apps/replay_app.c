/* `starweave replay`, and its reader of pattern files. */
#include "tests/support/spawn.h"

#include <stdio.h>
#include <unistd.h>

#define ENTRY(kernel, pattern, delta, count)                                                                 \
    "{\"kernel\": " kernel ", \"pattern\": " pattern ", \"delta\": " delta ", \"count\": " count "}"
#define GOOD ENTRY("\"Gather\"", "[0, 2, 5]", "3", "100")

static json_t *pattern_in(const json_t *report, size_t index)
{
    return json_array_get(json_object_get(report, "patterns"), index);
}

COMMAND_TEST(built_in_patterns_and_the_chain_verify)
{
    const json_t *report = verified_report(starweave("replay --json --memory 8M --repeats 1"));
    ck_assert_double_gt(number_in(pattern_in(report, 5), "gb_per_second"), 0);
    ck_assert_str_ne(text_in(pattern_in(report, 5), "device"), "none");
    const json_t *chain = json_object_get(report, "chain");
    ck_assert_double_eq_tol(number_in(chain, "kept") / number_in(chain, "items"), 0.25, 0.01);
}
END_TEST

COMMAND_TEST(the_patterns_of_real_applications_verify)
{
    const char *folder = getenv("SW_PATTERNS");
    if (!folder)
        SKIP("SW_PATTERNS names no folder of Spatter patterns");
    char amg[4096];
    snprintf(amg, sizeof amg, "%s/amg.json", folder);
    if (access(amg, R_OK) != 0)
        SKIP("no Spatter patterns in SW_PATTERNS");
    const json_t *report = verified_report(
        starweave("replay --json --memory 32M %s %s/lulesh.json %s/lulesh_gpu.json %s/nekbone.json", amg,
                  folder, folder, folder));
    ck_assert_uint_eq(json_array_size(json_object_get(report, "patterns")), 29);
}
END_TEST

COMMAND_TEST(a_file_as_people_save_it_gives_the_clean_files_result)
{
    const char *clean = "[" GOOD ", " ENTRY("\"Scatter\"", "[4, 0, 4]", "1",
                                            "1000") ", " ENTRY("\"Scatter\"", "[7]", "1", "0") "]";
    const char *saved =
        "\xEF\xBB\xBF[\r\n"
        "\t{\"Count\": 1e2, \"DELTA\": 3.0, \"pattern\": [0,\r\n2, 5], \"kernel\": \"gather\"},\r\n"
        "\t{\"name\": \"caf\xC3\xA9\", \"kernel\": \"SCATTER\", \"extra\": {\"a\": [null]},\r\n"
        "\t \"count\": 1000, \"pattern\": [4, 0, 4], \"delta\": 1, \"seed\": 99999999999999999999}\r\n"
        "]\r\n\r\n";
    char checksum[32];
    snprintf(
        checksum, sizeof checksum, "%s",
        text_in(verified_report(starweave("replay --json %s", scratch_file("a.json", clean))), "checksum"));
    const json_t *report = verified_report(starweave("replay --json %s", scratch_file("b.json", saved)));
    ck_assert_str_eq(text_in(report, "checksum"), checksum);
    ck_assert_str_eq(text_in(pattern_in(report, 1), "kernel"), "Scatter");
    ck_assert_double_eq(number_in(pattern_in(report, 0), "count"), 100);
}
END_TEST

/* Runs one entry, whose members are written with apostrophes for quotes. */
static outcome run_entry(const char *members)
{
    char text[512];
    snprintf(text, sizeof text, "[{%s}]", members);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return starweave("replay --json %s", scratch_file("entry.json", text));
}

static uint64_t checksum_of(const char *members)
{
    return strtoull(text_in(verified_report(run_entry(members)), "checksum"), NULL, 16);
}

/* The command's checksum, for results that are worked out here. */
static uint64_t checksum_for(const double *items)
{
    uint64_t checksum = 0;
    for (; *items != 0; items++) {
        uint64_t word = 0;
        memcpy(&word, items, sizeof word);
        checksum = ((checksum ^ word) + 1) * 0x9E3779B97F4A7C15U;
        checksum ^= checksum >> 32;
    }
    return checksum;
}

/* Item k of a sparse array starts as k + 0.5. Of a dense source, and of the target of GS, it is -1 - k. */
static const struct {
    const char *members;
    double result[10];
} meanings[] = {
    {"'pattern': [0, 3]", {8184.5, 8187.5}},
    {"'pattern': '4, 0,7', 'count': 2, 'delta': 1", {5.5, 1.5, 8.5}},
    {"'pattern': 'UNIFORM:3:2', 'count': 2", {8.5, 10.5, 12.5}},
    {"'pattern': 'UNIFORM:3:2:5', 'count': 2, 'delta': 1", {5.5, 7.5, 9.5}},
    {"'pattern': 'UNIFORM:4:3:NR', 'count': 2, 'pattern-size': 2", {12.5, 15.5}},
    {"'pattern': 'UNIFORM:1000000000000:1', 'count': 1, 'pattern-size': 2", {0.5, 1.5}},
    {"'pattern': 'MS1:6:2,4:10', 'count': 1", {0.5, 1.5, 11.5, 12.5, 22.5, 23.5}},
    {"'pattern': 'MS1:4:0,3:5,20', 'count': 1", {4.5, 5.5, 6.5, 26.5}},
    {"'pattern': 'LAPLACIAN:2:2:10', 'count': 2, 'delta': 9",
     {1.5, 11.5, 19.5, 20.5, 21.5, 22.5, 23.5, 31.5, 41.5}},
    {"'pattern': [3, 10, 25], 'boundary': 10, 'count': 3", {19.5, 16.5, 21.5}},
    {"'pattern': [4062500000], 'count': 1", {1.5}},
    {"'pattern': [0], 'delta': 1, 'count': 5, 'wrap': 3", {3.5, 4.5, 2.5}},
    {"'kernel': 'Scatter', 'pattern': [1, 0, 9], 'pattern-size': 2, 'delta': 3, 'count': 2",
     {-2, -1, 2.5, -2, -1}},
    {"'kernel': 'Scatter', 'pattern': [0], 'delta': 1, 'count': 5, 'wrap': 3", {-1, -2, -3, -1, -2}},
    {"'kernel': 'GS', 'pattern-gather': [5, 1], 'pattern-scatter': 'UNIFORM:2:2:NR', 'count': 2",
     {5.5, -2, 1.5, -4, 13.5, -6, 9.5}},
    {"'kernel': 'GS', 'pattern-gather': [0, 1], 'pattern-scatter': [0, 1], 'count': 2, 'delta-gather': 10,"
     "'delta-scatter': 1",
     {0.5, 10.5, 11.5}},
    {"'kernel': 'MultiGather', 'pattern': [7, 3, 5], 'pattern-gather': 'UNIFORM:2:2:NR', 'count': 2",
     {15.5, 13.5}},
    {"'kernel': 'MultiScatter', 'pattern': [2, 0], 'pattern-scatter': [1, 0, 1], 'delta': 3, 'count': 2",
     {-3, 1.5, -2, -3, 4.5, -2}},
};

COMMAND_TEST_EACH(an_entry_means_what_it_does_to_spatter, meanings)
{
    ck_assert_uint_eq(checksum_of(meanings[_i].members), checksum_for(meanings[_i].result));
}
END_TEST

COMMAND_TEST(an_entry_sets_its_runs_and_keys_without_effect_are_named)
{
    const json_t *report = verified_report(
        run_entry("'kernel': 'GS', 'pattern-gather': [0], 'pattern-scatter': [0], 'nruns': 7, 'delta': 2,"
                  "'local-work-size': 32, 'cuont': 5"));
    ck_assert_double_eq(number_in(report, "operations"), 2 * 7);
    json_t *wanted = json_pack("[s, s]", "delta", "cuont");
    ck_assert(json_equal(json_object_get(pattern_in(report, 0), "ignored_keys"), wanted));
    json_decref(wanted);
}
END_TEST

static const struct {
    const char *members, *message;
} bad_entries[] = {
    {"'count': 1", "\"pattern\" is missing"},
    {"'kernel': 'GS', 'pattern-gather': [0]", "\"pattern-scatter\" is missing, which GS needs"},
    {"'kernel': 'GS', 'pattern-gather': [0], 'pattern-scatter': [0, 1]",
     "has 2 offsets, but \"pattern-gather\" has 1"},
    {"'kernel': 'MultiGather', 'pattern': [0, 1], 'pattern-gather': [0, 2]", "pattern-gather[1] is 2, but"},
    {"'pattern': [0, 1], 'pattern-size': 3", "\"pattern-size\" is 3, but \"pattern\" has 2"},
    {"'pattern': [0, 1], 'pattern_size': 1", "\"pattern_size\" must be spelled \"pattern-size\""},
    {"'pattern': [0], 'random': 1", "\"random\" is an option of Spatter 1"},
    {"'pattern': [0], 'wrap': 0", "\"wrap\" is 0"},
    {"'pattern': [0], 'nruns': 1e7", "limit of 1000000"},
    {"'pattern': '0,8,x'", "or a list such as"},
    {"'pattern': '0 8'", "or a list such as"},
    {"'pattern': 'UNIFORM:8'", "use UNIFORM:length:stride"},
    {"'pattern': 'UNIFORM:8:1.5'", "use UNIFORM:length:stride"},
    {"'pattern': 'UNIFORM:4294967296:4294967296'", "below 2^53"},
    {"'pattern': 'UNIFORM:1000000000000:1'", "do not fit in --memory"},
    {"'pattern': 'MS1:8:1,2,3:4,5'", "one gap or one for each place"},
    {"'pattern': 'MS1:8:0:0'", "offsets from 0"},
    {"'pattern': 'LAPLACIAN:99:1:10'", "below 2^53"},
};

COMMAND_TEST_EACH(an_entry_with_no_clear_meaning_is_refused, bad_entries)
{
    expect_refusal(run_entry(bad_entries[_i].members), 1, bad_entries[_i].message);
}
END_TEST

COMMAND_TEST(only_large_entries_are_cut_and_the_output_says_so)
{
    const char *path =
        scratch_file("large.json", "[" GOOD ", " ENTRY("\"Gather\"", "[0, 1]", "2", "9000000000000000") "]");
    const json_t *report = verified_report(starweave("replay --json --memory 100000 %s", path));
    ck_assert(json_is_false(json_object_get(pattern_in(report, 0), "cut")));
    ck_assert(json_is_true(json_object_get(pattern_in(report, 1), "cut")));
    // The first takes 300 * 12 + 303 * 8 bytes, and a repetition of the second 2 * 12 + 2 * 8.
    ck_assert_int_eq((int)number_in(pattern_in(report, 1), "count"), (100000 - 6024) / 40);
    ck_assert_ptr_nonnull(
        strstr(starweave("replay --memory 100000 %s", path).output, "cut from count 9000000000000000"));
}
END_TEST

static const struct {
    const char *contents, *message;
} bad_files[] = {
    {"", "line 1"},
    {"[\r\n" GOOD ",\r\n" GOOD " " GOOD "]", "line 3"},
    {"[" GOOD "] more", "line 1"},
    {"[{\"count\": 1,\n\"count\": 2}]", "line 2"},
    {"[]", "no entries"},
    {GOOD, "a pattern file is a list"},
    {"[" GOOD ", 7]", "entry 2: 7.0 is not an object"},
    {"[" GOOD ", " ENTRY("\"Copy\"", "[0]", "1", "1") "]", "entry 2: unknown kernel \"Copy\""},
    {"[" ENTRY("\"\\u001b[2J\"", "[0]", "1", "1") "]", "unknown kernel \"\\u001B[2J\""},
    {"[" ENTRY("\"Gather\"", "[]", "1", "1") "]", "entry 1: \"pattern\" is []"},
    {"[" ENTRY("\"Gather\"", "[0, -1]", "1", "1") "]", "entry 1: pattern[1] is -1"},
    {"[" ENTRY("\"Gather\"", "[0]", "0.5", "1") "]", "entry 1: \"delta\" is 0.5"},
    {"[" ENTRY("\"Gather\"", "[0]", "1", "\"many\"") "]", "entry 1: \"count\" is \"many\""},
    {"[" ENTRY("\"Gather\"", "[0]", "1", "1e30") "]", "entry 1: \"count\" is 1e30"},
    {"[" ENTRY("\"Gather\"", "[0]", "1", "1, \"Count\": 2") "]", "entry 1: \"count\" is given twice"},
    {"[" GOOD ", " ENTRY("\"Gather\"", "[1e9]", "1", "1") "]", "entry 2 needs"},
};

COMMAND_TEST_EACH(what_is_wrong_is_named_with_its_line_or_entry, bad_files)
{
    const outcome run = starweave("replay %s", scratch_file("bad.json", bad_files[_i].contents));
    expect_refusal(run, 1, bad_files[_i].message);
    expect_refusal(run, 1, "bad.json: ");
}
END_TEST

COMMAND_TEST(files_beyond_the_limits_are_refused)
{
    enum {
        DEPTH = 100000,
        ENTRIES = 4097
    };
    char *text = test_alloc(DEPTH + 1);
    memset(text, '[', DEPTH);
    expect_refusal(starweave("replay %s", scratch_file("deep.json", text)), 1, "depth");
    char *end = text + 1;
    for (int i = 0; i < ENTRIES; i++)
        end = stpcpy(end, i + 1 < ENTRIES ? "{}," : "{}]");
    expect_refusal(starweave("replay %s", scratch_file("many.json", text)), 1, "limit of 4096");
    expect_refusal(starweave("replay /dev/zero"), 1, "larger than the limit of 16 MiB");
    expect_refusal(starweave("replay %s", scratch_file("missing.json", NULL)), 1, "No such file");
    expect_refusal(starweave("replay %s", scratch_file(".", NULL)), 1, "Is a directory");
}
END_TEST
