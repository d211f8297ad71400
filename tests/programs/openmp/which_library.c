/* Fails unless its OpenMP library has the first argument in its path. Further ones are a child's.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 2)
        return execv(argv[2], argv + 2);
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    Dl_info library;
    return argc < 2 || !threads || !dladdr(dlsym(RTLD_DEFAULT, "omp_get_thread_num"), &library) ||
           !strstr(library.dli_fname, argv[1]);
}
