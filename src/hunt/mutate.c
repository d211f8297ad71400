#include "hunt/mutate.h"

#include <ctype.h>

enum {
    BORDERS_MAX = 6,
    REPEATED_MAX = 160, /* symbols in all repeated parts */
    CONTEXT_MAX = 1024, /* symbols of a sample on each side of the repeated part */
    SYMBOLS_MAX = 3 * CONTEXT_MAX,
    PIECE_MAX = 120,
};

/* From `start` up to, but without, `end`. */
struct range {
    size_t start, end;
};

static size_t below(struct mutator *mutator, size_t limit)
{
    return random_below(&mutator->random, limit);
}

/* Small numbers are the likeliest. */
static size_t few(struct mutator *mutator, size_t limit)
{
    return below(mutator, 1 + below(mutator, limit));
}

static bool is_wordy(const struct pattern *pattern, size_t at)
{
    const uint16_t symbol = at < pattern->length ? pattern->symbols[at] : ' ';
    return symbol > PATTERN_BORDER ||
           (symbol < PATTERN_BORDER && (isalnum(symbol) || symbol == '_'));
}

static size_t word_end(const struct pattern *pattern, size_t at)
{
    while (at && is_wordy(pattern, at - 1) && is_wordy(pattern, at))
        at++;
    return at;
}

static size_t find(const struct pattern *pattern, struct range within, uint16_t symbol)
{
    while (within.start < within.end && pattern->symbols[within.start] != symbol)
        within.start++;
    return within.start;
}

/* A repeated part is twice as likely as another. */
static struct range pick_part(const struct pattern *pattern, struct mutator *mutator)
{
    struct range chosen = {0}, part = {0};
    for (size_t total = 0, weight = 1; part.start <= pattern->length;
         part.start = part.end + 1, weight = 3 - weight) {
        part.end = pattern_part_end(pattern, part.start);
        if (below(mutator, total += weight) < weight)
            chosen = part;
    }
    return chosen;
}

static size_t pick_place(const struct pattern *pattern, struct range part, struct mutator *mutator)
{
    const size_t length = part.end - part.start;
    switch (below(mutator, 5)) {
    case 0:
        return part.start;
    case 1:
        return part.end;
    case 2:
        return part.start + below(mutator, length + 1);
    default:
        return word_end(pattern, part.start + below(mutator, length + 1));
    }
}

/* A few words and signs, some lines, or all from one sign to the next of its kind, as in a list. */
static struct range pick_piece(const struct pattern *pattern, struct range part,
                               struct mutator *mutator)
{
    const size_t way = below(mutator, 3);
    struct range piece = {word_end(pattern, part.start + below(mutator, part.end - part.start))};
    while (way == 0 && piece.start > part.start && pattern->symbols[piece.start - 1] != '\n')
        piece.start--;
    piece.end = piece.start;
    for (size_t left = 1 + few(mutator, way == 2 ? 8 : 4); left-- && piece.end < part.end;) {
        const struct range rest = {piece.end + (way == 1), part.end};
        piece.end = way == 0   ? find(pattern, rest, '\n') + 1
                    : way == 1 ? find(pattern, rest, pattern->symbols[piece.start])
                               : word_end(pattern, piece.end + 1);
    }
    piece.end = piece.end < part.end ? piece.end : part.end;
    piece.end =
        piece.end - piece.start < PIECE_MAX ? piece.end : piece.start + 1 + few(mutator, 16);
    return piece;
}

static void insert(struct pattern *pattern, size_t at, uint16_t symbol)
{
    pattern_splice(pattern, at, 0, &symbol, 1);
}

static void add_range(struct pattern *out, const struct pattern *from, struct range range)
{
    if (range.end > range.start)
        pattern_splice(out, out->length, 0, from->symbols + range.start, range.end - range.start);
}

static void add_piece(struct pattern *out, const struct pattern *from, struct range part,
                      struct mutator *mutator)
{
    add_range(out, from, pick_piece(from, part, mutator));
}

static void add_material(struct pattern *out, const struct pattern *own, struct mutator *mutator)
{
    const size_t way = below(mutator, 12);
    const struct word *word =
        dictionary_pick(mutator->dictionary, &mutator->random, way % 2 ? mutator->near : NULL);
    const struct pattern *sample =
        mutator->sample_count ? &mutator->samples[below(mutator, mutator->sample_count)] : own;
    if (way < 4)
        pattern_add_bytes(out, word->bytes, word->length);
    else if (way < 6)
        pattern_add_bytes(out, word->bytes + below(mutator, word->length), 1);
    else if (way == 6)
        pattern_add(out,
                    (uint16_t)(below(mutator, 4) ? ' ' + below(mutator, 95) : below(mutator, 256)));
    else if (way == 7)
        pattern_add(out, (uint16_t) "\n a1"[below(mutator, 4)]);
    else if (way == 8)
        add_piece(out, sample, pick_part(sample, mutator), mutator);
    else if (way == 9)
        add_piece(out, own, pick_part(own, mutator), mutator);
    else if (way == 10)
        add_piece(out, mutator->other, pick_part(mutator->other, mutator), mutator);
    else
        add_range(out, mutator->other, pick_part(mutator->other, mutator));
}

/* Within a repeated part, two borders would split it, so the old ones go first. */
static void drop_borders(struct pattern *pattern)
{
    for (size_t at = 0; (at = pattern_part_end(pattern, at)) < pattern->length;)
        pattern_splice(pattern, at, 1, NULL, 0);
}

static void repeat(struct pattern *pattern, struct range range)
{
    insert(pattern, range.end, PATTERN_BORDER);
    insert(pattern, range.start, PATTERN_BORDER);
}

/* Opens a bracket n times, and closes it n times, with all that lies between it and a piece. */
static void nest(struct pattern *pattern, struct range within, struct mutator *mutator)
{
    static const char brackets[] = "()[]{}<>";
    const char *pair = brackets + 2 * below(mutator, strlen(brackets) / 2);
    within.start += below(mutator, 2) * below(mutator, within.end - within.start);
    const size_t open = find(pattern, within, (uint16_t)pair[0]);
    size_t close = open;
    for (size_t depth = 0; close < pattern->length; close++)
        if (!(depth +=
              (size_t)(pattern->symbols[close] == pair[0]) - (pattern->symbols[close] == pair[1])))
            break;
    if (open == within.end || close == pattern->length) {
        const struct range piece = pick_piece(pattern, within, mutator);
        pattern_splice(pattern, piece.end, 0,
                       (const uint16_t[]){PATTERN_BORDER, (uint16_t)pair[1], PATTERN_BORDER}, 3);
        pattern_splice(pattern, piece.start, 0,
                       (const uint16_t[]){PATTERN_BORDER, (uint16_t)pair[0], PATTERN_BORDER}, 3);
        return;
    }
    struct range inner = {open + 1, close};
    size_t start = open;
    if (below(mutator, 2))
        inner = pick_piece(pattern, inner, mutator);
    while (below(mutator, 2) && start && is_wordy(pattern, start - 1))
        while (start && is_wordy(pattern, start - 1))
            start--;
    repeat(pattern, (struct range){inner.end, close + 1});
    repeat(pattern, (struct range){start, inner.start});
}

static void repeat_pieces(struct pattern *pattern, struct range within, struct mutator *mutator)
{
    const size_t way = below(mutator, 5);
    if (way == 0) {
        nest(pattern, within, mutator);
        return;
    }
    const struct range first = pick_piece(pattern, within, mutator);
    if (way == 1)
        repeat(pattern, pick_piece(pattern, (struct range){first.end, within.end}, mutator));
    repeat(pattern, first);
}

/* At the end of one word, or of all, so that keys differ from one repeat to the next. */
static void add_counters(struct pattern *pattern, struct range part, struct mutator *mutator)
{
    const bool takes_all = below(mutator, 4) == 0;
    size_t ends = 0, chosen = pick_place(pattern, part, mutator);
    for (size_t at = part.end; at > part.start; at--) {
        if (!is_wordy(pattern, at - 1) || is_wordy(pattern, at))
            continue;
        if (takes_all)
            insert(pattern, at, PATTERN_COUNTER);
        else if (below(mutator, ++ends) == 0)
            chosen = at;
    }
    if (!takes_all)
        insert(pattern, chosen, PATTERN_COUNTER);
}

/* Many formats begin with the number of their items. */
static void announce_size(struct pattern *pattern)
{
    const size_t end = pattern_part_end(pattern, 0);
    size_t at = 0;
    while (at < end && pattern->symbols[at] != PATTERN_SIZE &&
           !(pattern->symbols[at] < PATTERN_BORDER && isdigit(pattern->symbols[at])))
        at++;
    if (at < end)
        pattern_splice(pattern, at, word_end(pattern, at + 1) - at,
                       (const uint16_t[]){PATTERN_SIZE}, 1);
}

static void move_border(struct pattern *pattern, struct range part, struct mutator *mutator)
{
    const size_t at = pick_place(pattern, part, mutator);
    const bool is_left = part.start && (part.end == pattern->length || below(mutator, 2));
    if (!is_left && part.end == pattern->length)
        return;
    insert(pattern, at, PATTERN_BORDER);
    pattern_splice(pattern, is_left ? part.start - 1 : part.end + 1, 1, NULL, 0);
}

/* A keyword leads nowhere unless it stands whole, and just where another one stood. */
static void swap_word(struct pattern *pattern, struct range part, struct mutator *mutator)
{
    enum { TRIES = 8 };
    const struct word *word = NULL;
    for (size_t i = 0; i < TRIES && (!word || word->length < 2); i++)
        word = dictionary_pick(mutator->dictionary, &mutator->random,
                               below(mutator, 2) ? mutator->near : NULL);
    struct range old = {part.start, part.start};
    for (size_t at = part.start, count = 0; at < part.end; at = word_end(pattern, at + 1))
        if (is_wordy(pattern, at) && below(mutator, ++count) == 0)
            old = (struct range){at, word_end(pattern, at + 1)};
    pattern_splice(pattern, old.start, old.end - old.start, NULL, 0);
    for (size_t i = word->length; i--;)
        insert(pattern, old.start, (unsigned char)word->bytes[i]);
}

enum mutation {
    INSERT,
    SWAP_WORD,
    REPLACE,
    DELETE,
    NEW_REPEAT,
    COUNT,
    REPEAT_ANEW,
    REPEAT_MORE,
    MOVE,
    JOIN,
    ANNOUNCE
};

static void mutate_once(struct pattern *pattern, struct mutator *mutator)
{
    static const enum mutation odds[] = {
        INSERT,     INSERT,     INSERT,  INSERT,   INSERT,      INSERT,      INSERT,
        REPLACE,    REPLACE,    REPLACE, DELETE,   DELETE,      DELETE,      DELETE,
        NEW_REPEAT, NEW_REPEAT, COUNT,   COUNT,    REPEAT_ANEW, REPEAT_ANEW, REPEAT_MORE,
        MOVE,       MOVE,       JOIN,    ANNOUNCE, SWAP_WORD,   SWAP_WORD,   SWAP_WORD};
    const enum mutation mutation = odds[below(mutator, COUNT_OF(odds))];
    const struct range part = pick_part(pattern, mutator);
    const size_t at = pick_place(pattern, part, mutator);
    const size_t way = below(mutator, 6);
    const struct range gone = way < 3    ? pick_piece(pattern, part, mutator)
                              : way == 3 ? (struct range){at, at + (at < part.end)}
                              : way == 4 ? (struct range){at, part.end}
                                         : (struct range){part.start, at};
    struct pattern added = {0};
    if (mutation == INSERT || mutation == REPLACE || mutation == NEW_REPEAT)
        add_material(&added, pattern, mutator);
    if (mutation == NEW_REPEAT)
        repeat(&added, (struct range){0, added.length});
    if (mutation == REPEAT_ANEW)
        drop_borders(pattern);
    switch (mutation) {
    case INSERT:
    case NEW_REPEAT:
        pattern_splice(pattern, at, 0, added.symbols, added.length);
        break;
    case REPLACE:
    case DELETE:
        pattern_splice(pattern, gone.start, gone.end - gone.start, added.symbols, added.length);
        break;
    case SWAP_WORD:
        swap_word(pattern, part, mutator);
        break;
    case COUNT:
        add_counters(pattern, part, mutator);
        break;
    case REPEAT_ANEW:
        repeat_pieces(pattern, (struct range){0, pattern->length}, mutator);
        break;
    case REPEAT_MORE:
        repeat(pattern, pick_piece(pattern, part, mutator));
        break;
    case MOVE:
        move_border(pattern, part, mutator);
        break;
    case JOIN:
        pattern_splice(pattern, way % 2 ? pattern->length : 0, 0, mutator->other->symbols,
                       mutator->other->length);
        break;
    case ANNOUNCE:
        announce_size(pattern);
        break;
    }
    pattern_free(&added);
}

/* Gives the pattern its one right form, and says whether it is fit to run. */
static bool tidy(struct pattern *pattern)
{
    size_t kept = 0, borders = 0, repeated = 0;
    for (size_t i = 0; i < pattern->length; i++) {
        const uint16_t symbol = pattern->symbols[i];
        const bool repeats = borders % 2;
        if (symbol == PATTERN_BORDER && repeats && pattern->symbols[kept - 1] == PATTERN_BORDER) {
            kept--, borders--;
            continue;
        }
        borders += symbol == PATTERN_BORDER;
        repeated += repeats && symbol != PATTERN_BORDER;
        /* A number that grows within a repeated part asks for work, which is no fault. */
        const bool is_misplaced = symbol == (repeats ? PATTERN_SIZE : PATTERN_COUNTER);
        pattern->symbols[kept++] = is_misplaced ? '0' : symbol;
    }
    pattern->length = kept;
    if (borders % 2)
        pattern_add(pattern, PATTERN_BORDER);
    return repeated && repeated <= REPEATED_MAX && borders <= BORDERS_MAX && kept <= SYMBOLS_MAX;
}

/* The place near a long sample's end that goes on most like the text at `cut`. */
static size_t find_sequel(const struct pattern *sample, size_t cut)
{
    enum { ALIKE_MAX = 32 };
    size_t best = sample->length, most = 0;
    for (size_t at = sample->length - CONTEXT_MAX; at < sample->length; at++) {
        size_t alike = 0;
        while (alike < ALIKE_MAX && at + alike < sample->length &&
               sample->symbols[at + alike] == sample->symbols[cut + alike])
            alike++;
        if (alike >= most)
            best = at, most = alike;
    }
    return best;
}

/* A long sample loses its middle, since most formats need their header and their closing part. */
static void cut_sample(struct pattern *out, struct mutator *mutator)
{
    const struct pattern *sample = &mutator->samples[below(mutator, mutator->sample_count)];
    if (below(mutator, 3) == 0) {
        add_piece(out, sample, (struct range){0, sample->length}, mutator);
        repeat(out, (struct range){0, out->length});
        return;
    }
    const bool is_cut = sample->length > (size_t)CONTEXT_MAX * (1 + below(mutator, 2));
    const size_t cut = is_cut ? below(mutator, CONTEXT_MAX / 2) : sample->length;
    add_range(out, sample, (struct range){0, cut});
    if (is_cut)
        add_range(out, sample, (struct range){find_sequel(sample, cut), sample->length});
    repeat_pieces(out, (struct range){0, out->length}, mutator);
}

void mutate_anew(struct pattern *out, struct mutator *mutator)
{
    do {
        out->length = 0;
        if (mutator->sample_count && below(mutator, 3)) {
            cut_sample(out, mutator);
        } else {
            for (size_t left = 1 + few(mutator, 4); left--;)
                add_material(out, &(struct pattern){0}, mutator);
            repeat(out, (struct range){0, out->length});
        }
        if (below(mutator, 3) == 0)
            add_counters(out, pick_part(out, mutator), mutator);
    } while (!tidy(out));
}

void mutate(struct pattern *pattern, struct mutator *mutator)
{
    for (size_t left = 1 + few(mutator, 5); left--;)
        mutate_once(pattern, mutator);
    if (!tidy(pattern))
        mutate_anew(pattern, mutator);
}
