#include "runtimes/executorch/xnnpack/releases.h"

/* These copy bytes or convert them, whatever the processor. */
#define NEVER_WIDENED (DHI_XNN_MOVES | DHI_XNN_CONCATENATES | DHI_XNN(SLICE) | DHI_XNN(PAD))

typedef struct runtime_lister {
    dhi_xnn_types on_halves; /* the types that work on 16-bit numbers here */
    bool has_bf16_product, has_spread;
    dhi_xnn_runtimes *runtimes;
    bool failed;
} runtime_lister;

static void add_runtime(runtime_lister *self, dhi_xnn_runtime runtime) {
    self->failed |= !dhi_vec_push(self->runtimes, runtime);
}

/* ExecuTorch narrows the result of a bf16 linear op itself, and from 1.6 that of bmm too. */
static void add_widening(runtime_lister *self, dhi_xnn_types native) {
    dhi_xnn_runtime runtime = {.widened = self->on_halves & ~native};
    if (runtime.widened)
        add_runtime(self, runtime);
    if (!self->has_bf16_product)
        return;
    runtime.narrowed = DHI_XNN(FULLY_CONNECTED);
    add_runtime(self, runtime);
    runtime.narrowed = DHI_XNN_PRODUCTS;
    add_runtime(self, runtime);
}

/* The first sweep ends with the converts that widen. An operator with a 16-bit kernel either runs
 * before them, or is downstream of a widened one and widened anyway. */
static void add_widenings(runtime_lister *self, const dhi_xnn_name *names, size_t count) {
    dhi_xnn_types native = 0;
    bool has_unknown = false;
    for (size_t i = 0; i < count && names[i].types != DHI_XNN(CONVERT); i++) {
        if (!names[i].types && !has_unknown) /* it may be the first convert */
            add_widening(self, native);
        has_unknown |= !names[i].types;
        native |= names[i].types;
    }
    add_widening(self, native);
    /* An event of unknown name may be any one of the other types, with a 16-bit kernel. */
    for (dhi_xnn_types type = 1; has_unknown && type; type <<= 1)
        if (type & self->on_halves & ~native)
            add_widening(self, native | type);
}

static void add_packings(runtime_lister *self, const dhi_xnn_name *names, size_t count) {
    unsigned data = 0;
    for (size_t i = 0; i < count; i++)
        data |= names[i].types == DHI_XNN(PACK) ? names[i].takes : 0;
    if (!data)
        return;
    add_runtime(self, (dhi_xnn_runtime){.packing = DHI_XNN_PACKS_IN_PLACE, .packed_data = data});
    add_runtime(self, (dhi_xnn_runtime){.packing = DHI_XNN_PACKS_LATE, .packed_data = data});
}

dhm_status dhi_xnn_possible_runtimes(const dhi_xnn_graph *graph, const dhi_xnn_name *names,
                                     size_t count, dhi_xnn_runtimes *runtimes, dhm_error *error) {
    runtime_lister self = {.runtimes = runtimes};
    for (const dhi_xnn_op *op = graph->ops; op < graph->ops + graph->count; op++) {
        if (op->step && (dhi_xnn_is_half(op->traits.takes) || dhi_xnn_is_half(op->traits.gives)))
            self.on_halves |= DHI_XNN_SET(op->runs_as) & ~NEVER_WIDENED;
        self.has_bf16_product |=
            dhi_xnn_is(op, DHI_XNN_PRODUCTS) && op->traits.takes == DHI_XNN_BF16;
        self.has_spread |= op->runs_as == DHI_XNN_SPREAD_SCALE;
    }
    add_runtime(&self, (dhi_xnn_runtime){0});
    if (self.has_spread)
        add_runtime(&self, (dhi_xnn_runtime){.spreads_scales = true});
    if (self.on_halves)
        add_widenings(&self, names, count);
    add_packings(&self, names, count);
    return dhi_allocated(!self.failed, error);
}
