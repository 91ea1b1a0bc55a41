#include "lib/kernels/translate.h"

#include <ctype.h>
#include <string.h>

static const char *const keywords[] = {"catch",  "class",    "concept",   "delete",   "explicit", "export",
                                       "friend", "mutable",  "namespace", "new",      "operator", "private",
                                       "public", "requires", "protected", "template", "this",     "throw",
                                       "try",    "typename", "using",     "virtual"};

void sw_translate_keywords(FILE *out, bool begin)
{
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++) {
        if (begin)
            fprintf(out, "#define %s sw_%s\n", keywords[i], keywords[i]);
        else
            fprintf(out, "#undef %s\n", keywords[i]);
    }
}

static bool is_letter(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* The end of the word, quotation or other single character at `code`. */
static const char *token_end(const char *code)
{
    const char first = *code++;
    while (is_letter(first) && is_letter(*code))
        code++;
    if (first != '"' && first != '\'')
        return code;
    while (*code && *code != first)
        code += *code == '\\' && code[1] ? 2 : 1;
    return *code ? code + 1 : code;
}

static bool starts_with(const char *code, const char *start)
{
    return strncmp(code, start, strlen(start)) == 0;
}

/* If `(type){` starts at `code`, its closing parenthesis. After a word or a parenthesis, the same characters
 * belong to a statement or to a function's definition. */
static const char *literal_type_end(const char *code, const char *previous)
{
    const bool returns = starts_with(previous, "return") && !is_letter(previous[strlen("return")]);
    if (*code != '(' || *previous == ')' || (is_letter(*previous) && !returns))
        return NULL;
    for (int depth = 0; *code; code = token_end(code)) {
        depth += (*code == '(') - (*code == ')');
        if (depth == 0)
            return code[1 + strspn(code + 1, " ")] == '{' ? code : NULL;
    }
    return NULL;
}

void sw_translate(FILE *out, const char *code, bool is_cplusplus)
{
    static const char null[] = "((void *)0)";
    static const char tight_null[] = "((void*)0)";
    const char *previous = ";";
    int depth = 0;
    for (const char *end = NULL; *code; code = end) {
        const char *type_end = is_cplusplus ? NULL : literal_type_end(code, previous);
        if (starts_with(code, null) || starts_with(code, tight_null)) {
            end = code + strlen(starts_with(code, null) ? null : tight_null);
            fputs("(nullptr)", out);
        } else if (type_end) {
            end = type_end + 1;
            fprintf(out, " sw_same<%.*s>", (int)(type_end - code - 1), code + 1);
        } else {
            end = token_end(code);
            fwrite(code, 1, (size_t)(end - code), out);
            depth += (*code == '(') - (*code == ')');
        }
        if (depth == 0 && strchr(";{}", *code))
            fputc('\n', out);
        if (*code != ' ')
            previous = code;
    }
    fputc('\n', out);
}
