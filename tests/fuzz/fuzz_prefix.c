/* Fuzzes logs with rank labels and timestamps, under --prefix and --step. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct pipeline_options options = {
        .prefix_expression = "(?<time>[0-9:.]*) ?r(?<rank>\\w*) \\| ",
        .step_expression = "^step",
    };
    fuzz_log(bytes, size, &options);
    return 0;
}
