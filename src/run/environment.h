/* What a job takes from the user's environment. Its values are never stored as text. */
#ifndef PERF_RUN_ENVIRONMENT_H
#define PERF_RUN_ENVIRONMENT_H

#include "run/job.h"

/* Those of a job's `env` that reach its build; it ends in NULL. */
extern const char *const environment_build_variables[];

/* Adds a condition for each inherited variable that shapes the job's build or its runs. */
void environment_add_conditions(struct strlist *conditions, const struct job *job);
/* Puts ${NAME} in place of each value that the profile's texts repeat. */
void environment_hide_values(struct profile *profile, const struct job *job);
/* The same in its failure and warnings alone, so that its series still match those of its runs. */
void environment_hide_in_messages(struct profile *profile, const struct job *job);
/* The same in a text such as a command that a shell has expanded already, for variables named like
 * secrets. */
void environment_hide_secrets(char **command);

#endif
