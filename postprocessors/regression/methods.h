/* The ways to fit models to a series. Each records models, curves, predictions and notes. */
#ifndef PERF_REGRESSION_METHODS_H
#define PERF_REGRESSION_METHODS_H

#include "postprocessors/regression/study.h"

/* Over the whole range. */
void method_full(const struct study *study);
void method_iterative(const struct study *study);
void method_initial_guess(const struct study *study);

/* In parts. */
void method_interval(const struct study *study);
void method_bisection(const struct study *study);

#endif
