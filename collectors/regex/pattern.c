#include "collectors/regex/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>
#include <stdlib.h>

#include "util/decode.h"
#include "util/error.h"
#include "util/text.h"

static const char *const role_names[ROLES + 1] = {"value", "name", "size", "unit", "metric", NULL};

struct regex_pattern {
    pcre2_code *code;
    pcre2_match_data *found;
    uint32_t group_count;
    enum role *roles; /* by group, from 0 for the whole match; ROLES for none */
};

static int refuse_code(int code)
{
    PCRE2_UCHAR message[200];
    pcre2_get_error_message(code, message, sizeof(message));
    return error_set("%s", (const char *)message);
}

static int assign_role(struct regex_pattern *pattern, uint32_t group, const char *name)
{
    for (enum role role = 0; role < ROLES; role++) {
        if (text_equal(name, role_names[role]))
            pattern->roles[group] = role;
        else if (text_distance(name, role_names[role]) <= 1)
            return error_set("the group '%s' means nothing; did you mean '%s'?", name,
                             role_names[role]);
    }
    return 0;
}

/* Without a group called value, it is the first that has no role; without groups, the match. */
static int find_value(struct regex_pattern *pattern)
{
    for (uint32_t group = 1; group <= pattern->group_count; group++)
        if (pattern->roles[group] == ROLE_VALUE)
            return 0;
    for (uint32_t group = pattern->group_count > 0; group <= pattern->group_count; group++) {
        if (pattern->roles[group] == ROLES) {
            pattern->roles[group] = ROLE_VALUE;
            return 0;
        }
    }
    return error_set("no group holds the number; put (?<value>...) around it");
}

static int assign_roles(struct regex_pattern *pattern)
{
    uint32_t name_count = 0;
    uint32_t entry_size = 0;
    PCRE2_SPTR entry = NULL;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &pattern->group_count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMECOUNT, &name_count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, (void *)&entry);
    pattern->roles = xcalloc(pattern->group_count + 1, sizeof(*pattern->roles));
    for (uint32_t group = 0; group <= pattern->group_count; group++)
        pattern->roles[group] = ROLES;
    /* An entry is the group's number in two bytes, and then its name. */
    for (; name_count--; entry += entry_size)
        if (assign_role(pattern, (uint32_t)(entry[0] << 8 | entry[1]), (const char *)entry + 2) < 0)
            return ERROR_FAILED;
    return find_value(pattern);
}

int regex_pattern_compile(struct regex_pattern **out, const char *source)
{
    const uint32_t flags =
        PCRE2_MULTILINE | PCRE2_UTF | PCRE2_UCP | PCRE2_DUPNAMES | PCRE2_NEVER_BACKSLASH_C;
    struct regex_pattern *pattern = xcalloc(1, sizeof(*pattern));
    int code = 0;
    PCRE2_SIZE offset = 0;
    *out = NULL;
    pattern->code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, flags, &code, &offset, NULL);
    if ((pattern->code ? assign_roles(pattern) : refuse_code(code)) < 0) {
        if (pattern->code)
            error_record_prefix("in '%s'", source);
        else
            error_record_prefix("in '%s', at offset %zu", source, offset);
        regex_pattern_free(pattern);
        return ERROR_FAILED;
    }
    *out = pattern;
    return 0;
}

void regex_pattern_free(struct regex_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->found);
    pcre2_code_free(pattern->code);
    free(pattern->roles);
    free(pattern);
}

/* `at` follows an ESC. These are ECMA-48's control sequences, strings and short escapes. */
static const char *skip_escape(const char *at)
{
    if (*at == ']') {
        at += strcspn(at, "\a\033\n");
        return at + (*at == '\a');
    }
    const bool is_control = *at == '[';
    for (at += is_control; *at >= ' ' && *at < (is_control ? '@' : '0'); at++)
        continue;
    return at + (*at >= '0' && *at <= '~');
}

int regex_pattern_prepare_text(struct buffer *out, const struct buffer *output)
{
    struct buffer plain = {0};
    const char *at = buffer_text(output);
    const char *end = at + output->length;
    if (text_after(at, UTF8_BYTE_ORDER_MARK))
        at += strlen(UTF8_BYTE_ORDER_MARK);
    while (at < end) {
        const size_t length = strcspn(at, "\033\r");
        buffer_add(&plain, at, length);
        at += length;
        if (at == end)
            break;
        const char special = *at++;
        if (special == '\033')
            at = skip_escape(at);
        else if (!special || (*at != '\n' && *at != '\r'))
            buffer_add_char(&plain, '\n');
    }
    const int result = decode_text(out, &plain, ENCODING_8_BIT, true);
    buffer_free(&plain);
    return result;
}

static void clear_groups(struct match *match)
{
    for (enum role role = 0; role < ROLES; role++)
        replace_string(&match->groups[role], NULL);
}

/* A group such as (\S+) takes in the comma or full stop after a number or unit. */
static bool is_trimmed_off(char character, enum role role)
{
    return isspace((unsigned char)character) || (role != ROLE_NAME && strchr(".,;:", character));
}

static void take_groups(struct match *match, const struct regex_pattern *pattern, const char *text)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(pattern->found);
    match->start = ends[0];
    match->end = ends[1];
    for (size_t group = 0; group <= pattern->group_count; group++) {
        const enum role role = pattern->roles[group];
        size_t start = ends[2 * group];
        size_t end = ends[2 * group + 1];
        while (start < end && isspace((unsigned char)text[start]))
            start++;
        while (start < end && is_trimmed_off(text[end - 1], role))
            end--;
        if (role == ROLES || start >= end || match->groups[role])
            continue;
        match->groups[role] = xstrndup(text + start, end - start);
        if (role == ROLE_VALUE) {
            match->value_start = start;
            match->value_end = end;
        }
    }
}

int regex_pattern_next(struct match *match, struct regex_pattern *pattern,
                       const struct buffer *text)
{
    /* Checking the encoding at each match would take quadratic time. */
    const uint32_t flags = PCRE2_NOTEMPTY_ATSTART | PCRE2_NO_UTF_CHECK;
    PCRE2_SPTR subject = (PCRE2_SPTR)buffer_text(text);
    clear_groups(match);
    if (!pattern->found) {
        pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE); /* without, it is only slower */
        pattern->found = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    }
    int code =
        pcre2_match(pattern->code, subject, text->length, match->end, flags, pattern->found, NULL);
    if (code == PCRE2_ERROR_JIT_STACKLIMIT)
        code = pcre2_match(pattern->code, subject, text->length, match->end, flags | PCRE2_NO_JIT,
                           pattern->found, NULL);
    if (code < 0)
        return code == PCRE2_ERROR_NOMATCH ? 0 : refuse_code(code);
    take_groups(match, pattern, buffer_text(text));
    return 1;
}

void match_free(struct match *match)
{
    clear_groups(match);
    *match = (struct match){0};
}
