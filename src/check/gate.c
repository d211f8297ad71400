#include "check/gate.h"

#include "check/accepted.h"
#include "check/breaches.h"
#include "check/creep.h"
#include "check/doubts.h"

int gate_judge(struct comparison *out, const struct gate_request *request, const struct target *old,
               const struct target *new)
{
    struct side_configs configs;
    int result = revisions_compare(out, &configs, request, old, new);
    if (result == 0) {
        side_configs_remark(out, &configs, request->job_globs);
        breaches_enforce(out);
        breaches_warn_of_idle_rules(out);
        result = accepted_apply(out, request, old->name, new->name);
    }
    if (result == 0)
        result = creep_judge(out, request, &configs.jobs, new);
    doubts_weigh(out);
    /* The rulings point into the configs. */
    for (size_t i = 0; i < out->change_count; i++)
        out->changes[i].traits.ruling = (struct ruling){0};
    side_configs_free(&configs);
    return result;
}
