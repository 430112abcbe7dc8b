/* Detects a host fallback from the debug messages about device images. */
#include "grammars/llvm/plugins.h"

/* Returns whether `parser->name` is not a host plugin's name, nor the address that old releases
 * print instead of a name when they unload an image. */
static bool is_gpu_plugin(struct parser *parser)
{
    static const char *const host_plugins[] = {"x86_64",  "aarch64",   "ppc64", "s390x",
                                               "riscv64", "loongarch", "host",  NULL};
    for (const char *const *plugin = host_plugins; *plugin; plugin++) {
        if (view_find(parser->name, *plugin))
            return false;
    }
    return !view_starts_with(parser->name, "0x");
}

/* Also rejects an empty name. Some releases print none, and then the plugin may be the host's. */
static bool is_named_gpu_plugin(struct parser *parser)
{
    return !view_is_empty(parser->name) && is_gpu_plugin(parser);
}

const struct rule llvm_plugin_rules[] = {
    {"Image @ is compatible with RTL {name}", LLVM_IMAGE_ACCEPTED, .on_match = is_gpu_plugin},
    {"Image @ is NOT compatible with RTL {name}!", LLVM_IMAGE_REJECTED,
     .on_match = is_named_gpu_plugin},
    {"Skipping plugin {name} with no visible devices", LLVM_IMAGE_REJECTED,
     .on_match = is_named_gpu_plugin},
    {"No RTL{?s} found for image *", LLVM_IMAGE_REJECTED},
    {"Incompatible: Processor mismatch *", LLVM_IMAGE_REJECTED},
    {0},
};

void plugin_selection_finish(struct plugin_selection *selection, bool has_failed,
                             const struct emitter *out)
{
    if (selection->gpu_rejected_image && !selection->gpu_accepted_image && !has_failed)
        *out->note_flags |= NOTE_HOST_FALLBACK;
    *selection = (struct plugin_selection){0};
}
