/* `perf ci` for a change: finding its base, and checking it against that. */
#include <stdlib.h>

#include "cli/ci.h"
#include "util/error.h"
#include "util/number.h"
#include "util/terminal.h"
#include "util/text.h"

/* Whether HEAD is the service's own merge of a pull request into the base. */
static bool is_trial_merge(const struct ci *ci)
{
    const struct ci_event *event = &ci->event;
    const struct commit *head = &ci->head;
    return *head->merged_parent.hex && !text_equal(head->id.hex, event->proposed.hex) &&
           (text_equal(head->merged_parent.hex, event->proposed.hex) ||
            text_equal(head->id.hex, event->merged.hex));
}

static int find_base(struct object_id *out, const struct ci *ci)
{
    /* The event's own base may be older than the one that was merged, by others' changes. */
    if (is_trial_merge(ci)) {
        *out = ci->head.parent;
        return 0;
    }
    return ci->event.base ? clone_find_revision(out, &ci->clone, ci->event.base)
                          : clone_find_branch(out, &ci->clone, ci->event.base_branch);
}

static int find_merge_base(struct object_id *out, const struct ci *ci)
{
    struct object_id base;
    if (find_base(&base, ci) < 0 || clone_fetch_range(&ci->clone, &base, &ci->head.id) < 0)
        return ERROR_FAILED;
    char *line = repo_git_line(ci->clone.repo, GIT_ARGS("merge-base", base.hex, ci->head.id.hex));
    const bool is_found = line && object_id_parse(out, line);
    free(line);
    return is_found ? 0
                    : error_set("HEAD and its base %.*s have no common ancestor", SHORT_ID_LENGTH,
                                base.hex);
}

int ci_check_change(struct ci *ci)
{
    const struct object_id *head = &ci->head.id;
    const struct object_id *proposed = &ci->event.proposed;
    struct object_id base;
    if (find_merge_base(&base, ci) < 0)
        return ERROR_FAILED;
    if (text_equal(base.hex, head->hex) && *proposed->hex && !text_equal(proposed->hex, head->hex))
        return error_set("HEAD is a commit of the base; check out the pull request, %.*s",
                         SHORT_ID_LENGTH, proposed->hex);
    if (text_equal(base.hex, head->hex))
        return ci_end_with_note(
            ci, xformat("The base has %.*s already, so there is no change to check.",
                        SHORT_ID_LENGTH, head->hex));
    if (ci_may_use_since(ci, &base) && clone_fetch_all(&ci->clone, head) < 0)
        return ERROR_FAILED;
    clone_fetch_submodules(&ci->clone, &base);
    ci_pull(ci);
    terminal_say("checking %.*s against %.*s", SHORT_ID_LENGTH, head->hex, SHORT_ID_LENGTH,
                 base.hex);
    const char *const *arguments = GIT_ARGS("check", base.hex, head->hex);
    int code = ci_run_check(ci, arguments, 0);
    if (code == EXIT_NO_VERDICT && ci->options->retry && ci->retry_budget_ns) {
        terminal_say("trying again with a budget of %s",
                     number_human((double)ci->retry_budget_ns, "ns").text);
        code = ci_run_check(ci, arguments, ci->retry_budget_ns);
    }
    if (code == EXIT_NO_VERDICT)
        annotations_add(&ci->reports.annotations, false, "No verdict on performance",
                        "The change was not judged; the summary says why.");
    /* The forge shows the files of the pull request's own branch. */
    if (is_trial_merge(ci))
        annotations_move(&ci->reports.annotations, ci->clone.repo, head, &ci->head.merged_parent);
    return code;
}
