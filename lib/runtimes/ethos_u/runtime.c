/* Arm's Ethos-U, as its compiler estimates it. What the device logs is ExecuTorch's to read. */
#include "runtimes/ethos_u/vela.h"
#include "runtimes/registry.h"

extern const struct dhi_reader dhi_vela_reader, dhi_vela_csv_reader;
extern const dhi_backend dhi_vela_backend;

static bool calls_ethos_u(const dhm_method *method) {
    for (size_t i = 0; i < method->instructions.count; i++)
        if (dhi_is_ethos_u_call(&method->instructions.items[i]->call))
            return true;
    return false;
}

/* Origins hold addresses that differ with each export, so only the methods that need them keep
 * them. */
static void forget_idle_origins(dhm_map *map) {
    for (size_t i = 0; i < map->methods.count; i++) {
        const dhm_method *method = map->methods.items[i];
        size_t count = calls_ethos_u(method) ? 0 : method->nodes.count;
        for (size_t j = 0; j < count; j++)
            if (dhi_has_vela_origin(method->nodes.items[j]))
                method->nodes.items[j]->info.origin = NULL;
    }
}

const dhi_runtime dhi_ethos_u_runtime = {
    .readers = {&dhi_vela_reader, &dhi_vela_csv_reader},
    .backends = {&dhi_vela_backend},
    .file_kinds = {{4, "TOSA", "a TOSA graph", DHI_FILE_OTHER}},
    .mend_map = forget_idle_origins,
    .unread = {{{"accelerator_configuration", "cycles_total"},
                "this is Vela's summary, which has no layers; pass out_debug.xml or the per-layer "
                "CSV, which --enable-debug-db and --verbose-performance write"},
               {{"NNG Operator", "Op Cycles"},
                "this is Vela's printed table; pass out_debug.xml or the per-layer CSV"}}};
