/* 'perf status --doctor': what makes measurements noisy or impossible. It changes nothing. */
#ifndef PERF_CLI_DOCTOR_H
#define PERF_CLI_DOCTOR_H

#include "cli/output.h"
#include "plugin/checkup.h"

/* The machine, the installation, and the project if we are in one. */
void doctor_examine(struct checkup *out);
void doctor_report(struct output *output, const struct checkup *checkup);

#endif
