/* Every way for a call to state its size, each with sizes of its own. Both C99 and C++. */
#include <perf_size.h>
#include <profile_api.h>
#include <stdio.h>

#include "work.h"

struct box {
    size_t count;
};

static void stated(size_t size)
{
    PERF_SIZE(size);
    spin(size);
}
static void watched(struct box *box)
{
    perf_size_use(box);
    spin(box->count);
}
static void set(struct box *box)
{
    perf_size_use(box);
    spin(box->count);
}
static void forgotten(struct box *box)
{
    perf_size_use(box);
    spin(box->count);
}
static void inside_address(struct box *box)
{
    _profapi_using_size_address(box);
    spin(box->count);
}
static void inside_value(struct box *box)
{
    _profapi_using_size_value(box, box->count);
    spin(box->count);
}
static void before_address(const struct box *box)
{
    spin(box->count);
}
static void before_value(const struct box *box)
{
    spin(box->count);
}

static void use_perf_size(size_t scale)
{
    struct box box = {0};
    stated(scale);

    perf_size_watch(&box, &box.count);
    box.count = 2 * scale;
    watched(&box);
    perf_size_forget(&box);
    forgotten(&box);

    perf_size_set(&box, 3 * scale);
    set(&box);
    perf_size_forget(&box);
}

static void use_profile_api(size_t scale)
{
    struct box box = {0};
    _profapi_register_size_address(&box, true, &box.count);
    box.count = 4 * scale;
    inside_address(&box);
    _profapi_unregister_size(&box);

    _profapi_register_size_value(&box, true, 0);
    box.count = 5 * scale;
    inside_value(&box);
    _profapi_unregister_size(&box);

    _profapi_register_size_address(&box, false, &box.count);
    box.count = 6 * scale;
    _profapi_using_size_address(&box);
    before_address(&box);
    _profapi_unregister_size(&box);

    _profapi_register_size_value(&box, false, 0);
    box.count = 7 * scale;
    _profapi_using_size_value(&box, box.count);
    before_value(&box);
    _profapi_unregister_size(&box);
}

int main(void)
{
    for (size_t scale = 100; scale <= 1000; scale += 100) {
        use_perf_size(scale);
        use_profile_api(scale);
    }
    puts("done");
    return 0;
}
