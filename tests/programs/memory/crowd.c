/*
 * usage: crowd CHILDREN
 *
 * Starts children that allocate, in a run that has room for just one more process. The ledger's
 * count is set directly, as so many processes would take minutes.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collectors/runtime/memory/ledger.h"

static void allocate(void)
{
    void *volatile block = malloc(1);
    free(block);
}

int main(int argc, char **argv)
{
    const char *path = getenv(LEDGER_VARIABLE);
    if (argc != 2 || !path)
        return 2;
    struct ledger *ledger =
        mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
    if (ledger == MAP_FAILED)
        return 2;
    allocate();
    ledger->account_count = LEDGER_ACCOUNTS_MAX - 1;
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        if (fork() == 0) {
            allocate();
            _exit(0);
        }
        wait(NULL);
    }
    return 0;
}
