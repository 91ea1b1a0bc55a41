/* A kernel's text as tokens. The host's compiler has expanded its macros and accepted it. */
#ifndef SW_JIT_TOKENS_H
#define SW_JIT_TOKENS_H

#include <starweave/kernel.h>

typedef enum sw_token_kind {
    SW_TOKEN_END,     /* stands before and after each piece of text */
    SW_TOKEN_KEYWORD, /* of C, or a name that C reserves, such as `__builtin_inf` */
    SW_TOKEN_NAME,
    SW_TOKEN_NUMBER,
    SW_TOKEN_CHARACTER,
    SW_TOKEN_STRING,
    SW_TOKEN_PUNCTUATOR
} sw_token_kind;

typedef struct sw_token {
    sw_token_kind kind;
    bool is_spaced; /* white space comes before it */
    bool is_in_body;
    int length;
    const char *text;
    const struct sw_token *partner;           /* of a bracket: the other one */
    const struct sw_token *parent;            /* the opening bracket that encloses it, or NULL */
    const struct sw_declaration *declaration; /* see declarations.h */
    /* Where the user wrote it; in a macro's argument, where that macro is. A kernel from text has no file. */
    const char *file;
    int file_length;
    int line;
} sw_token;

typedef struct sw_kernel_tokens {
    const sw_kernel *kernel;
    sw_token *all;
    size_t count;
    const sw_token *parameters[SW_MAX_PARAMETERS]; /* the first of each one's type or preamble */
    const sw_token *names[SW_MAX_PARAMETERS];      /* of those that take arguments */
    const sw_token *indexes;                       /* their names; a loop's last is SW_POSITION */
    const sw_token *body;
    struct sw_declaration *declarations;
    size_t declared;
} sw_kernel_tokens;

/* Returns false without memory. Otherwise free `tokens->all`. */
bool sw_tokenize(const sw_kernel *kernel, sw_kernel_tokens *tokens);

/* Whether it is one of these spellings, which spaces separate. It may be NULL. */
bool sw_token_is(const sw_token *token, const char *spellings);

bool sw_is_among(const char *text, size_t length, const char *spellings);

static inline bool sw_token_is_word(const sw_token *token)
{
    return token->kind == SW_TOKEN_NAME || token->kind == SW_TOKEN_KEYWORD;
}

bool sw_token_starts_with(const sw_token *token, const char *prefix);

bool sw_tokens_match(const sw_token *a, const sw_token *b);

static inline bool sw_token_opens(const sw_token *token)
{
    return token->partner && token->partner > token;
}

/* Whether it is a closing bracket, or the end of the text. */
static inline bool sw_token_closes(const sw_token *token)
{
    return token->kind == SW_TOKEN_END || (token->partner && token->partner < token);
}

/* The next token at the same depth. */
static inline const sw_token *sw_token_after(const sw_token *token)
{
    return (sw_token_opens(token) ? token->partner : token) + 1;
}

/* The first token from `from` on, at its depth, that is one of these or that closes. */
const sw_token *sw_token_find(const sw_token *from, const char *spellings);

#endif
