/* Has a static function of the same name as one in twin_one.c. */
#include "work.h"

void call_other_twin(void);

static void twin(void)
{
    spin(2000);
}

void call_other_twin(void)
{
    for (int i = 0; i < 5; i++)
        twin();
}
