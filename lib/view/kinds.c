#include "view/kinds.h"

#include "correlate/work.h"

#include <inttypes.h>

void dhi_key_add(dhi_row_key *key, const void *bytes, size_t size) {
    if (!dhi_vec_reserve(&key->bytes, size)) {
        key->failed = true;
    } else if (size) {
        memcpy(key->bytes.items + key->bytes.count, bytes, size);
        key->bytes.count += size;
    }
}

void dhi_key_add_text(dhi_row_key *key, const char *text) {
    dhi_key_add(key, text ? text : "", text ? strlen(text) + 1 : 0);
    dhi_key_add(key, "\xff", 1);
}

static const char *backend_label(dhi_row_key *key, const dhi_site *site) {
    (void)key;
    if (site->what.backend)
        return site->what.backend;
    if (site->what.match == DHM_MATCH_OVERHEAD)
        return "(framework)";
    if (site->what.match == DHM_MATCH_PARTITION)
        return "(unnamed delegate)";
    return site->key.instruction == DHI_NONE ? "(no backend)" : "(kernels)";
}

/* What a site with no source op is called in the views that are about the source. */
static const char *sourceless_label(dhi_row_key *key, const dhi_site *site) {
    const char *backend = site->what.backend;
    if (site->what.match == DHM_MATCH_UNKNOWN)
        return "(unknown)";
    if (site->what.match == DHM_MATCH_PARTITION)
        return dhi_arena_printf(&key->labels, "(inside %s)", backend ? backend : "a delegate");
    return backend ? dhi_arena_printf(&key->labels, "(%s overhead)", backend) : "(framework)";
}

static const char *kernel_label(dhi_row_key *key, const dhi_site *site) {
    const char *backend = site->what.backend;
    if (dhi_kernel_of(site)) {
        dhi_key_add_text(key, backend);
        return dhi_kernel_of(site);
    }
    if (site->what.match != DHM_MATCH_PARTITION)
        return sourceless_label(key, site);
    return dhi_arena_printf(&key->labels, "(%s calls)", backend ? backend : "delegate");
}

static const char *kernel_of_op_label(dhi_row_key *key, const dhi_site *site) {
    dhi_key_add_text(key, site->what.op);
    dhi_key_add_text(key, site->what.module);
    dhi_key_add_text(key, site->what.frame ? site->what.frame->file : NULL);
    return kernel_label(key, site);
}

static const char *folded_op_label(dhi_row_key *key, const dhi_site *site) {
    const dhm_attribution *what = &site->what;
    dhi_key_add_text(key, key->folded);
    dhi_key_add(key, &key->place, sizeof key->place);
    if (what->match == DHM_MATCH_OVERHEAD && what->op)
        return dhi_arena_printf(&key->labels, "(overhead %s)", what->op);
    return dhi_is_claim(what->match) && what->op ? what->op : kernel_label(key, site);
}

static const char *op_label(dhi_row_key *key, const dhi_site *site) {
    const dhm_attribution *what = &site->what;
    if (key->folded)
        return folded_op_label(key, site);
    if (dhi_is_claim(what->match)) {
        dhi_key_add(key, what->handles, what->handle_count * sizeof *what->handles);
        if (!what->handle_count && what->node_count)
            dhi_key_add(key, &what->nodes[0]->number, sizeof(size_t));
        if (what->node_count || !what->handle_count)
            return what->op ? what->op : what->name;
        return dhi_arena_printf(&key->labels, "handle %" PRIu32 "%s", what->handles[0],
                                what->handle_count > 1 ? " + more" : "");
    }
    if (what->match == DHM_MATCH_OVERHEAD) {
        dhi_key_add(key, what->serves, what->serves_count * sizeof *what->serves);
        if (!what->backend && !what->serves_count && site->role == DHI_ROLE_WORK &&
            site->key.instruction == DHI_NONE)
            return site->type ? site->type : what->name;
        if (!what->serves_count || !what->op)
            return sourceless_label(key, site);
        return dhi_arena_printf(&key->labels, "(overhead %s)", what->op);
    }
    /* With no source op to gather under, each event stands for itself. */
    const int64_t place[] = {what->instruction, site->key.ordinal};
    dhi_key_add(key, place, sizeof place);
    if (site->role == DHI_ROLE_DELEGATE_CALL)
        return dhi_arena_printf(&key->labels, "(%s call %" PRId64 ")",
                                what->backend ? what->backend : "delegate", what->instruction);
    return site->kernel ? site->kernel : dhi_readable_name(what);
}

static const char *type_label(dhi_row_key *key, const dhi_site *site) {
    const dhm_attribution *what = &site->what;
    if (dhi_is_claim(what->match) && what->op)
        return what->op;
    if (what->match == DHM_MATCH_OVERHEAD || site->role == DHI_ROLE_DELEGATE_CALL)
        return sourceless_label(key, site);
    return site->type ? site->type : what->name;
}

static const char *module_label(dhi_row_key *key, const dhi_site *site) {
    const char *module = site->what.module;
    if (dhi_is_claim(site->what.match))
        return !module ? "(no module)" : module[0] ? module : "(model)";
    const char *label = sourceless_label(key, site);
    if (label && site->what.match == DHM_MATCH_PARTITION && module && module[0])
        return dhi_arena_printf(&key->labels, "%s %s", module, label);
    return label;
}

static const char *line_label(dhi_row_key *key, const dhi_site *site) {
    if (!dhi_is_claim(site->what.match))
        return sourceless_label(key, site);
    dhi_key_add_text(key, site->what.frame ? site->what.frame->file : NULL);
    return site->what.source ? site->what.source : "(no source line)";
}

const dhi_view_kind dhi_kernels_of_ops = {"kernel", "KERNEL", kernel_of_op_label};

const dhi_view_kind *dhi_view_kind_of(dhm_by by) {
    static const dhi_view_kind kinds[] = {
        [DHM_BY_OP] = {"op", "OP", op_label,
                       DHI_VIEW_OF_MEMBERS | DHI_VIEW_NAMED_BY_OPS | DHI_VIEW_SHOWS_MODULE |
                           DHI_VIEW_SHOWS_SOURCE | DHI_VIEW_COMPARES | DHI_VIEW_SHOWS_KERNELS},
        [DHM_BY_EVENT] = {"event", "EVENT", NULL,
                          DHI_VIEW_OF_EVENTS | DHI_VIEW_SHOWS_OP | DHI_VIEW_SHOWS_MODULE},
        [DHM_BY_TYPE] = {"type", "TYPE", type_label,
                         DHI_VIEW_NAMED_BY_OPS | DHI_VIEW_COMPARES | DHI_VIEW_SHOWS_KERNELS},
        [DHM_BY_MODULE] = {"module", "MODULE", module_label,
                           DHI_VIEW_NESTS | DHI_VIEW_SHOWS_OP | DHI_VIEW_SHOWS_SOURCE |
                               DHI_VIEW_COMPARES},
        [DHM_BY_LINE] = {"line", "LINE", line_label, DHI_VIEW_SHOWS_OP | DHI_VIEW_SHOWS_MODULE},
        [DHM_BY_BACKEND] = {"backend", "BACKEND", backend_label, DHI_VIEW_MIXES_MATCHES},
        [DHM_BY_KERNEL] = {"kernel", "KERNEL", kernel_label,
                           DHI_VIEW_MIXES_MATCHES | DHI_VIEW_SHOWS_OP | DHI_VIEW_COMPARES},
    };
    return (size_t)by < DHI_COUNT(kinds) ? &kinds[by] : NULL;
}

const char *dhm_by_name(dhm_by by) {
    return dhi_view_kind_of(by) ? dhi_view_kind_of(by)->name : NULL;
}
