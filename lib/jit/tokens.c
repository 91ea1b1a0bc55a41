#include "lib/jit/tokens.h"

#include "codelets/shared/kernel/state.h"

#include <stdlib.h>
#include <string.h>

static const char keywords[] =
    "alignas alignof asm auto bool break case char const constexpr continue default do double else enum "
    "extern "
    "false float for goto if inline int long nullptr register restrict return short signed sizeof static "
    "static_assert struct switch thread_local true typedef typeof union unsigned void volatile while";

bool sw_is_among(const char *text, size_t length, const char *spellings)
{
    for (const char *at = spellings; length > 0 && (at = strchr(at, *text)); at++)
        if ((at == spellings || at[-1] == ' ') && strncmp(at, text, length) == 0 &&
            (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool sw_token_is(const sw_token *token, const char *spellings)
{
    return token && sw_is_among(token->text, (size_t)token->length, spellings);
}

bool sw_token_starts_with(const sw_token *token, const char *prefix)
{
    return (size_t)token->length >= strlen(prefix) && memcmp(token->text, prefix, strlen(prefix)) == 0;
}

bool sw_tokens_match(const sw_token *a, const sw_token *b)
{
    return a->length == b->length && memcmp(a->text, b->text, (size_t)a->length) == 0;
}

const sw_token *sw_token_find(const sw_token *from, const char *spellings)
{
    while (!sw_token_closes(from) && !sw_token_is(from, spellings))
        from = sw_token_after(from);
    return from;
}

/* These do not use <ctype.h>, which follows the caller's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* A backslash starts a universal character name. */
static bool is_in_word(char c)
{
    return is_digit(c) || is_capital(c) || (c >= 'a' && c <= 'z') || c == '_' || c == '$' || c == '\\' ||
           (unsigned char)c > 0x7F;
}

static const char *number_end(const char *at)
{
    for (at++; *at; at++)
        if (!is_in_word(*at) && *at != '.' && !(strchr("+-", *at) && strchr("eEpP", at[-1])) &&
            !(*at == '\'' && is_in_word(at[1])))
            break;
    return at;
}

static const char *quotation_end(const char *quote)
{
    const char *at = quote + 1;
    while (*at && *at != *quote)
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

static const char *raw_string_end(const char *quote)
{
    const size_t delimiter = strcspn(quote + 1, "(");
    const char *at = quote + 1 + delimiter;
    for (; *at; at++)
        if (*at == ')' && strncmp(at + 1, quote + 1, delimiter) == 0 && at[1 + delimiter] == '"')
            return at + delimiter + 2;
    return at;
}

static const char *punctuator_end(const char *at)
{
    static const char long_ones[] = "<<= >>= ... -> ++ -- << >> <= >= == != && || *= /= %= += -= &= ^= |=";
    size_t length = strnlen(at, 3);
    while (length > 1 && !sw_is_among(at, length, long_ones))
        length--;
    return at + length;
}

/* Fills in the token's kind and spelling, and returns its end. */
static const char *read_token(const char *at, bool is_cplusplus, sw_token *token)
{
    static const char *const digraphs[][2] = {{"<:", "["}, {":>", "]"}, {"<%", "{"}, {"%>", "}"}};
    for (size_t i = 0; i < sizeof digraphs / sizeof *digraphs && !is_cplusplus; i++) {
        if (strncmp(at, digraphs[i][0], 2) == 0) {
            *token = (sw_token){.kind = SW_TOKEN_PUNCTUATOR, .text = digraphs[i][1], .length = 1};
            return at + 2;
        }
    }
    const char *end = at;
    while (is_in_word(*end))
        end++;
    const size_t word = (size_t)(end - at);
    sw_token_kind kind = SW_TOKEN_NAME;
    if (is_digit(at[*at == '.'])) {
        kind = SW_TOKEN_NUMBER;
        end = number_end(at);
    } else if (*end == '"' && sw_is_among(at, word, "R LR uR UR u8R")) {
        kind = SW_TOKEN_STRING;
        end = raw_string_end(end);
    } else if ((*end == '"' || *end == '\'') && (word == 0 || sw_is_among(at, word, "L u U u8"))) {
        kind = *end == '"' ? SW_TOKEN_STRING : SW_TOKEN_CHARACTER;
        end = quotation_end(end);
    } else if (word == 0) {
        kind = SW_TOKEN_PUNCTUATOR;
        end = punctuator_end(at);
    } else if (sw_is_among(at, word, keywords) || (*at == '_' && (at[1] == '_' || is_capital(at[1])))) {
        kind = SW_TOKEN_KEYWORD;
    }
    *token = (sw_token){.kind = kind, .text = at, .length = (int)(end - at)};
    return end;
}

static void pair_brackets(sw_token *first)
{
    sw_token *open = NULL;
    for (sw_token *token = first; token->kind != SW_TOKEN_END; token++) {
        if (open && sw_token_is(token, ") ] }")) {
            token->partner = open;
            open->partner = token;
            open = open->parent ? first + (open->parent - first) : NULL;
        }
        token->parent = open;
        if (sw_token_is(token, "( [ {"))
            open = token;
    }
}

/* Skips white space, and the preprocessor's lines such as `# 12 "file"`, and follows them in `place`. */
static const char *skip_space(const char *at, sw_token *place)
{
    for (; *at && strchr(" \t\n#", *at); at++) {
        place->line += *at == '\n';
        if (*at != '#')
            continue;
        char *quote = NULL;
        place->line = (int)strtol(at + 1, &quote, 10) - 1;
        if (quote[0] == ' ' && quote[1] == '"') {
            place->file = quote + 2;
            place->file_length = (int)(quotation_end(quote + 1) - place->file) - 1;
        }
        at += strcspn(at, "\n") - 1;
    }
    return at;
}

/* Only counts them while there is no room. Returns the first. */
static const sw_token *add_text(sw_kernel_tokens *tokens, const char *text, const char *file, int line)
{
    sw_token *first = tokens->all ? tokens->all + tokens->count : NULL;
    sw_token place = {.file = tokens->kernel->file ? file : NULL,
                      .file_length = file ? (int)strlen(file) : 0,
                      .line = line};
    for (const char *at = text;;) {
        const char *start = skip_space(at, &place);
        const bool is_spaced = start > at;
        sw_token token = {.text = ""};
        if (*start)
            at = read_token(start, tokens->kernel->is_cplusplus, &token);
        token.is_spaced = is_spaced;
        token.is_in_body = text == tokens->kernel->body;
        token.file = place.file;
        token.file_length = place.file_length;
        token.line = place.line;
        if (first)
            tokens->all[tokens->count] = token;
        tokens->count++;
        if (token.kind == SW_TOKEN_END)
            break;
    }
    if (first)
        pair_brackets(first);
    return first;
}

/* In the order of their scopes. */
static void add_kernel(sw_kernel_tokens *tokens, const sw_kernel *kernel)
{
    static const char *const indexes[] = {[SW_KERNEL_LOOP_1D] = "i sw_position",
                                          [SW_KERNEL_LOOP_2D] = "i j sw_position",
                                          [SW_KERNEL_LOOP_3D] = "i j k sw_position",
                                          [SW_KERNEL_PREDICATE] = "i",
                                          [SW_KERNEL_SETTER] = "i j"};
    const sw_parameter *list = kernel->parameters;
    tokens->count = 0;
    add_text(tokens, "", NULL, 0);
    for (size_t p = 0; list[p].kind; p++)
        if (!sw_parameter_takes_argument(&list[p]))
            tokens->parameters[p] = add_text(tokens, list[p].text, list[p].file, list[p].line);
    for (size_t p = 0; list[p].kind; p++)
        if (sw_parameter_takes_argument(&list[p]))
            tokens->parameters[p] = add_text(tokens, list[p].text, kernel->file, kernel->line);
    for (size_t p = 0; list[p].kind; p++)
        if (sw_parameter_takes_argument(&list[p]))
            tokens->names[p] = add_text(tokens, list[p].name, NULL, 0);
    tokens->indexes = add_text(tokens, indexes[kernel->kind], NULL, 0);
    tokens->body = add_text(tokens, kernel->body, kernel->file, kernel->line);
}

bool sw_tokenize(const sw_kernel *kernel, sw_kernel_tokens *tokens)
{
    *tokens = (sw_kernel_tokens){.kernel = kernel};
    add_kernel(tokens, kernel);
    tokens->all = calloc(tokens->count, sizeof *tokens->all);
    if (tokens->all)
        add_kernel(tokens, kernel);
    return tokens->all != NULL;
}
