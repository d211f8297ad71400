#include "formats/json_file.h"

#include <errno.h>
#include <math.h>
#include <strings.h>

#include "util/text.h"

#define BLANKS " \t\n"

enum { EXCERPT_BYTES = 24 };

enum token_kind { TOKEN_END, TOKEN_OPEN, TOKEN_CLOSE, TOKEN_STRING, TOKEN_CUT_STRING, TOKEN_WORD };

struct token {
    enum token_kind kind;
    const char *start, *end;
};

/* The token at or after `at`. Commas and colons count as blanks, since cJSON checks those. */
static struct token next_token(const char *at)
{
    at += strspn(at, BLANKS ",:");
    if (!*at)
        return (struct token){TOKEN_END, at, at};
    if (*at == '{' || *at == '[')
        return (struct token){TOKEN_OPEN, at, at + 1};
    if (*at == '}' || *at == ']')
        return (struct token){TOKEN_CLOSE, at, at + 1};
    if (*at != '"')
        return (struct token){TOKEN_WORD, at, at + strcspn(at, BLANKS ",:{}[]\"")};
    const char *end = at + 1;
    while (*(end += strcspn(end, "\"\\")) == '\\')
        end += end[1] ? 2 : 1;
    return *end ? (struct token){TOKEN_STRING, at, end + 1}
                : (struct token){TOKEN_CUT_STRING, at, end};
}

/* The first line that opens an object or a list of objects, or NULL. */
static const char *find_document(const char *text)
{
    for (const char *at = text; at; at = strchr(at, '\n')) {
        at += strspn(at, BLANKS);
        const char *assigned = text_after(at, JSON_SCRIPT_VARIABLE);
        at = assigned ? assigned + strspn(assigned, BLANKS "=") : at;
        if (*at == '{' || (*at == '[' && at[1 + strspn(at + 1, BLANKS)] == '{'))
            return at;
    }
    return NULL;
}

bool json_start_opens(const char *start, const char *brackets)
{
    struct token token = {.end = find_document(start)};
    while (token.end && *brackets) {
        token = next_token(token.end);
        if (token.kind != TOKEN_STRING && *token.start != *brackets++)
            return false;
    }
    return token.end != NULL;
}

bool json_start_has_key(const char *start, const char *key, size_t depth)
{
    const char *document = find_document(start);
    const size_t length = strlen(key);
    size_t open = 1;
    if (!document)
        return false;
    for (struct token token = next_token(document + 1); token.kind != TOKEN_END && open;
         token = next_token(token.end)) {
        open += token.kind == TOKEN_OPEN;
        open -= token.kind == TOKEN_CLOSE;
        if (token.kind == TOKEN_STRING && open == depth &&
            (size_t)(token.end - token.start) == length + 2 &&
            strncasecmp(token.start + 1, key, length) == 0 &&
            token.end[strspn(token.end, BLANKS)] == ':')
            return true;
    }
    return false;
}

static size_t line_at(const char *text, const char *place)
{
    size_t line = 1;
    for (const char *at = text; (at = memchr(at, '\n', (size_t)(place - at))); at++)
        line++;
    return line;
}

static bool is_not_finite(struct token token)
{
    static const char *const words[] = {"nan", "inf", "infinity"};
    const char *word = token.start + (*token.start == '-' || *token.start == '+');
    const size_t length = (size_t)(token.end - word);
    for (size_t i = 0; (*word | ' ') >= 'i' && i < COUNT_OF(words); i++)
        if (length == strlen(words[i]) && strncasecmp(word, words[i], length) == 0)
            return true;
    return false;
}

static int check_token(struct token token, size_t depth, size_t values)
{
    if (token.kind == TOKEN_CUT_STRING)
        return error_set("the JSON ends inside a string; the file was cut off, so write it again");
    if (token.kind == TOKEN_END)
        return error_set("the JSON ends before its brackets are closed; the file was cut off, so "
                         "write it again");
    if (depth > JSON_FILE_DEPTH_MAX)
        return error_set(
            "the JSON nests deeper than the limit of %d; leave out the members that nest so deep",
            JSON_FILE_DEPTH_MAX);
    if (values > JSON_FILE_VALUES_MAX)
        return error_set("the JSON has more than the limit of %d values; split the file",
                         JSON_FILE_VALUES_MAX);
    return 0;
}

/* Checks the limits before cJSON spends memory, and replaces what it would refuse. */
static int prepare_text(struct json_file *file)
{
    const char *text = file->text.data;
    const char *copied = text;
    struct buffer repaired = {0};
    struct token token = {.end = text + file->start};
    size_t depth = 0;
    size_t values = 0;
    int result = 0;
    do {
        token = next_token(token.end);
        depth += token.kind == TOKEN_OPEN;
        depth -= token.kind == TOKEN_CLOSE;
        values += token.kind != TOKEN_CLOSE;
        result = check_token(token, depth, values);
        if (token.kind == TOKEN_WORD && is_not_finite(token)) {
            buffer_add(&repaired, copied, (size_t)(token.start - copied));
            buffer_add_text(&repaired, "null");
            copied = token.end;
        }
    } while (!result && depth);

    const char *place = result ? token.start : token.end + strspn(token.end, BLANKS);
    const char *second = result ? NULL : find_document(place);
    if (second) {
        place = second;
        result = error_set("a second JSON document starts here; keep one in a file");
    } else if (!result && *place && strchr(",:]}\"", *place)) {
        result = error_set("the JSON goes on after its last bracket; look for a surplus one");
    }
    if (result < 0) {
        error_record_prefix("%s:%zu", file->name, line_at(text, place));
    } else if (copied != text) {
        buffer_add_text(&repaired, copied);
        buffer_free(&file->text);
        file->text = repaired;
        return 0;
    }
    buffer_free(&repaired);
    return result;
}

int json_file_read(struct json_file *out, struct input *input)
{
    *out = (struct json_file){.name = input->name};
    if (input_read_rest(&out->text, input, JSON_FILE_BYTES_MAX) < 0)
        return ERROR_FAILED;
    buffer_trim(&out->text);
    const char *document = find_document(buffer_text(&out->text));
    if (!document)
        return error_set("%s:1: expected a JSON object, which starts with '{'", out->name);
    out->start = (size_t)(document - out->text.data);
    if (prepare_text(out) < 0)
        return ERROR_FAILED;

    const char *end = out->text.data + out->start;
    errno = 0;
    out->root = cJSON_ParseWithLengthOpts(end, out->text.length - out->start, &end, false);
    if (!out->root && errno == ENOMEM) /* cJSON fails as it does for bad syntax */
        return error_set("%s: out of memory; split the file", out->name);
    if (out->root)
        return 0;
    const size_t shown = strcspn(end, "\n");
    return error_set("%s:%zu: this is not valid JSON, at '%.*s'; look for a missing or surplus "
                     "comma or quote",
                     out->name, line_at(out->text.data, end),
                     shown < EXCERPT_BYTES ? (int)shown : EXCERPT_BYTES, end);
}

void json_file_free(struct json_file *file)
{
    cJSON_Delete(file->root);
    buffer_free(&file->text);
    file->root = NULL;
}

/* How many keys and values come before `value` in the document; 0 if it is not there. */
static size_t count_tokens_before(const cJSON *root, const cJSON *value)
{
    const cJSON *next[JSON_FILE_DEPTH_MAX + 1] = {root};
    size_t depth = 0;
    size_t count = 0;
    while (next[depth] || depth) {
        const cJSON *item = next[depth];
        if (!item) {
            depth--;
            continue;
        }
        count += item->string != NULL;
        if (item == value)
            return count;
        count++;
        next[depth] = item->next;
        if (item->child && depth < JSON_FILE_DEPTH_MAX)
            next[++depth] = item->child;
    }
    return 0;
}

size_t json_file_line(const struct json_file *file, const cJSON *value)
{
    const char *text = buffer_text(&file->text);
    struct token token = next_token(text + file->start);
    for (size_t left = count_tokens_before(file->root, value); left && token.kind != TOKEN_END;) {
        token = next_token(token.end);
        left -= token.kind != TOKEN_CLOSE;
    }
    return line_at(text, token.start);
}

const cJSON *json_member(const cJSON *object, const char *key)
{
    if (!cJSON_IsObject(object))
        return NULL;
    const cJSON *exact = cJSON_GetObjectItemCaseSensitive(object, key);
    return exact ? exact : cJSON_GetObjectItem(object, key);
}

const char *json_member_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_member(object, key));
}

const char *json_member_text_or(const cJSON *object, const char *key, const char *fallback)
{
    const char *text = json_member_text(object, key);
    return text && *text ? text : fallback;
}

double json_member_number(const cJSON *object, const char *key)
{
    const cJSON *member = json_member(object, key);
    return member && cJSON_IsNumber(member) && isfinite(member->valuedouble) ? member->valuedouble
                                                                             : NAN;
}
