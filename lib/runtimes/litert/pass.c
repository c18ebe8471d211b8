#include "runtimes/litert/pass.h"

#include "map/handles.h"
#include "runtimes/litert/reader.h"
#include "runtimes/litert/steps.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct walker {
    dhi_litert_subgraph *subgraph;
    dhi_sites rows;
    dhi_litert_pass pass;
    dhi_arena *arena;
    dhm_error *error;
} walker;

static dhi_litert_kind kind_of(const walker *self, size_t row) {
    return dhi_litert_detail(self->rows.items[row])->kind;
}

DHI_PRINTF(3, 4)
static void add_misfits(dhi_litert_reading *reading, size_t count, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!reading->misfits)
        (void)vsnprintf(reading->why, sizeof reading->why, format, arguments);
    va_end(arguments);
    reading->misfits += count;
}

/* A table may add a kernel's own words to the type, after a slash. */
static bool is_row_of(const dhi_site *row, const dhm_node *node) {
    dhi_str type = dhi_str_of(row->type);
    bool is_same_op =
        dhi_str_strip_prefix(&type, node->info.op) && (!type.size || type.data[0] == '/');
    if (!is_same_op && !dhi_str_starts(dhi_str_of(node->info.op), DHI_TFL_NEW_OP))
        return false;
    dhi_str tensors;
    dhi_str number;
    return !dhi_litert_detail(row)->names_tensors || strstr(node->info.name, DHI_TFL_RENAMED) ||
           !dhi_litert_split_name(dhi_str_of(row->what.name), &tensors, &number) || !tensors.size ||
           dhi_str_starts(tensors, node->info.name);
}

dhi_litert_operator *dhi_litert_operator_of(const dhi_litert_subgraph *subgraph,
                                            const dhi_site *row) {
    uint32_t index = dhi_litert_detail(row)->index;
    return index < subgraph->count && is_row_of(row, subgraph->by_index[index]->node)
               ? subgraph->by_index[index]
               : NULL;
}

static void read_builtin(walker *self, size_t at, dhi_litert_reading *reading) {
    const dhi_site *row = self->rows.items[at];
    uint32_t index = dhi_litert_detail(row)->index;
    dhi_litert_operator *own =
        index < self->subgraph->count ? self->subgraph->by_index[index] : NULL;
    if (own && dhi_litert_operator_of(self->subgraph, row)) {
        own->is_logged = true;
        reading->verdicts[at] =
            (dhi_xnn_verdict){.handles = &own->node->info.handle, .handle_count = 1};
        reading->fitting++;
        return;
    }
    add_misfits(reading, 1,
                "operator %" PRIu32 " ran as %.120s, but the model has %.60s %.120s there", index,
                row->what.name, own ? own->node->info.op : "no",
                own ? own->node->info.name : "operator");
    /* Composites that nest add operators that we do not number. */
    reading->contradicted += own || !self->subgraph->has_copies;
}

static dhm_status keep_verdicts(walker *self, const dhi_xnn_verdict *by_number, size_t first,
                                size_t end, dhi_litert_reading *reading) {
    for (size_t i = first; i < end; i++) {
        const dhi_litert_site *detail = dhi_litert_detail(self->rows.items[i]);
        dhi_xnn_verdict *verdict = &reading->verdicts[i];
        *verdict = detail->is_merged ? (dhi_xnn_verdict){0} : by_number[detail->index];
        DHI_TRY(dhi_allocated(dhi_handles_keep(self->arena, verdict->handles, verdict->handle_count,
                                               &verdict->handles, &verdict->handle_count),
                              self->error));
    }
    reading->fitting += end - first;
    return DHM_OK;
}

/* Reads the partition that starts at place `*at` of the order, and moves both places past it. */
static dhm_status read_partition(walker *self, size_t *at, size_t *row,
                                 dhi_litert_reading *reading) {
    dhi_litert_operator *const *operators = self->subgraph->order + *at;
    size_t count = 0;
    while (*at + count < self->subgraph->count && !operators[count]->is_builtin)
        count++;
    size_t first = *row;
    while (*row < self->rows.count && kind_of(self, *row) == DHI_LITERT_DELEGATED)
        ++*row;
    *at += count;
    dhi_sites rows = {self->rows.items + first, *row - first};
    dhi_litert_fit fit;
    dhm_status status =
        dhi_litert_fit_partition(&self->pass, operators, count, rows, &fit, self->error);
    size_t weight = rows.count ? rows.count : 1;
    if (status == DHM_OK && fit.inference.verdicts)
        status = keep_verdicts(self, fit.inference.verdicts, first, *row, reading);
    else
        add_misfits(reading, weight, "the partition from %.80s does not align: %.280s",
                    operators[0]->node->info.name, fit.inference.why);
    reading->contradicted += fit.is_contradicted ? weight : 0;
    dhi_arena_free(&fit.inference.arena);
    return status;
}

/* Withdraws what was inferred. A builtin's row stands, since it states its operator. */
static void withdraw(const walker *self, dhi_litert_reading *reading) {
    for (size_t i = 0; i < self->rows.count; i++)
        if (kind_of(self, i) == DHI_LITERT_DELEGATED)
            reading->verdicts[i] = (dhi_xnn_verdict){0};
}

static bool is_logged_at(const walker *self, const dhi_litert_operator *own, size_t row) {
    return row < self->rows.count && kind_of(self, row) == DHI_LITERT_OPERATOR &&
           self->subgraph->by_index[dhi_litert_detail(self->rows.items[row])->index] == own;
}

static dhm_status read_partitions(walker *self, bool clusters, dhi_litert_reading *reading) {
    const dhi_litert_subgraph *subgraph = self->subgraph;
    dhi_litert_lay_out(self->subgraph, clusters);
    self->pass.merged.count = 0;
    size_t row = 0;
    size_t at = 0;
    while (at < subgraph->count) {
        if (!subgraph->order[at]->is_builtin) {
            DHI_TRY(read_partition(self, &at, &row, reading));
            continue;
        }
        if (subgraph->order[at]->is_logged && !is_logged_at(self, subgraph->order[at], row++))
            break;
        at++;
    }
    if (at < subgraph->count || row < self->rows.count)
        add_misfits(reading, self->rows.count,
                    "the operators ran in an order that its edges do not give");
    /* Where most fails, the rest is likely to be small partitions that any similar model has. */
    if (reading->misfits >= reading->fitting)
        withdraw(self, reading);
    return DHM_OK;
}

static bool follows_model_order(const dhi_litert_subgraph *subgraph) {
    for (size_t i = 0; i < subgraph->count; i++)
        if (subgraph->order[i] != &subgraph->operators[i])
            return false;
    return true;
}

/* A trace does not say whether clustering was on, so where both layouts fit they must agree. */
static dhm_status read_either_layout(walker *self, dhi_litert_reading *reading) {
    dhi_litert_reading plain = *reading;
    plain.verdicts =
        dhi_arena_copy(self->arena, reading->verdicts, self->rows.count, sizeof *plain.verdicts);
    DHI_TRY(dhi_allocated(plain.verdicts, self->error));
    DHI_TRY(read_partitions(self, true, reading));
    if (follows_model_order(self->subgraph))
        return DHM_OK;
    DHI_TRY(read_partitions(self, false, &plain));
    if (plain.misfits < reading->misfits)
        *reading = plain;
    else if (plain.misfits == reading->misfits)
        for (size_t i = 0; i < self->rows.count; i++)
            reading->verdicts[i] = dhi_xnn_agree(reading->verdicts[i], plain.verdicts[i]);
    return DHM_OK;
}

dhm_status dhi_litert_read_pass(dhi_litert_subgraph *subgraph, dhi_sites rows, dhi_arena *arena,
                                dhi_litert_reading *reading, dhm_error *error) {
    walker self = {subgraph, rows, .arena = arena, .error = error};
    *reading = (dhi_litert_reading){
        .verdicts = dhi_arena_alloc(arena, rows.count, sizeof *reading->verdicts)};
    DHI_TRY(dhi_allocated(reading->verdicts, error));
    for (size_t i = 0; i < subgraph->count; i++)
        subgraph->operators[i].is_logged = false;
    bool has_xnnpack = false;
    bool has_opaque_node = false; /* which does not say what operators it holds */
    for (size_t i = 0; i < rows.count; i++) {
        if (kind_of(&self, i) == DHI_LITERT_OPERATOR)
            read_builtin(&self, i, reading);
        has_opaque_node |= kind_of(&self, i) == DHI_LITERT_PARTITION;
        if (kind_of(&self, i) != DHI_LITERT_DELEGATED)
            continue;
        dhi_xnn_name name = dhi_litert_parse_name(rows.items[i]->type);
        has_xnnpack |= name.types != 0;
        self.pass.runs_halves |=
            (name.takes >> DHI_XNN_F16 & 1) && !(name.takes >> DHI_XNN_F32 & 1);
    }
    if (reading->misfits || has_opaque_node || !has_xnnpack)
        return DHM_OK;
    dhm_status status = read_either_layout(&self, reading);
    free(self.pass.merged.items);
    return status;
}
