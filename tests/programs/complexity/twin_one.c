/* Has a static function of the same name as one in twin_two.c. */
#include "work.h"

void call_other_twin(void);

static void twin(void)
{
    spin(1000);
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        twin();
    call_other_twin();
    return 0;
}
