/* `starweave replay`, and its reader of pattern files. */
#include "tests/command/spawn.h"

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
    {"[" GOOD ", " ENTRY("\"GS\"", "[0]", "1", "1") "]", "entry 2: unknown kernel \"GS\""},
    {"[" ENTRY("\"\\u001b[2J\"", "[0]", "1", "1") "]", "unknown kernel \"\\u001B[2J\""},
    {"[" ENTRY("\"Gather\"", "\"UNIFORM:8:1\"", "1", "1") "]",
     "entry 1: unknown pattern form \"UNIFORM:8:1\""},
    {"[" ENTRY("\"Gather\"", "[]", "1", "1") "]", "entry 1: unknown pattern form []"},
    {"[" ENTRY("\"Gather\"", "[0, -1]", "1", "1") "]", "entry 1: pattern[1] is -1"},
    {"[" ENTRY("\"Gather\"", "[0]", "0.5", "1") "]", "entry 1: \"delta\" is 0.5"},
    {"[" ENTRY("\"Gather\"", "[0]", "1", "\"many\"") "]", "entry 1: \"count\" is \"many\""},
    {"[" ENTRY("\"Gather\"", "[0]", "1", "1e30") "]", "entry 1: \"count\" is 1e30"},
    {"[" ENTRY("\"Gather\"", "[0]", "1", "1, \"Count\": 2") "]", "entry 1: \"count\" is given twice"},
    {"[{\"kernel\": \"Gather\", \"pattern\": [0], \"count\": 1}]", "entry 1: \"delta\" is missing"},
    {"[" GOOD ", " ENTRY("\"Gather\"", "[1e15]", "1", "1") "]", "entry 2 needs"},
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
