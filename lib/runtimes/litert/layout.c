#include "runtimes/litert/layout.h"

#include "runtimes/litert/steps.h"

/* False where the step is not of the last operator or the next, as in a sidecar that was edited. */
static bool take_step(dhi_litert_subgraph *subgraph, const dhm_step *step) {
    dhi_nodes nodes = step->handle_count == 1
                          ? dhi_index_with_handle(subgraph->index, step->handles[0])
                          : (dhi_nodes){0};
    if (nodes.count != 1 || !nodes.items[0]->info.op)
        return false;
    dhi_litert_operator *last = subgraph->count ? &subgraph->operators[subgraph->count - 1] : NULL;
    if (last && last->node == nodes.items[0]) {
        last->step_count++;
        return true;
    }
    subgraph->operators[subgraph->count++] = (dhi_litert_operator){
        nodes.items[0], step, 1, .is_inlined = dhi_litert_step_has(step, DHI_LITERT_INLINED)};
    return !last || last->node->number + 1 == nodes.items[0]->number;
}

static void number_operators(dhi_litert_subgraph *subgraph) {
    size_t index = 0;
    for (int copies = 0; copies <= 1; copies++) {
        subgraph->has_copies = index < subgraph->count;
        for (size_t i = 0; i < subgraph->count; i++)
            if (subgraph->operators[i].is_inlined == copies)
                subgraph->by_index[index++] = &subgraph->operators[i];
    }
}

dhm_status dhi_litert_open_subgraph(dhi_litert_subgraph *subgraph, const dhi_index *index,
                                    const dhm_instruction *call, dhi_arena *arena,
                                    dhm_error *error) {
    *subgraph = (dhi_litert_subgraph){.index = index};
    if (!dhi_same(call->backend, DHI_LITERT_SUBGRAPH))
        return DHM_OK;
    subgraph->operators = dhi_arena_alloc(arena, call->step_count, sizeof *subgraph->operators);
    subgraph->order = dhi_arena_alloc(arena, call->step_count, sizeof(dhi_litert_operator *));
    subgraph->by_index = dhi_arena_alloc(arena, call->step_count, sizeof(dhi_litert_operator *));
    DHI_TRY(dhi_allocated(subgraph->operators && subgraph->order && subgraph->by_index, error));
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < call->step_count; i++)
        is_whole = take_step(subgraph, &call->steps[i]);
    subgraph->count = is_whole ? subgraph->count : 0;
    number_operators(subgraph);
    return DHM_OK;
}

/* The operator that writes an input of `reader`, or NULL. */
static dhi_litert_operator *producer(const dhi_litert_subgraph *subgraph,
                                     const dhi_litert_operator *reader, size_t input) {
    const dhm_node *node = subgraph->index->producers[reader->node->number].items[input];
    size_t first = subgraph->operators[0].node->number;
    return node && node->number >= first && node->number < reader->node->number
               ? &subgraph->operators[node->number - first]
               : NULL;
}

static void follow(dhi_litert_operator *own, const dhi_litert_operator *earlier) {
    if (earlier && earlier->stage > own->stage)
        own->stage = earlier->stage;
}

/* XNNPACK's rules follow only the first few inputs of a step, so the others count as outputs. */
static void mark_inputs(const dhi_litert_subgraph *subgraph, const dhi_litert_operator *own) {
    for (size_t i = 0; i < own->node->info.input_count; i++) {
        dhi_litert_operator *source = producer(subgraph, own, i);
        if (source && (source->stage != own->stage || i >= DHI_XNN_MAX_READS))
            source->leaves_stage = true;
    }
}

static int by_running_order(const void *left, const void *right) {
    const dhi_litert_operator *a = *(dhi_litert_operator *const *)left;
    const dhi_litert_operator *b = *(dhi_litert_operator *const *)right;
    return a->stage != b->stage ? DHI_ORDER(a->stage, b->stage) : DHI_ORDER(a, b);
}

/* Of a composite and its copies, only one or the other runs. The rest keep it company, so that they
 * open no stage. */
static void choose_sides(dhi_litert_subgraph *subgraph) {
    dhi_litert_operator *original = subgraph->operators;
    for (dhi_litert_operator *own = original; own < subgraph->operators + subgraph->count; own++) {
        original = own->is_inlined ? original : own;
        own->is_builtin = own->is_logged || original->is_logged;
        if (own == original + 1)
            original->is_builtin = own->is_builtin;
    }
}

void dhi_litert_lay_out(dhi_litert_subgraph *subgraph, bool clusters) {
    choose_sides(subgraph);
    const dhi_litert_operator *original = NULL;
    const dhi_litert_operator *last_ordered = NULL;
    for (size_t at = 0; at < subgraph->count; at++) {
        dhi_litert_operator *own = subgraph->order[at] = &subgraph->operators[at];
        own->stage = 0;
        own->leaves_stage = false;
        for (size_t i = 0; i < own->node->info.input_count; i++)
            follow(own, producer(subgraph, own, i));
        original = own->is_inlined ? original : own;
        follow(own, original && original->is_logged ? original : NULL);
        if (!clusters || dhi_litert_step_has(own->steps, DHI_LITERT_ORDERED)) {
            follow(own, last_ordered);
            last_ordered = own;
        }
        /* The first operator's side has the even stages. */
        bool is_odd = own->is_builtin != subgraph->operators[0].is_builtin;
        own->stage += (own->stage % 2 != 0) != is_odd;
        mark_inputs(subgraph, own);
    }
    dhi_sort((void *)subgraph->order, subgraph->count, sizeof(dhi_litert_operator *),
             by_running_order);
}
