#include "formats/format.h"
#include "formats/units.h"
#include "util/number.h"

static enum format_confidence detect_csv(const char *start)
{
    return strchr(start, ',') ? FORMAT_POSSIBLE : FORMAT_NO;
}

static int read_csv(struct profile *profile, struct input *input,
                    const struct format_options *options)
{
    (void)options;
    struct unit_conversion unit = {NULL, "value", 1};
    struct line line;
    int result = 0;
    while ((result = input_next_line(&line, input)) > 0) {
        char *comma = strchr(line.text, ',');
        double size = 0;
        double value = 0;
        if (!comma || strchr(comma + 1, ','))
            return input_error(input, "expected a size and a value");
        *comma = '\0';
        if (number_parse_real(&size, line.text) && number_parse_real(&value, comma + 1))
            series_add_sized(profile_series(profile, profile->header.job, unit.metric, unit.unit),
                             size, unit_convert(value, unit.factor));
        else if (input->line > 1)
            return input_error(input, "expected two numbers");
        else if (strchr(comma + 1, '_'))
            unit_find(&unit, strrchr(comma + 1, '_') + 1);
    }
    return result;
}

const struct format csv_format = {"csv", "a table of sizes and values", .detect = detect_csv,
                                  .read = read_csv};
