#include "apps/replay/generator.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Spatter drops quotes, which scripts for its command line leave in. */
static const char blanks[] = " \t\r\n\"";

static bool skip(const char **text, const char *word)
{
    *text += strspn(*text, blanks);
    if (strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static bool is_at_end(const char *text)
{
    return text[strspn(text, blanks)] == '\0';
}

static bool read_number(const char **text, size_t least, size_t *number)
{
    *text += strspn(*text, blanks);
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return *number >= least && (double)*number < PATTERN_NUMBER_LIMIT;
}

static bool read_field(const char **text, size_t *number)
{
    return skip(text, ":") && read_number(text, 1, number);
}

/* Passes over numbers with commas between them, stores the first `room`, and counts all. A bad list gives 0.
 */
static size_t read_list(const char **text, size_t *numbers, size_t room)
{
    size_t count = 0;
    do {
        size_t number = 0;
        if (!read_number(text, 0, &number))
            return 0;
        if (count < room)
            numbers[count] = number;
        count++;
    } while (skip(text, ","));
    return count;
}

/* The next number of a list that read_list() has accepted. Past its end, `number` stays as it is. */
static bool next_in_list(const char **text, size_t *number)
{
    skip(text, ",");
    return read_number(text, 0, number);
}

static bool uniform(const char *text, size_t *offsets, size_t room, generated *whole)
{
    size_t stride = 0;
    if (!read_field(&text, &whole->length) || !read_field(&text, &stride) ||
        (double)whole->length * (double)stride >= PATTERN_NUMBER_LIMIT)
        return false;
    if (skip(&text, ":")) {
        whole->delta = whole->length * stride;
        if (!skip(&text, "NR") && !read_number(&text, 1, &whole->delta))
            return false;
    }
    for (size_t j = 0; j < room && j < whole->length; j++)
        offsets[j] = j * stride;
    return is_at_end(text);
}

static bool mostly_stride_1(const char *text, size_t *offsets, size_t room, generated *whole)
{
    if (!read_field(&text, &whole->length) || !skip(&text, ":"))
        return false;
    const char *places = text;
    const size_t place_count = read_list(&text, NULL, 0);
    if (place_count == 0 || !skip(&text, ":"))
        return false;
    const char *gaps = text;
    const size_t gap_count = read_list(&text, NULL, 0);
    if ((gap_count != 1 && gap_count != place_count) || !is_at_end(text))
        return false;

    size_t place = 0;
    size_t gap = 0;
    double offset = -1;
    next_in_list(&places, &place);
    for (size_t j = 0; j < room && j < whole->length; j++) {
        if (j == place) {
            next_in_list(&gaps, &gap);
            next_in_list(&places, &place);
            offset += (double)gap;
        } else {
            offset++;
        }
        if (offset < 0 || offset >= PATTERN_NUMBER_LIMIT)
            return false;
        offsets[j] = (size_t)offset;
    }
    return true;
}

/* How far point `k` of a stencil's forward half lies from its centre. */
static double distance(size_t k, size_t order, size_t size)
{
    const size_t dimension = k / order;
    return (double)(k % order + 1) * round(pow((double)size, (double)dimension));
}

static bool laplacian(const char *text, size_t *offsets, size_t room, generated *whole)
{
    size_t dimensions = 0;
    size_t order = 0;
    size_t size = 0;
    if (!read_field(&text, &dimensions) || !read_field(&text, &order) || !read_field(&text, &size) ||
        2 * (double)dimensions * (double)order >= PATTERN_NUMBER_LIMIT)
        return false;
    const size_t half = dimensions * order;
    const double centre = distance(half - 1, order, size);
    if (2 * centre >= PATTERN_NUMBER_LIMIT)
        return false;
    *whole = (generated){.length = 2 * half + 1, .delta = 1};
    for (size_t j = 0; j < room && j < whole->length; j++) {
        const double behind = j < half ? distance(half - 1 - j, order, size) : 0;
        const double ahead = j > half ? distance(j - half - 1, order, size) : 0;
        offsets[j] = (size_t)(centre - behind + ahead);
    }
    return is_at_end(text);
}

const char *generate_offsets(const char *text, size_t *offsets, size_t room, generated *whole)
{
    static const struct {
        const char *name, *form;
        bool (*generate)(const char *text, size_t *offsets, size_t room, generated *whole);
    } generators[] = {
        {"UNIFORM", "UNIFORM:length:stride, and then :delta, :NR or nothing, with numbers from 1", uniform},
        {"MS1", "MS1:length:places:gaps, with one gap or one for each place", mostly_stride_1},
        {"LAPLACIAN", "LAPLACIAN:dimensions:order:size, with numbers from 1", laplacian},
    };
    *whole = (generated){0};
    for (size_t i = 0; i < sizeof generators / sizeof *generators; i++)
        if (skip(&text, generators[i].name))
            return generators[i].generate(text, offsets, room, whole) ? NULL : generators[i].form;
    whole->length = read_list(&text, offsets, room);
    return whole->length && is_at_end(text) ? NULL : "UNIFORM:, MS1:, LAPLACIAN: or a list such as 0,8,16";
}
