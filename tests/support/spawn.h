/* Running the built starweave command from a test. */
#ifndef SW_TESTS_SPAWN_H
#define SW_TESTS_SPAWN_H

#include "tests/support/harness.h"

#include <jansson.h>

/* The test's own process has no runner, whose workers would compete with the command's. */
#define COMMAND_TEST(name) TEST_WITH(name, TEST_FRESH | TEST_ONCE, 1)
#define COMMAND_TEST_EACH(name, table) TEST_WITH(name, TEST_FRESH | TEST_ONCE, (int)COUNT_OF(table))

/* It lives until the next run. */
typedef struct outcome {
    int status;
    const char *output, *errors;
    json_t *report; /* the output as JSON, or NULL */
} outcome;

/* A command line that is refused, with its exit status and a part of its message. */
typedef struct mistake {
    const char *words;
    int status;
    const char *message;
} mistake;

/* Runs the command, with `words` split at spaces. */
__attribute__((format(printf, 1, 2))) outcome starweave(const char *words, ...);

/* Expects exit status 0 and `"verified": true`, and gives the report. */
json_t *verified_report(outcome run);

/* Expects that exit status, and `text` in standard error. */
void expect_refusal(outcome run, int status, const char *text);

/* have_gpu() needs a runner. */
bool command_has_gpu(void);

/* Members that must be there, with that type. */
const char *text_in(const json_t *object, const char *key);
double number_in(const json_t *object, const char *key);

/* A path in a folder that is removed at exit, valid until the next call. With `contents`, the file is
 * written. */
const char *scratch_file(const char *name, const char *contents);

/* A file's contents, with a zero after them. `size` may be NULL. */
char *contents_of(const char *path, size_t *size);

#endif
