#include "mark/scan.h"

#include <stdlib.h>

#include "util/names.h"

/* All that a branch of an #if can change. */
struct state {
    struct head head;
    size_t depth; /* of braces, apart from those of extern "C" */
    size_t linkage_depth;
    size_t block_line, block_level; /* of the outermost open brace */
    size_t site;                    /* the body's, if that brace opens one */
    bool is_in_body;
    bool is_body_empty;
    bool is_statement_start;
    bool is_depth_unsure; /* branches have disagreed about it */
};

struct conditional {
    struct state start, end;
    bool has_end;
    bool is_settled; /* an earlier branch or this one is always taken */
    bool is_dead;    /* this branch never is */
};

/*
 * Where the include would go: the first line between declarations that follows the file's own
 * includes and feature-test macros. It serves until its branch ends.
 */
struct place {
    enum { PLACE_NONE, PLACE_MOVABLE, PLACE_CHOSEN, PLACE_TAKEN } status;
    const char *at; /* NULL where the file has the include itself */
    size_t level;
};

struct scanner {
    struct lexer lexer;
    struct mark_sites *sites;
    struct state state;
    struct place place;
    struct conditional *conditionals;
    size_t level, conditional_capacity;
    struct names brace_macros; /* those whose braces do not balance */
    ptrdiff_t *brace_surpluses;
    size_t surplus_capacity;
    struct buffer word;
    bool includes_header;
    bool is_name_taken;
};

static bool is_dead(const struct scanner *scanner, size_t level)
{
    return level && scanner->conditionals[level - 1].is_dead;
}

static bool is_between_declarations(const struct state *state)
{
    return !state->depth && !state->head.token_count;
}

static struct mark_site *add_site(struct scanner *scanner, size_t line, enum mark_doubt doubt)
{
    struct mark_sites *sites = scanner->sites;
    struct mark_site *site = ARRAY_PUSH(sites->items, sites->count, sites->capacity);
    site->line = line;
    site->doubt = doubt;
    return site;
}

/* Tells each opening of the current body, of which branches may have made several. */
static void note_in_body(struct scanner *scanner, enum mark_doubt doubt)
{
    for (size_t i = scanner->sites->count; i-- > scanner->state.site;) {
        struct mark_site *site = &scanner->sites->items[i];
        if (doubt ? site->doubt != DOUBT_NONE : site->has_mark)
            break;
        if (doubt)
            site->doubt = doubt;
        else
            site->has_mark = true;
    }
}

/* An empty line is worth waiting for, because filling it keeps the numbers of all lines. */
static void offer_line(struct scanner *scanner)
{
    struct place *place = &scanner->place;
    const char *at = scanner->lexer.at;
    if (is_dead(scanner, scanner->level) || !is_between_declarations(&scanner->state))
        return;
    const bool is_empty = lexer_newline_length(&scanner->lexer, at) > 0;
    if (place->status == PLACE_NONE ||
        (place->status == PLACE_MOVABLE && is_empty && place->level == scanner->level))
        *place = (struct place){is_empty ? PLACE_CHOSEN : PLACE_MOVABLE, at, scanner->level};
}

static void give_up_place(struct scanner *scanner)
{
    if (scanner->place.status != PLACE_TAKEN)
        scanner->place.status = PLACE_NONE;
}

static void open_block(struct scanner *scanner, const struct token *brace)
{
    struct state *state = &scanner->state;
    struct token name;
    enum mark_doubt doubt;
    const enum block_kind kind = head_open_block(&name, &doubt, &state->head);
    if (kind == BLOCK_LINKAGE) {
        state->linkage_depth++;
        return;
    }
    state->depth = 1;
    state->block_line = brace->line;
    state->block_level = scanner->level;
    state->is_in_body = state->is_body_empty = kind == BLOCK_BODY;
    if (kind != BLOCK_BODY)
        return;
    if (brace->kind == TOKEN_WORD)
        doubt = DOUBT_MACRO;
    if (!doubt && scanner->place.status == PLACE_NONE)
        doubt = DOUBT_NO_PLACE;
    state->site = scanner->sites->count;
    struct mark_site *site = add_site(scanner, name.length ? name.line : brace->line, doubt);
    site->name = name;
    site->body = brace->text + brace->length;
    if (!doubt) {
        site->include_at = scanner->place.at;
        scanner->place.status = PLACE_TAKEN;
    }
}

static void open_brace(struct scanner *scanner, const struct token *brace)
{
    if (scanner->state.depth)
        scanner->state.depth++;
    else
        open_block(scanner, brace);
}

static void close_brace(struct scanner *scanner, const struct token *brace)
{
    struct state *state = &scanner->state;
    if (state->depth) {
        /* Where counting has failed, the layout decides: a brace in the margin ends the block. */
        const bool ends_block = state->is_depth_unsure && brace->text[-1] == '\n' &&
                                scanner->level <= state->block_level;
        state->depth = ends_block ? 0 : state->depth - 1;
        state->is_in_body &= state->depth > 0;
        state->is_depth_unsure &= state->depth > 0;
        return;
    }
    state->head = (struct head){0};
    if (state->linkage_depth) {
        state->linkage_depth--;
        return;
    }
    add_site(scanner, brace->line, DOUBT_STRAY_BRACE);
    give_up_place(scanner);
}

static const char *text_of(struct scanner *scanner, const struct token *word)
{
    buffer_resize(&scanner->word, 0);
    buffer_add(&scanner->word, word->text, word->length);
    return buffer_text(&scanner->word);
}

/* How many more braces a word opens than it closes. */
static ptrdiff_t surplus_of(struct scanner *scanner, const struct token *token)
{
    size_t number;
    if (token->kind != TOKEN_WORD || !scanner->brace_macros.list.count ||
        !names_find(&number, &scanner->brace_macros, text_of(scanner, token)))
        return 0;
    return scanner->brace_surpluses[number];
}

static void read_brace_macro(struct scanner *scanner, const struct token *word, ptrdiff_t surplus)
{
    struct state *state = &scanner->state;
    if (surplus > 0) {
        open_brace(scanner, word);
        state->depth += (size_t)surplus - 1;
    } else {
        const size_t others = (size_t)-surplus - 1;
        state->depth -= others < state->depth ? others : 0;
        close_brace(scanner, word);
    }
}

static void read_code(struct scanner *scanner, const struct token *token)
{
    static const char *const tail_calls[] = {"musttail", "__musttail__", "MUSTTAIL", NULL};
    struct state *state = &scanner->state;
    if (token_is(token, MARK_MACRO)) {
        if (state->is_in_body && state->is_statement_start)
            note_in_body(scanner, DOUBT_NONE);
        else
            scanner->is_name_taken = true;
    } else if (state->is_body_empty && token_is(token, "__label__")) {
        note_in_body(scanner, DOUBT_MUST_COME_FIRST);
    } else if (state->is_in_body && token_is_one_of(token, tail_calls)) {
        note_in_body(scanner, DOUBT_TAIL_CALL);
    }
    state->is_body_empty = false;
    state->is_statement_start = token->sign == '{' || token->sign == '}' || token->sign == ';';
    const ptrdiff_t surplus = surplus_of(scanner, token);
    if (surplus)
        read_brace_macro(scanner, token, surplus);
    else if (token->sign == '{')
        open_brace(scanner, token);
    else if (token->sign == '}')
        close_brace(scanner, token);
    else if (!state->depth)
        head_add(&state->head, token);
}

/* What matters of one line of the preprocessor. */
struct directive {
    struct token name, first;
    size_t argument_count;
    ptrdiff_t brace_surplus;
    bool names_macro, names_header;
};

static struct directive read_directive(struct lexer *lexer)
{
    struct directive directive = {.name = lexer_next(lexer)};
    struct token token = directive.name;
    while (!token_ends_line(&token)) {
        token = lexer_next(lexer);
        if (!token_ends_line(&token) && !directive.argument_count++)
            directive.first = token;
        directive.brace_surplus += (token.sign == '{') - (token.sign == '}');
        directive.names_macro |= token_is(&token, MARK_MACRO);
    }
    const char *start = directive.first.text;
    const char *header =
        start ? memmem(start, (size_t)(token.text - start), MARK_HEADER, strlen(MARK_HEADER))
              : NULL;
    directive.names_header = header && strchr("<\"/", header[-1]);
    return directive;
}

static void merge_branch(struct conditional *conditional, const struct state *branch)
{
    struct state *end = &conditional->end;
    if (!conditional->has_end) {
        *end = *branch;
    } else if (end->depth == branch->depth) {
        head_merge(&end->head, &branch->head);
        end->is_depth_unsure |= branch->is_depth_unsure;
    } else {
        /* A brace that one branch opens is most often closed under the same condition. */
        if (end->depth == conditional->start.depth)
            *end = *branch;
        end->is_depth_unsure = end->depth > 0;
    }
    conditional->has_end = true;
}

static void end_branch(struct scanner *scanner)
{
    struct conditional *conditional = &scanner->conditionals[scanner->level - 1];
    if (!conditional->is_dead)
        merge_branch(conditional, &scanner->state);
    scanner->state = conditional->start;
    if (scanner->place.level >= scanner->level)
        scanner->place.status = PLACE_NONE;
}

static void start_branch(struct scanner *scanner, const struct directive *directive)
{
    struct conditional *conditional = &scanner->conditionals[scanner->level - 1];
    const bool is_bare = directive->argument_count == 1;
    conditional->is_dead = conditional->is_settled || is_dead(scanner, scanner->level - 1) ||
                           (is_bare && token_is(&directive->first, "0"));
    conditional->is_settled |=
        token_is(&directive->name, "else") || (is_bare && token_is(&directive->first, "1"));
}

static bool follow_conditional(struct scanner *scanner, const struct directive *directive)
{
    static const char *const openers[] = {"if", "ifdef", "ifndef", NULL};
    static const char *const others[] = {"else", "elif", "elifdef", "elifndef", NULL};
    if (token_is_one_of(&directive->name, openers)) {
        ARRAY_PUSH(scanner->conditionals, scanner->level, scanner->conditional_capacity)->start =
            scanner->state;
        start_branch(scanner, directive);
    } else if (scanner->level && token_is_one_of(&directive->name, others)) {
        end_branch(scanner);
        start_branch(scanner, directive);
    } else if (scanner->level && token_is(&directive->name, "endif")) {
        end_branch(scanner);
        struct conditional *conditional = &scanner->conditionals[--scanner->level];
        if (!conditional->is_settled || !conditional->has_end)
            merge_branch(conditional, &conditional->start);
        scanner->state = conditional->end;
    } else {
        return false;
    }
    return true;
}

static void define_macro(struct scanner *scanner, const struct directive *directive)
{
    if (directive->first.kind != TOKEN_WORD ||
        (!directive->brace_surplus && !surplus_of(scanner, &directive->first)))
        return;
    const size_t number = names_intern(&scanner->brace_macros, text_of(scanner, &directive->first));
    scanner->brace_surpluses = array_reserve(scanner->brace_surpluses, &scanner->surplus_capacity,
                                             number + 1, sizeof(*scanner->brace_surpluses));
    scanner->brace_surpluses[number] = directive->brace_surplus;
}

static void follow_directive(struct scanner *scanner)
{
    const struct directive directive = read_directive(&scanner->lexer);
    const bool is_conditional = follow_conditional(scanner, &directive);
    if (is_dead(scanner, scanner->level))
        return;
    const bool is_include = token_is(&directive.name, "include");
    const bool is_define = token_is(&directive.name, "define");
    const bool is_about_macro = is_define || token_is(&directive.name, "undef");
    if (is_about_macro ? token_is(&directive.first, MARK_MACRO)
                       : is_conditional && directive.names_macro)
        scanner->is_name_taken = true;
    if (is_define)
        define_macro(scanner, &directive);
    /* Feature-test macros all have reserved names. */
    const bool sets_up = is_include || (is_about_macro && directive.first.kind == TOKEN_WORD &&
                                        *directive.first.text == '_');
    if (sets_up && is_between_declarations(&scanner->state))
        give_up_place(scanner);
    if (is_include && directive.names_header) {
        scanner->includes_header = true;
        if (scanner->place.status != PLACE_TAKEN)
            scanner->place = (struct place){PLACE_TAKEN, NULL, scanner->level};
    }
    if (!token_is(&directive.name, "pragma"))
        return;
    /* It may belong to the declaration that follows. */
    if (scanner->place.status == PLACE_MOVABLE)
        scanner->place.status = PLACE_CHOSEN;
    if (scanner->state.is_body_empty && token_is(&directive.first, "STDC"))
        note_in_body(scanner, DOUBT_MUST_COME_FIRST);
}

static void finish(struct scanner *scanner)
{
    const struct state *state = &scanner->state;
    struct mark_sites *sites = scanner->sites;
    if (state->is_in_body) {
        note_in_body(scanner, DOUBT_NEVER_CLOSED);
        sites->items[state->site].doubt = DOUBT_NEVER_CLOSED;
    } else if (state->depth) {
        add_site(scanner, state->block_line, DOUBT_NEVER_CLOSED);
    } else if (state->head.group.depth || state->head.has_initialiser) {
        add_site(scanner, state->head.first_line, DOUBT_NEVER_CLOSED);
    }
    for (size_t i = 0; i < sites->count; i++) {
        struct mark_site *site = &sites->items[i];
        if (scanner->is_name_taken && !scanner->includes_header && site->body) {
            site->doubt = DOUBT_NAME_TAKEN;
            site->has_mark = false;
        } else if (site->has_mark && site->body && site->doubt != DOUBT_NEVER_CLOSED) {
            site->doubt = DOUBT_NONE;
        }
    }
}

void mark_scan(struct mark_sites *out, const struct buffer *source)
{
    *out = (struct mark_sites){0};
    struct scanner scanner = {.lexer = lexer_start(source), .sites = out};
    for (;;) {
        if (scanner.lexer.is_line_start)
            offer_line(&scanner);
        const struct token token = lexer_next(&scanner.lexer);
        if (token.kind == TOKEN_END)
            break;
        if (token.kind == TOKEN_DIRECTIVE)
            follow_directive(&scanner);
        else if (token.kind != TOKEN_NEWLINE && !is_dead(&scanner, scanner.level))
            read_code(&scanner, &token);
    }
    finish(&scanner);
    buffer_free(&scanner.word);
    names_free(&scanner.brace_macros);
    free(scanner.brace_surpluses);
    free(scanner.conditionals);
}

void mark_sites_free(struct mark_sites *sites)
{
    free(sites->items);
    *sites = (struct mark_sites){0};
}
