/* usage: scenes SCENE. Control flow that leaves a function other than by returning from it.
 * The tests select the functions whose names begin with `on_`. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

enum { THREADS = 4, ALARMS = 200 };

static const char *scene;
static sigjmp_buf landing;
static volatile sig_atomic_t alarms;

static int is_scene(const char *name)
{
    return strcmp(scene, name) == 0;
}

static void on_step(void)
{
    spin(100);
}

static void steps(int count)
{
    while (count-- > 0)
        on_step();
}

static void *on_thread(void *unused)
{
    steps(10000);
    return unused;
}

static void threads(void)
{
    pthread_t started[THREADS];
    for (int wave = 0; wave < 2; wave++) {
        for (int i = 0; i < THREADS; i++)
            pthread_create(&started[i], NULL, on_thread, NULL);
        for (int i = 0; i < THREADS; i++)
            pthread_join(started[i], NULL);
    }
}

static void on_child(void)
{
    steps(7);
}

static void forks(void)
{
    steps(3);
    if (fork() == 0) {
        on_child();
        _exit(0);
    }
    wait(NULL);
    steps(2);
}

static void on_signal(int number)
{
    if (number == SIGUSR2)
        siglongjmp(landing, 1);
    on_step();
}

static void on_inner(void)
{
    on_step();
    if (is_scene("longjmp"))
        siglongjmp(landing, 1);
    if (is_scene("exit"))
        exit(0);
    if (is_scene("exec"))
        execl("/proc/self/exe", "scenes", "child", (char *)NULL);
    if (is_scene("crash"))
        raise(SIGSEGV);
    if (is_scene("kill"))
        raise(SIGKILL);
    raise(is_scene("signal-jump") ? SIGUSR2 : SIGUSR1);
}

static void on_outer(void)
{
    on_inner();
}

static void on_after(void)
{
    rest_ms(20);
}

static void on_attempt(void)
{
    if (sigsetjmp(landing, 1) == 0)
        on_outer();
    on_after();
}

static void attempts(void)
{
    static char other_stack[1 << 16];
    const stack_t stack = {.ss_sp = other_stack, .ss_size = sizeof(other_stack)};
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    if (is_scene("signal-stack"))
        sigaltstack(&stack, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    steps(5);
    for (int i = 0; i < 3; i++)
        on_attempt();
}

static void on_alarm(int number)
{
    (void)number;
    alarms++;
}

static void on_tick(void)
{
    __asm__ volatile("");
}

/* Most of these signals arrive inside a hook. Prints how many ticks and alarms there were. */
static void storm(void)
{
    const struct itimerval often = {{0, 100}, {0, 100}};
    const struct itimerval never = {{0, 0}, {0, 0}};
    long ticks = 0;
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &often, NULL);
    for (; alarms < ALARMS; ticks++)
        on_tick();
    setitimer(ITIMER_REAL, &never, NULL);
    printf("%ld %d\n", ticks, (int)alarms);
}

static int on_failure(int expected)
{
    const int found = errno;
    errno = expected + 1;
    return found == expected;
}

static void *count_kept_errnos(void *kept)
{
    for (int i = 0; i < 50000; i++) {
        errno = i;
        *(int *)kept += on_failure(i) && errno == i + 1;
    }
    return NULL;
}

/* Prints what a program could notice of the runtime. */
static void observe(int first_errno)
{
    int kept = 0;
    pthread_t thread;
    count_kept_errnos(&kept);
    pthread_create(&thread, NULL, count_kept_errnos, &kept);
    pthread_join(thread, NULL);
    printf("errno %d, kept %d times, next descriptor %d\n", first_errno, kept, dup(0));
    fputs("a complaint\n", stderr);
    exit(42);
}

int main(int argc, char **argv)
{
    const int first_errno = errno;
    scene = argc == 2 ? argv[1] : "";
    if (is_scene("threads"))
        threads();
    else if (is_scene("fork"))
        forks();
    else if (is_scene("child"))
        on_child();
    else if (is_scene("storm"))
        storm();
    else if (is_scene("observe"))
        observe(first_errno);
    else
        attempts();
    return 0;
}
