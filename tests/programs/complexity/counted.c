/* usage: counted SCENE N. Calls whose instructions are known. */
#include <dlfcn.h>
#include <perf_size.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile long sink;
static pthread_barrier_t all_alive;

__attribute__((noinline)) static void tiny(void)
{
    sink = 1;
}

/* Each turn is a store, a step, and a branch with or without a comparison. */
__attribute__((noinline)) void walk(long turns)
{
    for (long i = 0; i < turns; i++)
        sink = 1;
}

__attribute__((noinline)) static void chatter(long calls)
{
    for (long i = 0; i < calls; i++)
        tiny();
}

__attribute__((noinline)) static void scan(const char *text, long length)
{
    PERF_SIZE(length);
    sink = (long)strlen(text);
}

static void *walk_often(void *turns)
{
    pthread_barrier_wait(&all_alive);
    for (int i = 0; i < 50; i++)
        walk(*(long *)turns);
    return NULL;
}

static void run_threads(unsigned count, long turns)
{
    pthread_t threads[100];
    pthread_barrier_init(&all_alive, NULL, count);
    for (unsigned i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, walk_often, &turns);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    const char *scene = argv[1];
    const long n = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(scene, "threads") == 0) {
        run_threads((unsigned)n, 10000);
    } else if (strcmp(scene, "chatter") == 0) {
        chatter(n);
    } else if (strcmp(scene, "unsteady") == 0) {
        walk(n + getpid() % 10000);
    } else if (strcmp(scene, "scan") == 0) {
        char *text = calloc((size_t)n + 1, 1);
        for (long length = 1000; length <= n; length *= 2)
            scan(memset(text, 'x', (size_t)length), length);
        free(text);
#ifdef LOADS
    } else if (strcmp(scene, "load") == 0) {
        for (int i = 0; i < 3; i++) {
            void *library = dlopen("./library.so", RTLD_NOW);
            ((void (*)(long))dlsym(library, "walk"))(n);
            dlclose(library);
            walk(n);
        }
#endif
    } else {
        for (long i = 0; i < 7; i++)
            walk(n);
    }
    return 0;
}
