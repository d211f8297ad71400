#include "util/interrupt.h"

#include <signal.h>

#include "util/error.h"

/* A signal handler has nowhere else to write. */
static volatile sig_atomic_t pending;

static void note_signal(int signal_number)
{
    pending = signal_number;
}

void interrupt_catch_signal(int signal_number)
{
    const struct sigaction action = {.sa_handler = note_signal};
    sigaction(signal_number, &action, NULL);
}

void interrupt_catch(void)
{
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        interrupt_catch_signal(SIGHUP);
    interrupt_catch_signal(SIGINT);
    interrupt_catch_signal(SIGTERM);
}

int interrupt_pending(void)
{
    return pending;
}

int interrupt_check(void)
{
    return pending ? error_set_code(ERROR_INTERRUPTED, "interrupted") : 0;
}

void interrupt_clear(void)
{
    pending = 0;
}

void interrupt_pass_on(void)
{
    if (!pending)
        return;
    signal(pending, SIG_DFL);
    raise(pending);
}
