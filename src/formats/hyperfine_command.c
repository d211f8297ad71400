#include "formats/hyperfine_command.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/buffer.h"
#include "util/hash.h"
#include "util/number.h"

/* Every subset of the places is tried. */
enum { PLACES_MAX = 6 };

/* Where the value occurs in a command, from left to right. */
struct places {
    size_t offsets[PLACES_MAX];
    size_t count;
    unsigned words; /* a bit for each place where the value is a word of its own */
};

/* 2 if the value is a whole word there, 1 if it is a whole number, and otherwise 0. */
static int likelihood(const struct filled_command *command, const char *at)
{
    const unsigned char before = at > command->text ? (unsigned char)at[-1] : ' ';
    const unsigned char after = (unsigned char)at[strlen(command->value)];
    return (!isalnum(before) && !isalnum(after)) + (!isdigit(before) && !isdigit(after));
}

/* Where there are too many, it keeps the likeliest. */
static struct places find_places(const struct filled_command *command)
{
    struct places places = {0};
    for (int least = 0; least <= 2; least++) {
        places = (struct places){0};
        const char *at = command->text;
        for (; (at = strstr(at, command->value)); at++) {
            if (likelihood(command, at) < least)
                continue;
            if (places.count == PLACES_MAX)
                break;
            places.words |= (unsigned)(likelihood(command, at) == 2) << places.count;
            places.offsets[places.count++] = (size_t)(at - command->text);
        }
        if (!at)
            break;
    }
    return places;
}

/* False if the chosen places overlap. */
static bool write_pattern(struct buffer *out, const struct filled_command *command,
                          const struct places *places, unsigned chosen)
{
    size_t copied = 0;
    buffer_free(out);
    for (size_t i = 0; i < places->count; i++) {
        if (!(chosen >> i & 1))
            continue;
        if (places->offsets[i] < copied)
            return false;
        buffer_add(out, command->text + copied, places->offsets[i] - copied);
        buffer_printf(out, "{%s}", command->key);
        copied = places->offsets[i] + strlen(command->value);
    }
    buffer_add_text(out, command->text + copied);
    return true;
}

static struct number_text hash_of(const struct buffer *pattern)
{
    struct number_text hash;
    snprintf(hash.text, sizeof(hash.text), "%" PRIx64, hash_text(HASH_START, pattern->data));
    return hash;
}

void command_patterns_note(struct command_patterns *patterns, const struct filled_command *command)
{
    const struct places places = find_places(command);
    struct buffer pattern = {0};
    for (unsigned chosen = 0; chosen < 1U << places.count; chosen++) {
        if (!write_pattern(&pattern, command, &places, chosen))
            continue;
        const size_t number = names_intern(&patterns->hashes, hash_of(&pattern).text);
        if (number == patterns->count)
            (void)ARRAY_PUSH(patterns->votes, patterns->count, patterns->capacity);
        patterns->votes[number]++;
    }
    buffer_free(&pattern);
}

char *command_patterns_best(const struct command_patterns *patterns,
                            const struct filled_command *command)
{
    const struct places places = find_places(command);
    const unsigned subsets = 1U << places.count;
    const unsigned likeliest = places.words ? places.words : subsets - 1;
    struct buffer pattern = {0};
    unsigned best = 0;
    size_t most = 0;
    for (unsigned i = 0; i < subsets; i++) {
        const unsigned chosen = i ^ likeliest; /* which comes first, and so wins a tie */
        size_t number = 0;
        if (write_pattern(&pattern, command, &places, chosen) &&
            names_find(&number, &patterns->hashes, hash_of(&pattern).text) &&
            patterns->votes[number] > most) {
            most = patterns->votes[number];
            best = chosen;
        }
    }
    write_pattern(&pattern, command, &places, best);
    return buffer_detach(&pattern);
}

void command_patterns_free(struct command_patterns *patterns)
{
    names_free(&patterns->hashes);
    free(patterns->votes);
}
