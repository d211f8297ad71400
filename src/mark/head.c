#include "mark/head.h"

#include <ctype.h>
#include <strings.h>

#include "util/hash.h"

/* Words whose parentheses hold no parameters. */
static const char *const attribute_words[] = {
    "__attribute__", "__attribute", "__declspec", "asm",           "__asm",   "__asm__",
    "_Alignas",      "alignas",     "_Pragma",    "__pragma",      "_Atomic", "_BitInt",
    "typeof",        "__typeof",    "__typeof__", "typeof_unqual", NULL,
};
static const char *const type_words[] = {
    "void",   "char",     "short", "int",  "long",  "float",    "double",
    "signed", "unsigned", "_Bool", "bool", "const", "volatile", NULL,
};
static const char *const tag_keywords[] = {"struct", "union", "enum", NULL};
static const char *const foreign_words[] = {
    "if",     "else", "for",     "while",     "do",        "switch",
    "return", "case", "typedef", "constexpr", "consteval", NULL,
};

static uint64_t bit_of(const struct token *word)
{
    return UINT64_C(1) << (hash_bytes(HASH_START, word->text, word->length) % 61);
}

static bool has_lower_case(const struct token *word)
{
    for (size_t i = 0; i < word->length; i++)
        if (!isupper((unsigned char)word->text[i]) && !isdigit((unsigned char)word->text[i]) &&
            word->text[i] != '_')
            return true;
    return false;
}

/* In any letter case, since projects wrap keywords in macros such as MY_INLINE. */
static bool mentions(const struct token *word, const char *part)
{
    const size_t length = strlen(part);
    for (size_t i = 0; i + length <= word->length; i++)
        if ((i == 0 || word->text[i - 1] == '_') &&
            strncasecmp(word->text + i, part, length) == 0 &&
            (i + length == word->length || word->text[i + length] == '_'))
            return true;
    return false;
}

static void note_attribute(struct head *head, const struct token *word)
{
    if (mentions(word, "naked"))
        head->doubt = DOUBT_NAKED;
    else if (mentions(word, "no_instrument_function"))
        head->doubt = DOUBT_NOT_INSTRUMENTED;
}

/* A word that has turned out not to be the function's name. */
static void note_specifier(struct head *head, const struct token *word)
{
    head->has_type = true;
    if (head->tag_words == 2)
        return;
    head->is_inline |=
        mentions(word, "inline") && !mentions(word, "no_inline") && !mentions(word, "never_inline");
    note_attribute(head, word);
}

static void open_group(struct head *head, const struct token *token)
{
    const struct token *before = &head->previous;
    const bool follows_name = before->kind == TOKEN_WORD && !token_is_one_of(before, type_words);
    head->group = (struct head_group){
        .depth = 1,
        .is_attribute = token->sign == '[' || token_is_one_of(before, attribute_words),
        .is_declarator = !follows_name && before->sign != ')',
        .has_only_names = true,
        .word_before = follows_name ? *before : (struct token){0},
    };
    head->has_type |= before->kind == TOKEN_WORD && (!follows_name || head->group.is_attribute);
}

static void set_name(struct head *head, const struct token *name)
{
    /* Annotations such as __acquires(lock) stand behind the parameters. */
    const bool is_annotation = head->has_prototype && head->ends_in_declarator &&
                               strncmp(name->text, "__", 2) == 0 && !head->group.has_types;
    if (is_annotation)
        return;
    head->name = *name;
    head->has_prototype = head->group.has_types || !head->group.token_count;
}

static void close_group(struct head *head)
{
    const struct head_group *group = &head->group;
    if (group->is_attribute)
        return;
    if (head->tag_words == 2 && group->word_before.length && !group->is_declarator) {
        head->tag_words = 1; /* struct ALIGNED(8) { */
        return;
    }
    head->tag_words = 0;
    /* What looked like old-style parameters was a macro: `DECLARE(x) int f(void) {`. */
    if (group->word_before.length && !group->is_declarator && !head->names_old_parameter)
        head->old_parameters = 0;
    if (head->old_parameters) {
        /* The group belongs to a parameter. */
    } else if (group->is_declarator && group->inner_name.length) {
        head->has_type |= group->word_before.length > 0;
        set_name(head, &group->inner_name);
    } else if (group->word_before.length) {
        set_name(head, &group->word_before);
    } else {
        head->has_prototype |= group->has_types || !group->token_count;
    }
    head->ends_in_declarator = true;
}

static void add_to_group(struct head *head, const struct token *token)
{
    struct head_group *group = &head->group;
    const struct token *before = &head->previous;
    if (token->sign == ')' || token->sign == ']') {
        if (group->is_declarator && !group->inner_name.length && before->kind == TOKEN_WORD)
            group->inner_name = *before;
        if (--group->depth == 0)
            close_group(head);
        return;
    }
    group->is_declarator |= !group->token_count++ && token->sign == '*';
    if (token->sign == '(' || token->sign == '[') {
        group->depth++;
        if (!group->inner_name.length && before->kind == TOKEN_WORD)
            group->inner_name = *before;
    }
    if (token->kind == TOKEN_WORD) {
        group->names |= bit_of(token);
        if (group->is_attribute)
            note_attribute(head, token);
    }
    group->has_types |=
        token_is_one_of(token, type_words) ||
        (before->kind == TOKEN_WORD && (token->kind == TOKEN_WORD || token->sign == '*'));
    group->has_only_names &=
        token->kind == TOKEN_WORD || token->sign == ',' || group->is_declarator;
}

static void add_word(struct head *head, const struct token *word)
{
    const struct head_group *group = &head->group;
    if (token_is_one_of(word, attribute_words))
        return;
    if (head->previous.sign == ')' && !group->is_attribute && group->has_only_names &&
        !group->has_types && !head->old_parameters && head->name.length)
        head->old_parameters = group->names;
    head->is_static |=
        token_is(word, "static") || (!has_lower_case(word) && mentions(word, "static"));
    head->is_foreign |= token_is_one_of(word, foreign_words);
    if (token_is_one_of(word, tag_keywords))
        head->tag_words = 1;
    else if (head->tag_words)
        head->tag_words++;
}

static void add_outside_groups(struct head *head, const struct token *token)
{
    if (token->sign == '(' || token->sign == '[') {
        open_group(head, token);
        return;
    }
    if (head->previous.kind == TOKEN_WORD) {
        note_specifier(head, &head->previous);
        head->ends_in_declarator = false;
    }
    head->is_linkage = token->kind == TOKEN_LITERAL && token_is(&head->previous, "extern");
    if (token->kind == TOKEN_WORD)
        add_word(head, token);
    else if (token->sign == '=')
        head->has_initialiser = true;
    else if (token->sign == '*')
        head->tag_words = 0;
    else if (!head->is_linkage && !(token->sign == ',' && head->old_parameters))
        head->is_foreign = true;
}

static bool is_after_old_parameters(const struct head *head)
{
    return head->previous.sign == ';' && !head->group.depth;
}

void head_add(struct head *head, const struct token *token)
{
    if (token->sign == ';' && !head->group.depth) {
        if (!head->names_old_parameter || head->has_initialiser) {
            *head = (struct head){0};
            return;
        }
        head->names_old_parameter = false;
    } else if (head->group.depth) {
        add_to_group(head, token);
    } else {
        add_outside_groups(head, token);
    }
    /* An old-style declaration names a parameter, but not within a list of parameters. */
    if (token->kind == TOKEN_WORD && (!head->group.depth || head->group.is_declarator))
        head->names_old_parameter |= (head->old_parameters & bit_of(token)) != 0;
    head->previous = *token;
    if (!head->token_count++)
        head->first_line = token->line;
}

static enum mark_doubt doubt_about_body(const struct head *head)
{
    const bool is_old_style = is_after_old_parameters(head);
    const bool ends_well = head->ends_in_declarator && head->previous.kind == TOKEN_SIGN;
    if (head->is_foreign || !head->name.length || !(is_old_style || ends_well))
        return DOUBT_UNKNOWN_BLOCK;
    /* Any two of these signs set a function apart from a macro such as TEST(name). */
    const int signs = head->has_type + head->has_prototype + has_lower_case(&head->name);
    if (signs < 2 && !is_old_style)
        return DOUBT_MACRO;
    if (head->doubt)
        return head->doubt;
    return head->is_inline && !head->is_static ? DOUBT_INLINE : DOUBT_NONE;
}

enum block_kind head_open_block(struct token *name, enum mark_doubt *doubt, struct head *head)
{
    if (head->group.depth || head->has_initialiser ||
        (head->tag_words && !is_after_old_parameters(head))) {
        head->tag_words = 0;
        return BLOCK_DATA;
    }
    const enum block_kind kind = head->is_linkage ? BLOCK_LINKAGE : BLOCK_BODY;
    *name = head->name;
    *doubt = doubt_about_body(head);
    *head = (struct head){0};
    return kind;
}

void head_merge(struct head *head, const struct head *other)
{
    const struct head first = *head;
    struct head second = *other;
    if (second.previous.kind == TOKEN_WORD && !second.group.depth)
        note_specifier(&second, &second.previous);
    if (!first.token_count)
        *head = *other;
    head->doubt = first.doubt ? first.doubt : second.doubt;
    head->is_inline = first.is_inline || second.is_inline;
    head->is_static = first.is_static && second.is_static;
    head->is_foreign |= first.has_initialiser != second.has_initialiser;
}

const char *mark_doubt_explain(enum mark_doubt doubt)
{
    static const char *const phrases[] = {
        [DOUBT_NONE] = "",
        [DOUBT_MACRO] = "a macro opens this block, which may be no function",
        [DOUBT_UNKNOWN_BLOCK] = "what stands before this block is not the head of a C function",
        [DOUBT_INLINE] = "an inline function that is not static may not use static names",
        [DOUBT_NAKED] = "a naked function may hold only assembly",
        [DOUBT_NOT_INSTRUMENTED] = "it is declared no_instrument_function",
        [DOUBT_MUST_COME_FIRST] = "its __label__ or #pragma STDC must come first in the body",
        [DOUBT_TAIL_CALL] = "nothing may run after its musttail call",
        [DOUBT_NEVER_CLOSED] = "it never seems to end, so the rest of the file is left as it is",
        [DOUBT_STRAY_BRACE] = "this brace closes nothing, so the code before it may be misread",
        [DOUBT_NO_PLACE] = "no line before it is safe for the #include; add that yourself",
        [DOUBT_NAME_TAKEN] = "the file has a meaning of its own for PROFILE",
    };
    return phrases[doubt];
}
