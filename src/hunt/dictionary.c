#include "hunt/dictionary.h"

#include <ctype.h>
#include <stdlib.h>

#include "mark/lexer.h"
#include "symbols/elf_file.h"
#include "util/folder.h"
#include "util/text.h"

enum { SOURCE_BYTES_MAX = 16 << 20, FILES_MAX = 4096, NEAR_WORDS = 12, COMPILED_BYTES_MIN = 3 };

/* What is too long to be a keyword is a message. */
static void add_word(struct dictionary *dictionary, const struct word *place,
                     const struct buffer *text)
{
    if (!text->length || text->length > WORD_BYTES_MAX)
        return;
    struct word *word = ARRAY_PUSH(dictionary->words, dictionary->count, dictionary->capacity);
    *word = (struct word){place->file, place->line, text->length};
    memcpy(word->bytes, text->data, text->length);
}

static char read_escape(const char **cursor)
{
    static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    const char *at = *cursor;
    const bool is_hex = *at == 'x';
    char digits[4] = "";
    const size_t length = strspn(at + is_hex, is_hex ? TEXT_HEX_DIGITS "ABCDEF" : "01234567");
    memcpy(digits, at + is_hex, length < 3U - is_hex ? length : 3U - is_hex);
    *cursor += *digits ? is_hex + strlen(digits) : 1;
    if (*digits)
        return (char)strtoul(digits, NULL, is_hex ? 16 : 8);
    return (char)(*at && strchr(letters, *at) ? meanings[strchr(letters, *at) - letters] : *at);
}

/* A conversion of scanf or printf becomes a digit, which most of them accept. */
static void read_quoted(struct buffer *out, const struct token *token)
{
    const char *end = token->text + token->length - 1;
    for (const char *at = token->text + 1; at < end;) {
        const size_t flags = *at == '%' ? 1 + strspn(at + 1, "0123456789*.lhz") : 0;
        if (flags && at + flags < end && at[flags] && strchr("diuxfgsc", at[flags])) {
            buffer_add_char(out, '1');
            at += flags + 1;
        } else if (*at++ == '\\') {
            buffer_add_char(out, read_escape(&at));
        } else {
            buffer_add_char(out, at[-1]);
        }
    }
}

/* A magic number may lie in a file in either order of its bytes. */
static void add_number(struct dictionary *dictionary, const struct word *place, const char *text)
{
    const uint64_t value = strtoull(text, NULL, 0);
    const size_t length = tolower((unsigned char)text[1]) == 'x'
                              ? (strspn(text + 2, TEXT_HEX_DIGITS "ABCDEF") + 1) / 2
                          : value > UINT16_MAX ? sizeof(uint32_t)
                          : value > UINT8_MAX  ? sizeof(uint16_t)
                                               : value > 1;
    for (size_t order = 0; order < (length > 1 ? 2 : 1) && length <= sizeof(value); order++) {
        struct buffer bytes = {0};
        for (size_t i = 0; i < length; i++)
            buffer_add_char(&bytes, (char)(value >> 8 * (order ? length - 1 - i : i)));
        add_word(dictionary, place, &bytes);
        buffer_free(&bytes);
    }
}

void dictionary_add_source(struct dictionary *dictionary, struct strlist *includes,
                           const struct buffer *source, uint32_t file)
{
    struct lexer lexer = lexer_start(source);
    struct buffer text = {0};
    struct buffer characters = {0}; /* those of one condition may spell a keyword */
    struct word place = {file};
    for (struct token last = {0}, token = lexer_next(&lexer); token.kind != TOKEN_END;
         last = token, token = lexer_next(&lexer)) {
        place.line = (uint32_t)token.line;
        if (token.sign && strchr(";{}|:", token.sign)) {
            if (characters.length > 1)
                add_word(dictionary, &place, &characters);
            buffer_resize(&characters, 0);
        }
        if (token.kind != TOKEN_LITERAL)
            continue;
        buffer_resize(&text, 0);
        if (*token.text == '"' || *token.text == '\'')
            read_quoted(&text, &token);
        else if (text_after(token.text, "0x") || text_after(token.text, "0X") || last.sign == '=' ||
                 last.kind == TOKEN_WORD) /* compared, named, or a case */
            add_number(dictionary, &place, token.text);
        if (token_is(&last, "include"))
            strlist_add(includes, buffer_text(&text));
        else
            add_word(dictionary, &place, &text);
        if (*token.text == '\'')
            buffer_add(&characters, buffer_text(&text), text.length);
    }
    buffer_free(&characters);
    buffer_free(&text);
}

/* Macros and generators make strings that no source spells. A static program's are mostly libc's.
 */
static void add_compiled_strings(struct dictionary *dictionary, struct names *known,
                                 const char *path)
{
    struct elf_file file;
    GElf_Shdr header;
    Elf_Scn *section = !elf_file_open(&file, path) && file.dynamic.count
                           ? elf_find_section(&header, file.elf, ".rodata")
                           : NULL;
    const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    char *bytes = data ? data->d_buf : NULL;
    for (size_t start = 0, end = 0; bytes && end < data->d_size; end++) {
        const size_t count = known->list.count;
        if (!bytes[end] && end >= start + COMPILED_BYTES_MIN &&
            names_intern(known, bytes + start) == count)
            add_word(dictionary, &(struct word){UINT32_MAX},
                     &(struct buffer){bytes + start, end - start});
        if (!isgraph((unsigned char)bytes[end]))
            start = end + 1;
    }
    elf_file_close(&file);
}

void dictionary_read(struct dictionary *out, const struct counted_program *program)
{
    static const char *const common[] = {"\n", " ", "a", "0", "1", "\n\n", "\t", ",", "\r\n"};
    struct names files = {0};
    *out = (struct dictionary){0};
    for (size_t i = 0; i < program->files.list.count; i++)
        names_intern(&files, program->files.list.items[i]);
    /* A header with only macros and tables has no code, and so is not among the program's files. */
    for (size_t i = 0; i < files.list.count && i < FILES_MAX; i++) {
        struct buffer source = {0};
        struct strlist includes = {0};
        char *parent = path_parent(files.list.items[i]);
        if (folder_read(&source, program->folder, files.list.items[i], SOURCE_BYTES_MAX) == 0)
            dictionary_add_source(out, &includes, &source, (uint32_t)i);
        for (size_t j = 0; j < includes.count && i < program->files.list.count; j++) {
            char *path = text_equal(parent, ".") ? xstrdup(includes.items[j])
                                                 : path_join(parent, includes.items[j]);
            names_intern(&files, path);
            free(path);
        }
        free(parent);
        strlist_free(&includes);
        buffer_free(&source);
    }
    struct names known = {0};
    for (size_t i = 0; i < out->count; i++)
        names_intern(&known, out->words[i].bytes);
    for (size_t i = 0; i < program->map.count; i++)
        add_compiled_strings(out, &known, program->map.modules[i].path);
    names_free(&known);
    for (size_t i = 0; i < COUNT_OF(common); i++)
        add_word(out, &(struct word){UINT32_MAX},
                 &(struct buffer){(char *)common[i], strlen(common[i])});
    names_free(&files);
}

const struct word *dictionary_pick(const struct dictionary *dictionary, struct random *random,
                                   const struct counter *near)
{
    if (!near || !near->line || dictionary->count < 2)
        return &dictionary->words[random_below(random, dictionary->count)];
    size_t low = 0, high = dictionary->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const struct word *word = &dictionary->words[middle];
        if (word->file != near->file ? word->file < near->file : word->line < near->line)
            low = middle + 1;
        else
            high = middle;
    }
    /* What comes next in the code is more likely to lead further. */
    const size_t distance = random_below(random, 1 + random_below(random, NEAR_WORDS));
    const size_t place =
        random_below(random, 3) || distance >= low ? low + distance : low - distance - 1;
    return &dictionary->words[place % dictionary->count];
}

void dictionary_free(struct dictionary *dictionary)
{
    free(dictionary->words);
    *dictionary = (struct dictionary){0};
}
