#include "lib/mpi/division.h"
#include "tests/lib/mpi/ranks.h"

/* Each word is one rank's things, a letter apiece. */
static const struct {
    const char *claimed;
    const char *given;
    int sharers;
} divisions[] = {{"abcdefg abcdefg abcdefg", "ab cd efg", 1},
                 {"abcd efgh abcd efgh", "ab ef cd gh", 1},
                 {"ab ab ab ab", "a b a b", 2},
                 {"ab a", "b a", 1},
                 {"ba ab  c", "b a  c", 1}};

TEST(things_are_shared_out_evenly_among_those_who_may_use_them)
{
    for (size_t d = 0; d < COUNT_OF(divisions); d++) {
        uint64_t names[32];
        int counts[8] = {0};
        sw_claims claims = {names, counts, 1};
        for (size_t at = 0, total = 0; divisions[d].claimed[at]; at++) {
            const char letter = divisions[d].claimed[at];
            claims.rank_count += letter == ' ';
            counts[claims.rank_count - 1] += letter != ' ';
            names[total] = (uint64_t)letter;
            total += letter != ' ';
        }
        char given[32] = "";
        char *end = given;
        for (int r = 0, start = 0; r < claims.rank_count; start += counts[r++]) {
            sw_portion portion = {.positions = (int[8]){0}};
            ck_assert(sw_portion_of(&claims, r, &portion));
            ck_assert_int_eq(portion.sharers, counts[r] ? divisions[d].sharers : 0);
            for (int i = 0; i < portion.count; i++)
                *end++ = (char)names[start + portion.positions[i]];
            *end++ = r + 1 < claims.rank_count ? ' ' : '\0';
        }
        ck_assert_str_eq(given, divisions[d].given);
    }
}
END_TEST
