/* Finds what each source op reads and writes: the values that enter and leave its nodes. */
#include "correlate/work.h"

#include "map/op_names.h"

#include <math.h>

/* A concatenation may have thousands of operands, which tell no more than the first. */
enum { MOST_OPERANDS = 64 };

typedef struct value_list {
    const dhm_value *items[MOST_OPERANDS];
    size_t count;
} value_list;

typedef struct lister {
    dhi_scope *scope;
    const dhm_node **op_of; /* by node number: the first of its op; NULL where it rides along */
    const dhm_node **next;  /* by node number: the next node of its op */
    const dhm_node **head;  /* by the number of the first of an op: its earliest node */
} lister;

static void add_value(value_list *list, const dhm_value *value) {
    if (value && list->count < MOST_OPERANDS)
        list->items[list->count++] = value;
}

static void add_new_value(value_list *list, const dhm_value *value) {
    for (size_t i = 0; value && i < list->count; i++)
        if (dhi_same(list->items[i]->name, value->name))
            return;
    add_value(list, value);
}

static bool is_within(const lister *self, const dhm_node *node, const dhm_node *other) {
    return other && self->op_of[other->number] == self->op_of[node->number];
}

/* Whether `value` comes before `best`. What other ops made comes first, but a mask after what is
 * computed with. The larger rank then puts a weight before its bias. */
static bool outranks(const dhm_value *value, const dhm_value *best, bool is_stored) {
    if (is_stored)
        return value->shape.rank > best->shape.rank;
    return dhi_same(best->dtype, "bool") && !dhi_same(value->dtype, "bool");
}

static void add_in_order(value_list *inputs, value_list *found, bool is_stored) {
    for (size_t done = 0; done < found->count; done++) {
        size_t best = 0;
        for (size_t i = 1; i < found->count; i++)
            if (found->items[i] &&
                (!found->items[best] || outranks(found->items[i], found->items[best], is_stored)))
                best = i;
        add_value(inputs, found->items[best]);
        found->items[best] = NULL;
    }
}

/* A decomposed linear layer transposes its weight and adds its bias. Its input may have the
 * weight's rank, and may be a method's, which no node makes; so only the reader tells them apart.
 */
static bool reads_parameter(const dhm_node *node, size_t input) {
    dhi_str op = node->op.stem;
    return dhi_str_is(op, "permute") || dhi_str_is(op, "add") ||
           (dhi_str_is(op, "addmm") && input == 0);
}

/* A decomposition loses the order of the arguments, so they are put in a likely one. */
static void list_inputs(const lister *self, const dhm_node *head, value_list *inputs) {
    bool is_whole = !self->next[head->number];
    bool is_linear = dhi_same(head->info.source_op, "aten.linear");
    value_list made = {0};
    value_list stored = {0};
    for (const dhm_node *node = head; node; node = self->next[node->number])
        for (size_t i = 0; i < node->info.input_count; i++) {
            const dhm_node *producer = self->scope->index.producers[node->number].items[i];
            const dhm_value *value = self->scope->work[node->number].inputs[i];
            bool is_stored = is_linear ? reads_parameter(node, i) : !producer;
            if (is_whole)
                add_value(inputs, value);
            else if (!is_within(self, node, producer))
                add_new_value(is_stored ? &stored : &made, value);
        }
    add_in_order(inputs, &made, false);
    add_in_order(inputs, &stored, true);
}

static bool is_read_outside(const lister *self, const dhm_node *node, const char *name) {
    dhi_nodes readers = self->scope->index.consumers[node->number];
    for (size_t i = 0; i < readers.count && i < MOST_OPERANDS; i++) {
        const dhm_node_info *reader = &readers.items[i]->info;
        bool reads = !name;
        for (size_t j = 0; !reads && j < reader->input_count && j < MOST_OPERANDS; j++)
            reads = dhi_same(reader->inputs[j], name);
        if (reads && !is_within(self, node, readers.items[i]))
            return true;
    }
    return false;
}

/* A node's first result counts even if only a later one is read, since the author got both. Later
 * ones that nothing reads are mostly the exporter's, as a layer norm's mean is. */
static void list_outputs(const lister *self, const dhm_node *head, value_list *outputs) {
    for (const dhm_node *node = head; node; node = self->next[node->number]) {
        const dhi_node_work *work = &self->scope->work[node->number];
        if (self->scope->index.consumers[node->number].count && !is_read_outside(self, node, NULL))
            continue;
        add_value(outputs, work->outputs[0]);
        for (size_t i = 1; i < work->output_count && i < MOST_OPERANDS; i++)
            if (is_read_outside(self, node, node->info.outputs[i]))
                add_value(outputs, work->outputs[i]);
    }
}

static double sum_flops(const lister *self, const dhm_node *head) {
    double flops = 0;
    bool is_heavy = false;
    for (const dhm_node *node = head; node; node = self->next[node->number]) {
        flops += self->scope->work[node->number].flops;
        is_heavy |= node->op.is_heavy;
    }
    return is_heavy ? flops : NAN;
}

static bool keep_operands(const lister *self, const dhm_node *head, dhi_arena *arena,
                          dhm_operands *operands) {
    value_list inputs = {0};
    value_list outputs = {0};
    list_inputs(self, head, &inputs);
    list_outputs(self, head, &outputs);
    const size_t size = sizeof(const dhm_value *);
    *operands = (dhm_operands){
        dhi_arena_copy(arena, (const void *)inputs.items, inputs.count, size), inputs.count,
        dhi_arena_copy(arena, (const void *)outputs.items, outputs.count, size), outputs.count,
        sum_flops(self, head)};
    return operands->inputs && operands->outputs;
}

static void link_nodes(lister *self) {
    const dhi_node_vec *nodes = &self->scope->method->nodes;
    for (size_t i = nodes->count; i-- > 0;) {
        const dhm_node *node = nodes->items[i];
        const dhm_node *first = dhi_first_of_its_op(&self->scope->index, node);
        if (!first || (dhi_node_rides_along(node) && !dhi_node_rides_along(first)))
            continue;
        self->op_of[i] = first;
        self->next[i] = self->head[first->number];
        self->head[first->number] = node;
    }
}

dhm_status dhi_list_operands(dhi_scope *scope, dhi_arena *arena, dhm_error *error) {
    size_t count = scope->method->nodes.count;
    const dhm_node **links = (const dhm_node **)dhi_calloc(count, 3 * sizeof *links);
    DHI_TRY(dhi_allocated(links, error));
    lister self = {scope, links, links + count, links + 2 * count};
    link_nodes(&self);
    scope->operands = dhi_arena_alloc(arena, count, sizeof *scope->operands);
    bool is_whole = scope->operands != NULL;
    for (size_t i = 0; is_whole && i < count; i++)
        if (self.head[i])
            is_whole = keep_operands(&self, self.head[i], arena, &scope->operands[i]);
    free((void *)links);
    return dhi_allocated(is_whole, error);
}
