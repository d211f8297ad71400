/*
 * Stopping in good order. After interrupt_catch, Ctrl-C and its kin set a flag and break blocking
 * calls; loops that take long look at the flag and return ERROR_INTERRUPTED.
 */
#ifndef PERF_UTIL_INTERRUPT_H
#define PERF_UTIL_INTERRUPT_H

/* Catches SIGINT, SIGTERM and SIGHUP (unless nohup ignores it). */
void interrupt_catch(void);
/* Makes one more signal an interrupt. */
void interrupt_catch_signal(int signal_number);
/* The signal that asked us to stop, or 0. */
int interrupt_pending(void);
/* 0, or ERROR_INTERRUPTED with its message set. */
int interrupt_check(void);
void interrupt_clear(void);
/* Dies of the pending signal, if there is one, so that a calling shell stops as well. */
void interrupt_pass_on(void);

#endif
