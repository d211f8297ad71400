/*
 * `origin` gives the commit if it is a full id. `cmd`, `args`, `workload` and `label` give the job,
 * as in sort[args=-r,workload=words]. The time collector's real, user and sys become wall, user and
 * system, and the memory collector's allocations and frees become bytes and free. A trace costs
 * its `exclusive`, or else its `amount`, and has `ncalls` calls. Stored models give no class, since
 * they may belong to other samples or use another logarithm.
 */
#include "formats/perun.h"

#include <math.h>
#include <stdlib.h>

#include "formats/json_file.h"
#include "formats/perun_model.h"
#include "formats/units.h"
#include "symbols/name.h"
#include "util/file.h"
#include "util/text.h"

struct reader {
    struct profile *profile;
    struct json_file file;
    const cJSON *units;
    const char *program;
    const char *type; /* of the resources that name none */
    struct perun_owners owners;
    size_t missing; /* resources without an amount */
};

/* What the resources of one type share. */
struct subject {
    const cJSON *fields;
    const char *uid;
    char *name;
    struct unit_conversion cost;
    bool is_detail, is_free, is_path;
    const char *stack; /* the uid, if that is a folded stack; `uid` is then its last frame */
    uint32_t node;     /* where its trace ends, or CALL_NONE */
};

/* One resource's numbers. Each may be NULL. */
struct cells {
    const cJSON *amount, *size, *exclusive, *calls;
};

static enum format_confidence detect_perun(const char *start)
{
    if (json_start_has_key(start, "resource_type_map", 1) ||
        json_start_has_key(start, "collector_info", 1))
        return FORMAT_CERTAIN;
    /* Keys come in any order, so any one part may fill all of `start`. */
    static const struct {
        const char *outer, *inner;
        size_t depth;
    } parts[] = {
        {"header", "cmd", 2},          {"resources", "amount", 3}, {"models", "uid", 3},
        {"global", "resources", 2},    {"global", "models", 2},    {"global", "amount", 3},
        {"snapshots", "resources", 3},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (json_start_has_key(start, parts[i].outer, 1) &&
            json_start_has_key(start, parts[i].inner, parts[i].depth))
            return FORMAT_LIKELY;
    return FORMAT_NO;
}

bool perun_is_commit_id(const char *text)
{
    return text_is_hex(text, 40) || text_is_hex(text, 64);
}

/* Adds the label, which may be NULL, to the variables, and all of those to the job's name. */
static void add_label(struct profile_header *header, const char *label)
{
    if (label)
        strlist_take(&header->variables, xformat("label=%s", label));
    if (!header->variables.count)
        return;
    char *variables = strlist_join(&header->variables, ",");
    char *job = xformat("%s[%s]", header->job, variables);
    replace_string(&header->job, job);
    free(job);
    free(variables);
}

/* A whole run is named after its job. Without the label, so that --job can join two labels. */
static char *name_whole_run(const char *job)
{
    const char *label = strstr(job, "[label=");
    if (label)
        return xstrndup(job, (size_t)(label - job));
    label = strstr(job, ",label=");
    return label ? xformat("%.*s]", (int)(label - job), job) : xstrdup(job);
}

/* Perun's file names hold the date, so the job is named after what Perun compares: the command. */
static void read_command(struct profile_header *header, const cJSON *from)
{
    const char *program = json_member_text_or(from, "cmd", NULL);
    const char *label = json_member_text_or(from, "label", NULL);
    if (!program) {
        add_label(header, label);
        return;
    }
    static const char *const parts[] = {"args", "workload"};
    const size_t program_length = strcspn(program, " ");
    const char *own_args = program + program_length + (program[program_length] != '\0');
    char *path = xstrndup(program, program_length);
    struct buffer command = {0};
    struct buffer job = {0};
    buffer_add_text(&command, program);
    buffer_add_text(&job, *path_base(path) ? path_base(path) : header->job);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *value = json_member_text_or(from, parts[i], "");
        const char *before = i == 0 ? own_args : "";
        if (*value)
            buffer_printf(&command, " %s", value);
        if (*value || *before)
            strlist_take(&header->variables, xformat("%s=%s%s%s", parts[i], before,
                                                     *before && *value ? " " : "", value));
    }
    replace_string(&header->job, buffer_text(&job));
    add_label(header, label);
    header->command = buffer_detach(&command);
    free(path);
    buffer_free(&job);
}

static int read_header(struct reader *reader)
{
    const cJSON *root = reader->file.root;
    const cJSON *from = json_member(root, "header");
    const cJSON *collector = json_member(root, "collector_info");
    struct profile_header *header = &reader->profile->header;
    collector = collector ? collector : json_member(root, "collector");
    reader->type = json_member_text_or(from, "type", "mixed");
    reader->program = json_member_text(from, "cmd");
    reader->units = json_member(from, "units");
    if (cJSON_GetArraySize(reader->units) > PERUN_UNITS_MAX)
        return json_file_error(&reader->file, reader->units,
                               "more than the limit of %d units; keep those that the resources use",
                               PERUN_UNITS_MAX);

    const char *job = json_member_text_or(from, "job", NULL);
    if (job) {
        replace_string(&header->job, job);
        header->command = xstrdup(json_member_text_or(from, "cmd", NULL));
        header->is_one_off = cJSON_IsTrue(json_member(from, "one_off"));
    } else {
        read_command(header, from);
    }
    replace_string(&header->collector, json_member_text_or(collector, "name", header->collector));
    const char *origin = json_member_text_or(root, "origin", NULL);
    if (origin && perun_is_commit_id(origin))
        header->commit = xstrdup(origin);
    else if (origin)
        profile_warn(reader->profile, "%s: its origin is not a full commit id, and is ignored",
                     reader->file.name);
    for (const cJSON *step = json_first(json_member(root, "postprocessors")); step;
         step = step->next)
        if (text_equal(json_member_text(step, "name"), "normalizer"))
            profile_warn(reader->profile,
                         "%s went through Perun's normalizer, so its amounts may be ratios",
                         reader->file.name);
    return 0;
}

static const char *find_unit(const struct reader *reader, const char *type, const char *subtype)
{
    char *key = xformat("%s(%s)", type, subtype);
    const char *unit =
        json_member_text_or(reader->units, key, json_member_text_or(reader->units, type, NULL));
    free(key);
    if (unit)
        return unit;
    if (text_equal(type, "time"))
        return "s";
    if (text_equal(type, "memory"))
        return "B";
    const cJSON *only = json_first(reader->units);
    return only && !only->next && text_equal(type, reader->type) ? cJSON_GetStringValue(only)
                                                                 : NULL;
}

static struct unit_conversion find_cost(const struct reader *reader, const cJSON *fields)
{
    const char *type = json_member_text_or(fields, "type", reader->type);
    const char *subtype = json_member_text_or(fields, "subtype", type);
    const char *unit = find_unit(reader, type, subtype);
    struct unit_conversion cost = {unit && *unit ? unit : "count", subtype, 1};
    if (text_equal(unit, "sample") || text_equal(unit, "samples"))
        cost = (struct unit_conversion){"count", "samples", 1};
    else if (unit)
        unit_find(&cost, unit);
    /* What we wrote ourselves. */
    const char *metric = json_member_text_or(fields, "metric", NULL);
    if (!unit && !metric)
        profile_warn(reader->profile,
                     "%s: the header's 'units' lack a resource's type, so its amounts are counts",
                     reader->file.name);
    return metric ? (struct unit_conversion){json_member_text_or(fields, "unit", ""), metric, 1}
                  : cost;
}

static uint32_t add_call(struct call_tree *tree, uint32_t parent, const char *raw, bool is_plain)
{
    char *name = is_plain ? xstrdup(raw) : symbol_demangle(raw);
    const uint32_t node = call_tree_child_named(tree, parent, name);
    free(name);
    return node;
}

/*
 * The memory collector's frames have a `function`, and run from the allocation outwards. The
 * others' run from the root to the uid's caller.
 */
static uint32_t add_trace(struct call_tree *tree, const struct subject *subject, const cJSON *trace)
{
    const cJSON *first = trace->child;
    uint32_t node = CALL_NONE;
    if (json_member(first, "function")) {
        for (const cJSON *frame = first->prev;; frame = frame->prev) {
            node = add_call(tree, node, perun_function_of(frame), false);
            if (frame == first)
                return node;
        }
    }
    const char *command = json_member_text_or(subject->fields, "command", NULL);
    if (command)
        node = add_call(tree, node, command, true);
    for (const cJSON *frame = first; frame; frame = frame->next)
        node = add_call(tree, node, perun_function_of(frame), subject->is_path);
    return add_call(tree, node, subject->uid, subject->is_path);
}

static uint32_t add_stack(struct call_tree *tree, const char *stack)
{
    struct strlist frames = {0};
    uint32_t node = CALL_NONE;
    strlist_split(&frames, stack, strlen(stack), ';');
    for (size_t i = 0; i < frames.count; i++)
        node = add_call(tree, node, frames.items[i], false);
    strlist_free(&frames);
    return node;
}

static void place_in_tree(struct subject *subject, struct reader *reader)
{
    struct call_tree *tree = &reader->profile->tree;
    const cJSON *trace = json_member(subject->fields, "trace");
    if ((!subject->stack && (!trace || !cJSON_IsArray(trace))) || subject->is_free)
        return;
    if (!tree->metric) {
        call_tree_set_cost(tree, subject->cost.metric, subject->cost.unit);
        tree->lacks_calls = true;
    }
    if (text_equal(tree->unit, subject->cost.unit))
        subject->node =
            subject->stack ? add_stack(tree, subject->stack) : add_trace(tree, subject, trace);
    else
        profile_warn(reader->profile, "%s: the call tree leaves out traces that are not in %s",
                     reader->file.name, tree->unit);
}

/* The time collector names its clock in the subtype, and used to do so in the uid. */
static const char *clock_metric(const struct subject *subject)
{
    static const char *const clocks[][2] = {{"real", "wall"}, {"user", "user"}, {"sys", "system"}};
    const char *clock = json_member_text_or(subject->fields, "subtype", subject->uid);
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        if (text_equal(clock, clocks[i][0]) && text_equal(subject->cost.unit, "ns") &&
            !json_member(subject->fields, "metric"))
            return clocks[i][1];
    return NULL;
}

static int subject_read(struct subject *out, struct reader *reader, const cJSON *fields)
{
    const cJSON *uid = json_member(fields, "uid");
    const char *subtype = json_member_text(fields, "subtype");
    *out = (struct subject){
        .fields = fields,
        .uid = perun_function_of(uid),
        .cost = find_cost(reader, fields),
        .is_detail = cJSON_IsTrue(json_member(fields, "detail")),
        .is_free = text_equal(subtype, "free") && !json_member(fields, "metric"),
        .is_path = text_equal(subtype, PERUN_PATH_SUBTYPE),
        .node = CALL_NONE,
    };
    if (!cJSON_IsString(uid) && !cJSON_IsObject(uid))
        return json_file_error(&reader->file, fields, "a resource needs a 'uid' that names it");
    const char *last = strrchr(out->uid, ';');
    if (cJSON_IsString(uid) && !json_member(fields, "trace") && !json_member(fields, "metric") &&
        (last || text_equal(reader->profile->header.collector, "kperf"))) {
        out->stack = out->uid;
        out->uid = last && last[1] ? last + 1 : out->uid;
    }
    const char *clock = clock_metric(out);
    const bool is_whole_run = clock && (!subtype || text_equal(out->uid, subtype) ||
                                        text_equal(out->uid, reader->program));
    const char *name = json_member_text(fields, "series");
    out->name = is_whole_run ? name_whole_run(reader->profile->header.job)
                : name       ? xstrdup(name)
                             : symbol_demangle(out->uid);
    if (clock || out->is_free) {
        out->cost.metric = clock ? clock : "free";
        out->is_detail = !text_equal(clock, "wall");
    }
    place_in_tree(out, reader);
    return 0;
}

/* NaN if it is absent. Early versions wrote text, such as "12" or "0.616s". */
static int read_number(double *out, struct reader *reader, const cJSON *cell,
                       const struct unit_conversion *cost)
{
    *out = NAN;
    if (!cell || cJSON_IsNull(cell))
        return 0;
    struct unit_conversion own = *cost;
    const char *text = cJSON_GetStringValue(cell);
    char *end = NULL;
    double value = text ? strtod(text, &end) : cJSON_GetNumberValue(cell);
    if (text && (end == text || (*end && !(unit_find(&own, end + (*end == ' ')) &&
                                           text_equal(own.unit, cost->unit)))))
        value = NAN;
    *out = unit_convert(value, own.factor);
    if (isfinite(*out))
        return 0;
    return json_file_error(&reader->file, cell, "%s",
                           isnan(*out) ? "expected a number, such as 12 or 0.5"
                                       : "this number is too large");
}

/* A series has sizes for all its samples or for none, so the other kind gets one of its own. */
static struct series *find_series(struct reader *reader, const struct subject *subject,
                                  bool has_size)
{
    const struct unit_conversion *cost = &subject->cost;
    struct buffer name = {0};
    struct series *series =
        profile_series(reader->profile, subject->name, cost->metric, cost->unit);
    while (series->count && has_size != (series->sizes != NULL)) {
        buffer_printf(&name, "%s (%s)", name.length ? "" : subject->name,
                      has_size ? "sized" : "no size");
        series = profile_series(reader->profile, name.data, cost->metric, cost->unit);
    }
    buffer_free(&name);
    if (series->count)
        return series;
    series->traits.is_detail = subject->is_detail;
    series->is_summary = cJSON_IsTrue(json_member(subject->fields, "summary"));
    series->traits.higher_is_better =
        cJSON_IsTrue(json_member(subject->fields, "higher_is_better"));
    if (has_size && !subject->is_free)
        perun_owners_add(
            &reader->owners, subject->uid,
            (struct perun_owner){(size_t)(series - reader->profile->series), cost->factor});
    return series;
}

static int add_resource(struct reader *reader, const struct subject *subject, struct cells cells)
{
    static const struct unit_conversion plain = {"", "", 1};
    double amount = NAN;
    double size = NAN;
    double exclusive = NAN;
    double calls = NAN;
    if (read_number(&amount, reader, cells.amount, &subject->cost) < 0 ||
        read_number(&size, reader, cells.size, &plain) < 0 ||
        read_number(&exclusive, reader, cells.exclusive, &subject->cost) < 0 ||
        read_number(&calls, reader, cells.calls, &plain) < 0)
        return ERROR_FAILED;
    if (size < 0)
        return json_file_error(&reader->file, cells.size, "a size cannot be negative");
    if (isnan(amount)) {
        reader->missing++;
        return 0;
    }
    if (subject->node != CALL_NONE) {
        struct call_tree *tree = &reader->profile->tree;
        struct call_node *node = &tree->nodes[subject->node];
        node->self += fmax(0, isnan(exclusive) ? amount : exclusive);
        node->calls += fmax(0, calls);
        tree->lacks_calls &= isnan(calls);
        if (!isfinite(node->self + node->calls))
            return json_file_error(&reader->file, cells.amount, "the amounts are too large");
    }
    if (subject->is_path)
        return 0;
    struct series *series = find_series(reader, subject, !isnan(size));
    series_add_at(series, isnan(size) ? NULL : &size, amount);
    return 0;
}

static struct cells cells_of(const cJSON *object)
{
    return (struct cells){json_member(object, "amount"), json_member(object, PERUN_SIZE_KEY),
                          json_member(object, "exclusive"), json_member(object, "ncalls")};
}

static int require_list(const struct reader *reader, const cJSON *value)
{
    if (!value || cJSON_IsNull(value) || cJSON_IsArray(value))
        return 0;
    return json_file_error(&reader->file, value, "'%s' must be a list", value->string);
}

/* The old layout: an object for each resource. */
static int read_rows(struct reader *reader, const cJSON *rows)
{
    if (require_list(reader, rows) < 0)
        return ERROR_FAILED;
    for (const cJSON *row = json_first(rows); row; row = row->next) {
        struct subject subject;
        if (subject_read(&subject, reader, row) < 0)
            return ERROR_FAILED;
        const int result = add_resource(reader, &subject, cells_of(row));
        free(subject.name);
        if (result < 0)
            return result;
    }
    return 0;
}

/* The memory collector used to copy its last resource into `global`. */
static bool repeats_resource(const cJSON *rows, const cJSON *last)
{
    const cJSON *only = json_first(rows);
    return only && !only->next &&
           json_member_number(only, "address") == json_member_number(last, "address") &&
           json_member_number(only, "amount") == json_member_number(last, "amount") &&
           text_equal(json_member_text(only, "subtype"), json_member_text(last, "subtype"));
}

static int read_old_layout(struct reader *reader)
{
    const cJSON *snapshots = json_member(reader->file.root, "snapshots");
    const cJSON *global = json_member(reader->file.root, "global");
    const cJSON *last = NULL;
    if (require_list(reader, snapshots) < 0)
        return ERROR_FAILED;
    for (const cJSON *at = json_first(snapshots); at; at = at->next) {
        const cJSON *rows = json_member(at, "resources");
        if (read_rows(reader, rows) < 0)
            return ERROR_FAILED;
        last = json_first(rows) ? rows->child->prev : last;
    }
    /* As a list, `global` holds either resources or parts like a snapshot. */
    const bool is_list = cJSON_IsArray(global);
    if (is_list && !json_member(json_first(global), "resources"))
        return repeats_resource(global, last) ? 0 : read_rows(reader, global);
    for (const cJSON *part = is_list ? json_first(global) : global; part;
         part = is_list ? part->next : NULL) {
        const cJSON *rows = json_member(part, "resources");
        if (!repeats_resource(rows, last) && read_rows(reader, rows) < 0)
            return ERROR_FAILED;
    }
    return 0;
}

/* A field is a column, or else the same for the whole type. */
static const cJSON *cell_at(const cJSON **next, const cJSON *shared)
{
    const cJSON *cell = *next;
    *next = cell ? cell->next : NULL;
    return cell ? cell : shared;
}

static int read_columns(struct reader *reader, const struct subject *subject, const cJSON *table)
{
    const struct cells columns = cells_of(table);
    const struct cells shared = cells_of(subject->fields);
    const cJSON *all[] = {columns.amount, columns.size, columns.exclusive, columns.calls};
    const int count = columns.amount ? cJSON_GetArraySize(columns.amount)
                      : table->child ? cJSON_GetArraySize(table->child)
                                     : 1;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (require_list(reader, all[i]) < 0)
            return ERROR_FAILED;
        if (all[i] && cJSON_GetArraySize(all[i]) != count)
            return json_file_error(
                &reader->file, all[i],
                "the columns of '%s' differ in length: '%s' has %d values, not %d", table->string,
                all[i]->string, cJSON_GetArraySize(all[i]), count);
        all[i] = json_first(all[i]);
    }
    int result = 0;
    for (int i = 0; i < count && !result; i++)
        result = add_resource(
            reader, subject,
            (struct cells){cell_at(&all[0], shared.amount), cell_at(&all[1], shared.size),
                           cell_at(&all[2], shared.exclusive), cell_at(&all[3], shared.calls)});
    return result;
}

static int read_table(struct reader *reader, const cJSON *type, const cJSON *table)
{
    struct subject subject;
    if (subject_read(&subject, reader, type) < 0)
        return ERROR_FAILED;
    const int result = read_columns(reader, &subject, table);
    free(subject.name);
    return result;
}

/* The new layout: columns for each type of resource, and a map of what the type's rows share. */
static int read_new_layout(struct reader *reader, const cJSON *tables)
{
    const cJSON *map = json_member(reader->file.root, "resource_type_map");
    struct names keys = {0};
    const cJSON **types = xcalloc((size_t)cJSON_GetArraySize(map), sizeof(const cJSON *));
    for (const cJSON *type = json_first(map); type && type->string; type = type->next)
        types[names_intern(&keys, type->string)] = type;
    int result = 0;
    for (const cJSON *table = tables->child; table && !result; table = table->next) {
        size_t number = 0;
        if (!cJSON_IsObject(table))
            result = json_file_error(&reader->file, table, "'%s' must be an object of columns",
                                     table->string);
        else if (!names_find(&number, &keys, table->string))
            result = json_file_error(&reader->file, table, "'%s' is missing from resource_type_map",
                                     table->string);
        else
            result = read_table(reader, types[number], table);
    }
    free((void *)types);
    names_free(&keys);
    return result;
}

static int read_body(struct reader *reader)
{
    const cJSON *root = reader->file.root;
    const cJSON *resources = json_member(root, "resources");
    if ((resources && cJSON_IsObject(resources) ? read_new_layout(reader, resources)
                                                : read_rows(reader, resources)) < 0 ||
        read_old_layout(reader) < 0)
        return ERROR_FAILED;
    if (!reader->profile->series_count && !reader->profile->tree.count)
        return json_file_error(&reader->file, resources,
                               "this Perun profile has no resource with an 'amount'");
    if (reader->missing)
        profile_warn(reader->profile, "%s: skipped %zu resource%s without an amount",
                     reader->file.name, reader->missing, text_plural(reader->missing));
    perun_models_read(reader->profile, &reader->owners, root);
    return 0;
}

static int read_perun(struct profile *profile, struct input *input)
{
    struct reader reader = {.profile = profile};
    const bool is_read = json_file_read(&reader.file, input) == 0 && read_header(&reader) == 0 &&
                         read_body(&reader) == 0;
    json_file_free(&reader.file);
    perun_owners_free(&reader.owners);
    return is_read ? 0 : ERROR_FAILED;
}

const struct format perun_format = {
    .name = "perun",
    .summary = "a profile of Perun",
    .detect = detect_perun,
    .read = read_perun,
    .write = perun_write,
    .ending = ".perf",
};
