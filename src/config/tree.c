#include "config/tree.h"

#include <stdlib.h>
#include <yaml.h>

#include "config/source.h"
#include "util/names.h"
#include "util/text.h"

enum { DEPTH_MAX = 32, NODE_WEIGHT = 16, WEIGHT_MAX = 32 << 20 };

struct anchor {
    struct node *node;
};

struct builder {
    struct tree *tree;
    const char *path;
    const char *source;
    struct node *open; /* the innermost list or map that has not ended */
    size_t depth;
    size_t weight;
    struct names anchor_names;
    struct anchor *anchors;
    size_t anchor_count, anchor_capacity;
};

bool node_is_null(const struct node *node)
{
    static const char *const words[] = {"", "~", "null", "Null", "NULL", NULL};
    return node->is_plain && text_is_one_of(node->text, words);
}

const struct node *node_find(const struct node *map, const char *key)
{
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i++)
        if (text_equal(map->entries[i].key->text, key))
            return map->entries[i].value;
    return NULL;
}

size_t node_item_count(const struct node *node)
{
    return node->kind == NODE_LIST ? node->count : 1;
}

const struct node *node_item(const struct node *node, size_t index)
{
    return node->kind == NODE_LIST ? node->entries[index].value : node;
}

int node_mismatch(const struct node *node, const char *key, const char *expected)
{
    if (node->kind != NODE_TEXT)
        return node_error(node, "'%s' must be %s, not a %s", key, expected,
                          node->kind == NODE_LIST ? "list" : "map");
    if (!*node->text)
        return node_error(node, "'%s' has no value; it must be %s", key, expected);
    return node_error(node, "'%s' must be %s, not '%.80s'", key, expected, node->text);
}

static bool is_merge(const struct entry *entry)
{
    return entry->key->is_plain && text_equal(entry->key->text, "<<");
}

static bool add_key(struct names *keys, const struct entry *entry)
{
    const size_t before = keys->list.count;
    return names_intern(keys, entry->key->text) == before;
}

static int check_keys(struct names *keys, const struct node *map)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct node *key = map->entries[i].key;
        if (key->kind != NODE_TEXT)
            return node_error(key, "a key must be text; put quotes around a value that starts "
                                   "with { or [, and write a variable as $name");
        const size_t first = names_intern(keys, key->text);
        if (first != i)
            return node_error(key, "duplicate key '%s', first given on line %zu; %s", key->text,
                              map->entries[first].key->line,
                              is_merge(&map->entries[i]) ? "merge several as <<: [*a, *b]"
                                                         : "remove or rename one");
    }
    return 0;
}

/* Adds the entries of `maps` whose keys are new: a map's own keys win, then the earlier maps'. */
static int merge(struct node *map, struct names *keys, const struct entry *maps)
{
    for (size_t i = 0; i < node_item_count(maps->value); i++) {
        const struct node *source = node_item(maps->value, i);
        if (source->kind != NODE_MAP)
            return node_error(maps->key, "'<<' must be a map, such as *name, or a list of maps");
        for (size_t j = 0; j < source->count; j++)
            if (add_key(keys, &source->entries[j]))
                *ARRAY_PUSH(map->entries, map->count, map->capacity) = source->entries[j];
    }
    return 0;
}

static int finish_map(struct node *map)
{
    struct names keys = {0};
    int result = check_keys(&keys, map);
    struct entry *written = map->entries;
    const size_t count = map->count;
    map->entries = NULL;
    map->count = map->capacity = 0;
    for (size_t i = 0; i < count && !result; i++) {
        if (is_merge(&written[i]))
            result = merge(map, &keys, &written[i]);
        else
            *ARRAY_PUSH(map->entries, map->count, map->capacity) = written[i];
    }
    free(written);
    names_free(&keys);
    return result;
}

/* Gives a complete node to the open list or map, or makes it the root. */
static int attach(struct builder *builder, const struct node *node)
{
    struct node *parent = builder->open;
    if (!parent) {
        if (node_is_null(node))
            return 0;
        if (builder->tree->root)
            return node_error(node, "a second YAML document starts here; remove the '---' above");
        builder->tree->root = node;
    } else if (parent->kind == NODE_LIST) {
        ARRAY_PUSH(parent->entries, parent->count, parent->capacity)->value = node;
    } else if (parent->count && !parent->entries[parent->count - 1].value) {
        parent->entries[parent->count - 1].value = node;
    } else {
        ARRAY_PUSH(parent->entries, parent->count, parent->capacity)->key = node;
    }
    return 0;
}

static struct node *add_node(struct builder *builder, enum node_kind kind, size_t line,
                             const yaml_char_t *text, const yaml_char_t *anchor)
{
    struct node *node = xmalloc(sizeof(*node));
    *node = (struct node){kind,
                          builder->path,
                          line,
                          xstrdup(text ? (const char *)text : ""),
                          .parent = builder->open,
                          .older = builder->tree->newest};
    builder->tree->newest = node;
    if (anchor) {
        const size_t number = names_intern(&builder->anchor_names, (const char *)anchor);
        if (number == builder->anchor_count)
            (void)ARRAY_PUSH(builder->anchors, builder->anchor_count, builder->anchor_capacity);
        builder->anchors[number].node = node;
    }
    return node;
}

/* YAML would drop the `!` of `command: ! grep x` without a word. */
static int check_tag(const struct node *node, const yaml_char_t *tag)
{
    if (!tag || text_after((const char *)tag, "tag:yaml.org,2002:"))
        return 0;
    return node_error(node,
                      "'%s' reads as a YAML tag; put quotes around a value that starts with !",
                      (const char *)tag);
}

static bool is_in_input_list(const struct node *node)
{
    const struct node *list = node->parent;
    if (list && list->kind == NODE_MAP)
        list = list->parent;
    const struct node *job = list && list->kind == NODE_LIST ? list->parent : NULL;
    return job && job->kind == NODE_MAP && job->count &&
           text_equal(job->entries[job->count - 1].key->text, "input");
}

static int add_scalar(struct builder *builder, const yaml_event_t *event, size_t line)
{
    const yaml_char_t *tag = event->data.scalar.tag;
    struct node *node =
        add_node(builder, NODE_TEXT, line, event->data.scalar.value, event->data.scalar.anchor);
    node->is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                     !text_equal((const char *)tag, YAML_STR_TAG);
    node->is_literal = event->data.scalar.style == YAML_LITERAL_SCALAR_STYLE;
    node->weight = NODE_WEIGHT + event->data.scalar.length;
    node->length = event->data.scalar.length;
    free(node->text);
    node->text = xmemdup(event->data.scalar.value, node->length + 1, 1);
    if (strlen(node->text) != node->length && !is_in_input_list(node))
        return node_error(node, "a value cannot hold a NUL character; use single quotes to keep "
                                "a backslash as it is");
    return check_tag(node, tag) < 0 ? ERROR_FAILED : attach(builder, node);
}

static int open_node(struct builder *builder, enum node_kind kind, size_t line,
                     const yaml_char_t *anchor, const yaml_char_t *tag)
{
    builder->open = add_node(builder, kind, line, NULL, anchor);
    if (++builder->depth > DEPTH_MAX)
        return node_error(
            builder->open,
            "lists and maps may nest at most %d deep; look for a bracket that is not closed",
            DEPTH_MAX);
    return check_tag(builder->open, tag);
}

static int close_node(struct builder *builder)
{
    struct node *node = builder->open;
    if (!node)
        return 0;
    builder->open = node->parent;
    builder->depth--;
    node->weight = NODE_WEIGHT;
    for (size_t i = 0; i < node->count; i++) {
        const struct entry *entry = &node->entries[i];
        node->weight += entry->value->weight + (entry->key ? entry->key->weight : 0);
    }
    if (node->kind == NODE_MAP && finish_map(node) < 0)
        return ERROR_FAILED;
    return attach(builder, node);
}

static int add_alias(struct builder *builder, const char *name, size_t line)
{
    const struct node place = {.path = builder->path, .line = line};
    size_t number = 0;
    if (!builder->anchors || !names_find(&number, &builder->anchor_names, name)) {
        const char *nearest = text_nearest(name, strlist_array(&builder->anchor_names.list));
        if (nearest)
            return node_error(&place, "unknown alias *%s; did you mean '*%s'?", name, nearest);
        return node_error(&place,
                          "unknown alias *%s; define &%s above it, or put quotes around a value "
                          "that starts with *",
                          name, name);
    }
    struct node *target = builder->anchors[number].node;
    if (!target->weight)
        return node_error(&place, "the alias *%s stands inside its own anchor", name);
    builder->weight += target->weight;
    if (builder->weight > WEIGHT_MAX)
        return node_error(&place, "with *%s, the aliases expand to more than %d MiB; repeat less",
                          name, WEIGHT_MAX >> 20);
    for (struct node *holder = target; holder && holder->weight; holder = holder->parent)
        holder->lends_anchor = true;
    return attach(builder, target);
}

static int add_event(struct builder *builder, const yaml_event_t *event)
{
    const size_t line = event->start_mark.line + 1;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(builder, event, line);
    case YAML_ALIAS_EVENT:
        return add_alias(builder, (const char *)event->data.alias.anchor, line);
    case YAML_SEQUENCE_START_EVENT:
        return open_node(builder, NODE_LIST, line, event->data.sequence_start.anchor,
                         event->data.sequence_start.tag);
    case YAML_MAPPING_START_EVENT:
        return open_node(builder, NODE_MAP, line, event->data.mapping_start.anchor,
                         event->data.mapping_start.tag);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return close_node(builder);
    default:
        return 0;
    }
}

/* libyaml notices an open quote or bracket, or a missing colon, only on some later line. */
static yaml_mark_t find_fault(const yaml_parser_t *parser, const char *source)
{
    if (parser->error == YAML_READER_ERROR) {
        yaml_mark_t mark = {0};
        for (size_t i = 0; i < parser->problem_offset && source[i]; i++)
            mark.line += source[i] == '\n';
        return mark;
    }
    const char *context = parser->context ? parser->context : "";
    const bool began_earlier = strstr(context, "quoted scalar") || strstr(context, "simple key") ||
                               strstr(context, "flow sequence") || strstr(context, "flow mapping");
    return began_earlier ? parser->context_mark : parser->problem_mark;
}

static int report_syntax(const struct builder *builder, const yaml_parser_t *parser)
{
    const yaml_mark_t fault = find_fault(parser, builder->source);
    size_t line = fault.line + 1;
    const char *hint = parser->error == YAML_READER_ERROR
                           ? "remove the invisible character"
                           : source_hint(&line, builder->source, fault.column);
    return error_set("%s:%zu: not valid YAML (%s); %s", builder->path, line,
                     parser->problem ? parser->problem : "out of memory", hint);
}

static int read_events(struct builder *builder, size_t length)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return error_set("%s: out of memory", builder->path);
    yaml_parser_set_input_string(&parser, (const unsigned char *)builder->source, length);
    int result = 0;
    for (bool has_ended = false; !has_ended && !result;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            result = report_syntax(builder, &parser);
            break;
        }
        result = add_event(builder, &event);
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return result;
}

int tree_parse(struct tree *out, const char *bytes, size_t length, const char *path)
{
    *out = (struct tree){0};
    struct buffer source = {0};
    int result = source_decode(&source, bytes, length, path);
    struct builder builder = {out, path, buffer_text(&source)};
    if (result < 0)
        goto done;
    result = read_events(&builder, source.length);
done:
    names_free(&builder.anchor_names);
    free(builder.anchors);
    buffer_free(&source);
    return result;
}

void tree_free(struct tree *tree)
{
    while (tree->newest) {
        struct node *node = tree->newest;
        tree->newest = node->older;
        free(node->text);
        free(node->entries);
        free(node);
    }
    tree->root = NULL;
}
