#include "run/ctest.h"

#include <stdlib.h>

#include "formats/json_file.h"
#include "util/child.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

static void add_texts(struct strlist *out, const cJSON *list)
{
    for (const cJSON *item = json_first(list); item; item = item->next)
        if (cJSON_IsString(item))
            strlist_add(out, item->valuestring);
}

static const cJSON *find_property(const cJSON *test, const char *name)
{
    for (const cJSON *item = json_first(json_member(test, "properties")); item; item = item->next)
        if (text_equal(json_member_text(item, "name"), name))
            return json_member(item, "value");
    return NULL;
}

static void remove_variable(struct strlist *env, const char *name)
{
    struct strlist kept = {0};
    for (size_t i = 0; i < env->count; i++)
        if (!strlist_lookup(&(struct strlist){&env->items[i], 1}, name))
            strlist_add(&kept, env->items[i]);
    strlist_free(env);
    *env = kept;
}

/* `change` is NAME=OPERATION:VALUE. An unset variable is left empty. */
static void modify_env(struct strlist *env, const struct strlist *original, const char *change)
{
    char *name = xstrndup(change, strcspn(change, "="));
    const char *rest = change + strlen(name) + (change[strlen(name)] == '=');
    char *operation = xstrndup(rest, strcspn(rest, ":"));
    const char *value = rest + strlen(operation) + (rest[strlen(operation)] == ':');
    const char *old = strlist_lookup(text_equal(operation, "reset") ? original : env, name);
    old = old ? old : getenv(name);
    const char *joint = !old || !*old                         ? ""
                        : text_after(operation, "path_list")  ? ":"
                        : text_after(operation, "cmake_list") ? ";"
                                                              : "";
    old = old ? old : "";
    char *entry = text_ends_with(operation, "_append")
                      ? xformat("%s=%s%s%s", name, old, joint, value)
                  : text_ends_with(operation, "_prepend")
                      ? xformat("%s=%s%s%s", name, value, joint, old)
                      : xformat("%s=%s", name, text_equal(operation, "reset") ? old : value);
    remove_variable(env, name);
    strlist_take(env, entry);
    free(operation);
    free(name);
}

static void read_test(struct ctest_test *out, const cJSON *test, const char *folder)
{
    const char *own_folder = cJSON_GetStringValue(find_property(test, "WORKING_DIRECTORY"));
    struct strlist original = {0}, changes = {0};
    out->name = xstrdup(json_member_text(test, "name"));
    out->folder = path_join(folder, own_folder ? own_folder : ".");
    add_texts(&out->argv, json_member(test, "command"));
    add_texts(&out->needs, find_property(test, "FIXTURES_REQUIRED"));
    add_texts(&out->sets_up, find_property(test, "FIXTURES_SETUP"));
    add_texts(&original, find_property(test, "ENVIRONMENT"));
    add_texts(&changes, find_property(test, "ENVIRONMENT_MODIFICATION"));
    for (size_t i = 0; i < original.count; i++)
        if (strchr(original.items[i], '='))
            strlist_add(&out->env, original.items[i]);
    for (size_t i = 0; i < changes.count; i++)
        modify_env(&out->env, &original, changes.items[i]);
    out->is_measurable = !cJSON_IsTrue(find_property(test, "DISABLED")) &&
                         !cJSON_IsTrue(find_property(test, "WILL_FAIL")) && !out->sets_up.count &&
                         !find_property(test, "FIXTURES_CLEANUP");
    strlist_free(&changes);
    strlist_free(&original);
}

int ctest_list_parse(struct ctest_list *out, const char *json, const char *folder)
{
    struct input input;
    struct json_file file;
    *out = (struct ctest_list){0};
    input_open_text(&input, "ctest's list of tests", json);
    const int result = json_file_read(&file, &input);
    for (const cJSON *test = result ? NULL : json_first(json_member(file.root, "tests")); test;
         test = test->next)
        if (json_member_text(test, "name"))
            read_test(ARRAY_PUSH(out->items, out->count, out->capacity), test, folder);
    json_file_free(&file);
    input_close(&input);
    return result;
}

int ctest_list_read(struct ctest_list *out, const char *folder)
{
    /* Only a generator with several configurations needs to be told one. */
    static const char *const argv[] = {"ctest", "--show-only=json-v1", "-C", "Release", NULL};
    struct buffer text = {0}, errors = {0};
    *out = (struct ctest_list){0};
    int result = file_is_folder(folder)
                     ? child_run(&text, &errors, &(struct child_spec){argv, folder})
                     : error_set("the build made no such folder");
    buffer_trim(&errors);
    if (result > 0)
        result = error_set("ctest exited with %d: %s", result, buffer_text(&errors));
    if (result == 0)
        result = ctest_list_parse(out, buffer_text(&text), folder);
    buffer_free(&errors);
    buffer_free(&text);
    return result;
}

const struct ctest_test *ctest_list_find(const struct ctest_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i].name, name))
            return &list->items[i];
    return NULL;
}

void ctest_list_free(struct ctest_list *list)
{
    for (struct ctest_test *test = list->items; test && test < list->items + list->count; test++) {
        free(test->name);
        free(test->folder);
        strlist_free(&test->argv);
        strlist_free(&test->env);
        strlist_free(&test->needs);
        strlist_free(&test->sets_up);
    }
    free(list->items);
    *list = (struct ctest_list){0};
}

void ctest_plan(struct supervised_command *command, const struct ctest_test *test,
                const struct strlist *own)
{
    strlist_free(&command->argv);
    strlist_add_list(&command->argv, &test->argv);
    command->folder = test->folder;
    for (size_t i = 0; i < test->env.count; i++) {
        char *name = xstrndup(test->env.items[i], strcspn(test->env.items[i], "="));
        if (!strlist_lookup(own, name)) {
            remove_variable(&command->env, name);
            strlist_add(&command->env, test->env.items[i]);
        }
        free(name);
    }
}

static bool sets_up_any(const struct ctest_test *test, const struct strlist *fixtures)
{
    for (size_t i = 0; i < fixtures->count; i++)
        if (strlist_has(&test->sets_up, fixtures->items[i]))
            return true;
    return false;
}

static int run_set_up(const struct ctest_test *test, const struct supervised_command *like)
{
    struct supervised_command command = {.timeout_ns = like->timeout_ns, .keepers = like->keepers};
    struct supervised_result ended = {0};
    strlist_add_list(&command.env, &like->env);
    ctest_plan(&command, test, &(struct strlist){0});
    int result = test->argv.count ? supervise_run(&ended, &command)
                                  : error_set("the fixture's test %s was not built", test->name);
    if (result == 0 && ended.end != SUPERVISED_OK)
        result = error_set("the fixture's test %s %s", test->name, ended.reason);
    supervised_result_free(&ended);
    supervised_command_free(&command);
    return result;
}

int ctest_set_up(const struct ctest_list *list, const struct ctest_test *test,
                 const struct supervised_command *like)
{
    /* A fixture may need others. Those that were found last run first. */
    struct strlist fixtures = {0};
    size_t *order = xcalloc(list->count, sizeof(*order));
    bool *is_found = xcalloc(list->count, sizeof(*is_found));
    size_t count = 0, before = SIZE_MAX;
    strlist_add_list(&fixtures, &test->needs);
    while (before != count) {
        const size_t known = fixtures.count;
        before = count;
        for (size_t i = list->count; i-- > 0;) {
            if (is_found[i] ||
                !sets_up_any(&list->items[i], &(struct strlist){fixtures.items, known}))
                continue;
            is_found[i] = true;
            order[count++] = i;
            strlist_add_list(&fixtures, &list->items[i].needs);
        }
    }
    int result = 0;
    while (count > 0 && result == 0)
        result = run_set_up(&list->items[order[--count]], like);
    free(is_found);
    free(order);
    strlist_free(&fixtures);
    return result;
}
