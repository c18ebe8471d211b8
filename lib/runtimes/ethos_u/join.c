/* Finds the source op of each TOSA operator, and the delegate call that the operators make up.
 *
 * Most operators name their origin. A TABLE, which computes an activation, does not. Its constant
 * is called after a node, but each partition numbers its nodes anew, so only the kind of op is
 * taken from that. The node is then the one of that kind which follows the same op:
 *
 *     TOSA:    CONV2D (handle 12) ► RESCALE ► TABLE (b_aten_sigmoid_default_table_constant)
 *     record:  convolution (12) ► quantize ► dequantize ► aten_sigmoid_default_3 (13)
 */
#include "map/handles.h"
#include "map/op_names.h"
#include "runtimes/ethos_u/vela.h"

#include <stdio.h>

/* What the TOSA operators do for a handle. */
enum { HAS_OPERATOR = 1, HAS_WORK = 2 };

typedef struct joiner {
    dhi_vela_partition *partition;
    dhi_tosa_op *ops;
    size_t op_count;
    dhi_table origins; /* origin -> a node that has it */
    dhi_table uses;    /* handle -> the flags above */
    dhi_table places;  /* see place_of */
    dhi_index index;
    dhm_handle *op_feeders, *node_feeders; /* the handle of the last op before each that works */
    dhm_error *error;
} joiner;

/* The source ops of one kind that follow one op. */
typedef struct place {
    const dhm_node *node;
    size_t nodes;
} place;

static bool is_among(const dhm_node *node, const char *const *stems, size_t count) {
    return dhi_str_among(node->op.stem, stems, count);
}

static bool is_view(const dhm_node *node) {
    static const char *const stems[] = {"view", "squeeze", "unsqueeze", "clone", "alias"};
    return is_among(node, stems, DHI_COUNT(stems));
}

static bool is_clamp(const dhm_node *node) {
    static const char *const stems[] = {"relu", "hardtanh", "clamp"};
    return is_among(node, stems, DHI_COUNT(stems));
}

static bool only_moves(const dhi_tosa_op *op) {
    return op->code == DHI_TOSA_TRANSPOSE || op->code == DHI_TOSA_RESHAPE;
}

static size_t use_of(const joiner *self, dhm_handle handle) {
    const dhi_slot *slot = dhi_table_find(&self->uses, &handle, sizeof handle);
    return slot ? slot->number : 0;
}

static dhm_status list_origins(joiner *self, const dhm_map *map) {
    for (size_t i = 0; i < map->methods.count; i++)
        for (size_t j = 0; j < map->methods.items[i]->nodes.count; j++) {
            dhm_node *node = map->methods.items[i]->nodes.items[j];
            if (!node->info.has_handle || !dhi_has_vela_origin(node))
                continue;
            const char *origin = node->info.origin;
            bool added;
            dhi_slot *slot = dhi_table_put(&self->origins, origin, strlen(origin), &added);
            DHI_TRY(dhi_allocated(slot, self->error));
            const dhm_node *other = slot->pointer;
            /* An origin that has two handles, or is in two methods, settles nothing. */
            bool agrees = other && other->info.handle == node->info.handle &&
                          other->graph->method == node->graph->method;
            slot->pointer = added || agrees ? node : NULL;
        }
    return DHM_OK;
}

static dhm_status follow_origins(joiner *self) {
    dhi_vela_partition *partition = self->partition;
    for (dhi_tosa_op *op = self->ops; op < self->ops + self->op_count; op++) {
        const dhi_slot *found =
            op->origin ? dhi_table_find(&self->origins, op->origin, strlen(op->origin)) : NULL;
        const dhm_node *node = found ? found->pointer : NULL;
        op->match = DHM_MATCH_PARTITION;
        op->handle = op->activation = DHM_NO_HANDLE;
        if (!node || (partition->method && node->graph->method != partition->method))
            continue;
        partition->method = node->graph->method;
        partition->has_known_origin = true;
        op->handle = node->info.handle;
        dhi_slot *use = dhi_table_put(&self->uses, &op->handle, sizeof op->handle, NULL);
        DHI_TRY(dhi_allocated(use, self->error));
        use->number |= HAS_OPERATOR | (only_moves(op) ? 0U : HAS_WORK);
    }
    return DHM_OK;
}

/* The call that has the most of the operators' handles. Neighbours can share a few. */
static const dhm_instruction *find_call(const joiner *self) {
    const dhm_method *method = self->partition->method;
    const dhm_instruction *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < method->instructions.count; i++) {
        const dhm_instruction *call = &method->instructions.items[i]->call;
        size_t shared = 0;
        for (size_t j = 0; dhi_is_ethos_u_call(call) && j < call->handle_count; j++)
            shared += use_of(self, call->handles[j]) != 0;
        best = shared > most ? call : shared == most ? NULL : best;
        most = shared > most ? shared : most;
    }
    return best;
}

/* An operator that only changes the layout borrows the origin of an op beside it. */
static bool is_inserted(const joiner *self, const dhi_tosa_op *op, const dhm_node *node) {
    if (node->op.is_quantization)
        return true;
    return only_moves(op) && (use_of(self, op->handle) & HAS_WORK ||
                              (op->code == DHI_TOSA_TRANSPOSE && is_view(node)));
}

/* A ReLU that reads a convolution's result unquantized gets no operator. */
static dhm_handle absorbed_by(const joiner *self, const dhm_node *node) {
    dhi_nodes readers = self->index.consumers[node->number];
    const dhm_node *next = readers.count == 1 ? readers.items[0] : NULL;
    return next && is_clamp(next) && !use_of(self, next->info.handle) ? next->info.handle
                                                                      : DHM_NO_HANDLE;
}

static void judge_operators(joiner *self) {
    for (dhi_tosa_op *op = self->ops; op < self->ops + self->op_count; op++) {
        const dhm_node *node = dhi_principal_node(dhi_index_with_handle(&self->index, op->handle));
        if (!node)
            continue;
        op->match = is_inserted(self, op, node) ? DHM_MATCH_OVERHEAD : DHM_MATCH_EXACT;
        if (op->code == DHI_TOSA_CONV2D || op->code == DHI_TOSA_DEPTHWISE_CONV2D)
            op->activation = absorbed_by(self, node);
    }
}

/* What a node and its table are both called, less their numbers. */
static dhi_str kind_of(const char *name) {
    dhi_str kind = dhi_str_of(name);
    dhi_str_strip_prefix(&kind, "b_");
    kind = dhi_str_first(kind, dhi_str_find(kind, "_table_constant"));
    while (kind.size && (dhi_is_digit(kind.data[kind.size - 1]) || dhi_str_ends(kind, "_")))
        kind.size--;
    return kind;
}

/* NULL when out of memory. */
static place *place_of(joiner *self, const char *name, dhm_handle feeder) {
    dhi_str kind = kind_of(name);
    char key[256];
    (void)snprintf(key, sizeof key, "%lu %.*s", (unsigned long)feeder, DHI_STR_ARGS(kind));
    dhi_slot *slot = dhi_table_put(&self->places, key, strlen(key), NULL);
    if (slot && !slot->pointer)
        slot->pointer = dhi_arena_alloc(&self->places.arena, 1, sizeof(place));
    return slot ? slot->pointer : NULL;
}

/* Both graphs are looked at without what lowering may add, drop or merge. */
static bool is_passed_over(const dhm_node *node) {
    return node->op.is_quantization || is_view(node) || is_clamp(node) ||
           dhi_str_is(node->op.stem, "permute");
}

/* An op that no operator names, such as one outside the call, feeds as an input does. */
static dhm_handle feeder_of_node(const joiner *self, const dhm_node *node) {
    dhi_nodes inputs = self->index.producers[node->number];
    const dhm_node *before = inputs.count ? inputs.items[0] : NULL;
    if (!before || before->number >= node->number)
        return DHM_NO_HANDLE;
    if (is_passed_over(before))
        return self->node_feeders[before->number];
    return use_of(self, before->info.handle) ? before->info.handle : DHM_NO_HANDLE;
}

/* 0 stands for an op whose source is not known, since handles count from 1. */
static dhm_handle feeder_of_op(const joiner *self, const dhi_tosa_op *op) {
    if (op->feeder == DHI_NOWHERE)
        return DHM_NO_HANDLE;
    const dhi_tosa_op *before = &self->ops[op->feeder];
    if (only_moves(before) || before->code == DHI_TOSA_RESCALE || before->code == DHI_TOSA_CLAMP)
        return self->op_feeders[op->feeder];
    if (before->handle == DHM_NO_HANDLE)
        return 0;
    return use_of(self, before->handle) ? before->handle : DHM_NO_HANDLE;
}

static dhm_status place_nodes(joiner *self) {
    const dhi_node_vec *nodes = &self->partition->method->nodes;
    const dhm_instruction *call = self->partition->call;
    for (size_t i = 0; i < nodes->count; i++) {
        const dhm_node *node = nodes->items[i];
        self->node_feeders[i] = feeder_of_node(self, node);
        if (!dhi_handles_contain(call->handles, call->handle_count, node->info.handle))
            continue;
        place *spot = place_of(self, node->info.name, self->node_feeders[i]);
        DHI_TRY(dhi_allocated(spot, self->error));
        spot->nodes += !spot->node || spot->node->info.handle != node->info.handle;
        spot->node = node;
    }
    return DHM_OK;
}

static dhm_status place_tables(joiner *self) {
    dhi_arena *arena = &self->partition->arena;
    self->op_feeders = dhi_arena_alloc(arena, self->op_count, sizeof(dhm_handle));
    self->node_feeders =
        dhi_arena_alloc(arena, self->partition->method->nodes.count, sizeof(dhm_handle));
    DHI_TRY(dhi_allocated(self->op_feeders && self->node_feeders, self->error));
    DHI_TRY(place_nodes(self));
    for (size_t i = 0; i < self->op_count; i++) {
        dhi_tosa_op *op = &self->ops[i];
        self->op_feeders[i] = feeder_of_op(self, op);
        if (!op->table || op->handle != DHM_NO_HANDLE)
            continue;
        const place *spot = place_of(self, op->table, self->op_feeders[i]);
        DHI_TRY(dhi_allocated(spot, self->error));
        if (spot->nodes == 1) {
            op->handle = spot->node->info.handle;
            op->match = DHM_MATCH_INFERRED;
        }
    }
    return DHM_OK;
}

/* The call's last op, where that may be its only one; or NULL. A call can also have the handle of
 * the op before it, whose dequantize node it holds. */
static const dhm_node *lone_op(const dhi_index *index, const dhm_instruction *call) {
    const dhm_node *last = NULL;
    size_t count = 0;
    for (size_t i = 0; dhi_is_ethos_u_call(call) && i < call->handle_count; i++) {
        const dhm_node *node = dhi_principal_node(dhi_index_with_handle(index, call->handles[i]));
        if (!node || is_passed_over(node))
            continue;
        count++;
        last = last && last->number > node->number ? last : node;
    }
    return count <= 2 ? last : NULL;
}

/* A partition that is one table names no origin. It is the call of that kind, if there is but one.
 */
static dhm_status place_lone_table(joiner *self, const dhm_map *map, dhi_tosa_op *table) {
    const dhm_instruction *call = NULL;
    const dhm_node *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < map->methods.count; i++) {
        const dhm_method *method = map->methods.items[i];
        dhi_index_free(&self->index);
        DHI_TRY(dhi_index_build(&self->index, method, self->error));
        for (size_t j = 0; j < method->instructions.count; j++) {
            const dhm_node *node = lone_op(&self->index, &method->instructions.items[j]->call);
            if (node && dhi_str_equal(kind_of(node->info.name), kind_of(table->table)) &&
                !count++) {
                call = &method->instructions.items[j]->call;
                found = node;
            }
        }
    }
    if (count != 1)
        return DHM_OK;
    self->partition->method = found->graph->method;
    self->partition->call = call;
    table->handle = found->info.handle;
    table->match = DHM_MATCH_INFERRED;
    return DHM_OK;
}

static dhi_tosa_op *only_table(const joiner *self) {
    dhi_tosa_op *table = NULL;
    for (dhi_tosa_op *op = self->ops; op < self->ops + self->op_count; op++) {
        if (op->table && table)
            return NULL;
        table = op->table ? op : table;
    }
    return table;
}

static dhm_status join(joiner *self, const dhm_map *map) {
    dhi_vela_partition *partition = self->partition;
    DHI_TRY(list_origins(self, map));
    DHI_TRY(follow_origins(self));
    dhi_tosa_op *table = only_table(self);
    if (!partition->method)
        return table ? place_lone_table(self, map, table) : DHM_OK;
    DHI_TRY(dhi_index_build(&self->index, partition->method, self->error));
    judge_operators(self);
    partition->call = find_call(self);
    return partition->call ? place_tables(self) : DHM_OK;
}

dhm_status dhi_vela_join(dhi_vela_partition *partition, const dhm_map *map, dhm_error *error) {
    joiner self = {partition, partition->ops.items, partition->ops.count, .error = error};
    dhm_status status = self.op_count ? join(&self, map) : DHM_OK;
    dhi_table_free(&self.origins);
    dhi_table_free(&self.uses);
    dhi_table_free(&self.places);
    dhi_index_free(&self.index);
    return status;
}
