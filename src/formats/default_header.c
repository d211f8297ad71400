#include "formats/default_header.h"

#include "util/file.h"

char *format_job_name(const char *path)
{
    const char *base = path_base(path);
    const char *dot = strrchr(base, '.');
    return xstrndup(base, dot && dot != base ? (size_t)(dot - base) : strlen(base));
}

void format_complete_header(struct profile_header *header, const struct input *input,
                            const struct format_options *options)
{
    if (!header->job)
        header->job = options->job ? xstrdup(options->job) : format_job_name(input->name);
    if (!header->collector)
        header->collector = xstrdup("import");
}

struct profile *format_add_profile(struct profile_list *out, const struct input *input,
                                   const struct format_options *options)
{
    struct profile *profile = profile_list_add(out);
    format_complete_header(&profile->header, input, options);
    return profile;
}
