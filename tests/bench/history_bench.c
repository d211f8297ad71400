/*
 * usage: history_bench RUNS <COMMITS | git fast-import
 *
 * Prints a whole store, with a profile like the time collector's for each "COMMIT TREE TIME" on
 * stdin, oldest first. Writing it object by object would take minutes.
 */
#include <git2.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "profile/encoding.h"
#include "store/internal.h"
#include "util/error.h"
#include "util/number.h"
#include "util/random.h"

enum { COMMITS_PER_STEP = 97, PAGE_BYTES = 4096 };

struct measured_commit {
    char id[STORE_ID_LENGTH + 1], tree[STORE_ID_LENGTH + 1];
    int64_t time;
};

static bool read_commit(struct measured_commit *out)
{
    char time[24];
    return scanf("%40s %40s %23s", out->id, out->tree, time) == 3 &&
           number_parse_int(&out->time, time);
}

/* As fine as the kernel reports each: nanoseconds, microseconds and pages. */
static void add_run(struct profile *profile, double level_ns, struct random *random)
{
    const int64_t wall = (int64_t)(level_ns * (1 + random_unit(random) / 10));
    const int64_t cpu_us = (int64_t)((double)wall * (0.97 + random_unit(random) / 50) / 1000);
    const int64_t system_us = (int64_t)((double)cpu_us * random_unit(random) / 5);
    const int64_t pages = 2000 + (int64_t)(random_unit(random) * 50);
    const struct {
        const char *metric, *unit;
        bool is_detail;
        int64_t value;
    } samples[] = {
        {"wall", "ns", false, wall},
        {"cpu", "ns", true, cpu_us * 1000},
        {"user", "ns", true, (cpu_us - system_us) * 1000},
        {"system", "ns", true, system_us * 1000},
        {"rss", "B", false, pages * PAGE_BYTES},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct series *series = profile_series(profile, "work", samples[i].metric, samples[i].unit);
        series->traits.is_detail = samples[i].is_detail;
        series_add(series, (double)samples[i].value);
    }
}

static int print_profile(const struct measured_commit *commit, int64_t number, int64_t runs)
{
    struct random random = {(uint64_t)number};
    struct profile profile = {
        .header = {.commit = xstrdup(commit->id),
                   .tree = xstrdup(commit->tree),
                   .commit_time = commit->time,
                   .time_ns = (commit->time + 1) * 1000000000 + number * 1000,
                   .job = xstrdup("work"),
                   .command = xstrdup("/bin/true"),
                   .collector = xstrdup("time"),
                   .machine = xstrdup("bench"),
                   .compiler = xstrdup("cc (Debian 12.2.0-14+deb12u1) 12.2.0"),
                   .kernel = xstrdup("Linux 6.1.0-18-amd64")}};
    strlist_take(&profile.header.options, xformat("runs=%" PRId64, runs));
    const double level_ns = number / COMMITS_PER_STEP % 2 ? 30e6 : 20e6;
    for (int64_t run = 0; run < runs; run++)
        add_run(&profile, level_ns, &random);
    struct buffer blob = {0};
    git_oid id;
    int result = profile_encode(&blob, &profile, NULL);
    if (!result && git_odb_hash(&id, blob.data, blob.length, GIT_OBJECT_BLOB) < 0)
        result = error_set("cannot hash a profile");
    if (!result) {
        printf("M 100644 inline %.2s/%.2s/%s/%016" PRIx64 "-%s\ndata %zu\n", commit->id,
               commit->id + 2, commit->id + 4, profile_key(&profile.header), git_oid_tostr_s(&id),
               blob.length);
        fwrite(blob.data, 1, blob.length, stdout);
    }
    buffer_free(&blob);
    profile_free(&profile);
    return result;
}

int main(int argc, char **argv)
{
    int64_t runs = 0;
    struct measured_commit commit;
    if (argc != 2 || !number_parse_int(&runs, argv[1]) || !read_commit(&commit)) {
        fputs("usage: history_bench RUNS <COMMITS | git fast-import\n", stderr);
        return 2;
    }
    git_libgit2_init();
    printf("commit %s\ncommitter perf <perf@localhost> %" PRId64 " +0000\n"
           "data <<END\nAdd profiles\n" STORE_EARLIEST_TRAILER "%" PRId64 "\nEND\n"
           "M 100644 inline " STORE_FORMAT_FILE "\ndata <<END\n%d\nEND\n",
           store_ref_name(STORE_SHARED), commit.time, commit.time, STORE_FORMAT);
    int64_t number = 0;
    int result = 0;
    do
        result = print_profile(&commit, number++, runs);
    while (!result && read_commit(&commit));
    if (result)
        fprintf(stderr, "history_bench: %s\n", error_message());
    return result ? 2 : 0;
}
