/* What ran outside the delegates, and what it costs to enter and leave them so often. */
#include "explain/explain.h"

#include <math.h>

/* With fewer calls, their own time is not a matter of their number. */
enum { LEAST_FRAGMENTS = 3 };

static const char follow_reasons[] =
    "Change what the partitioner's reason names, in the model or in the partitioner's settings.";

static bool is_call(const dhi_site *site) {
    return site->role == DHI_ROLE_DELEGATE_CALL ||
           (site->what.match == DHM_MATCH_PARTITION && !dhi_kernel_of(site));
}

static bool is_delegated(const dhi_site *site) {
    return is_call(site) || (site->what.backend && !site->is_on_host &&
                             site->role == DHI_ROLE_WORK && dhi_kernel_of(site));
}

/* The name of a backend that took some of the method, or NULL where none did. */
static const char *delegate_of(const dhi_inquiry *inquiry) {
    const char *name = NULL;
    for (size_t i = 0; i < inquiry->count; i++) {
        const dhi_site *site = inquiry->suspects[i].site;
        if (!is_delegated(site))
            continue;
        if (!site->what.backend || (name && !dhi_same(name, site->what.backend)))
            return "the delegates";
        name = site->what.backend;
    }
    return name;
}

static size_t count_calls(const dhi_inquiry *inquiry) {
    size_t calls = 0;
    for (size_t i = 0; i < inquiry->count; i++)
        calls += is_call(inquiry->suspects[i].site);
    return calls;
}

/* The stretches between two delegated parts that hold a kernel of this topic. */
static size_t count_splits(const dhi_inquiry *inquiry, const char *topic) {
    size_t splits = 0;
    bool follows_delegate = false;
    bool is_pending = false;
    for (size_t i = 0; i < inquiry->count; i++) {
        if (is_delegated(inquiry->suspects[i].site)) {
            splits += is_pending;
            follows_delegate = true;
            is_pending = false;
        } else {
            is_pending |= follows_delegate && dhi_same(inquiry->suspects[i].topic, topic);
        }
    }
    return splits;
}

/* What the files show of why: the ops that no delegate took anywhere, and their odd types. */
typedef struct evidence {
    dhi_table taken_ops, taken_handles;
    dhi_word_list never_taken, dtypes;
    bool is_partly_taken;
    bool is_custom; /* the op is not one of the framework's own */
} evidence;

static dhm_status list_taken(const dhi_inquiry *inquiry, evidence *seen) {
    for (size_t i = 0; i < inquiry->count; i++) {
        const dhi_site *site = inquiry->suspects[i].site;
        for (size_t j = 0; is_delegated(site) && j < site->what.node_count; j++) {
            const dhm_node *node = site->what.nodes[j];
            const dhi_site *runner = inquiry->scope->work[node->number].site;
            /* A call lists every node of its handles, even one that was left outside it. */
            if (dhi_node_rides_along(node) ||
                (runner && runner != site && dhi_is_left_behind(runner)))
                continue;
            dhi_str op = node->op.stem;
            DHI_TRY(dhi_allocated(
                (!op.size || dhi_table_put(&seen->taken_ops, op.data, op.size, NULL)) &&
                    dhi_table_put(&seen->taken_handles, &node->info.handle, sizeof(dhm_handle),
                                  NULL),
                inquiry->error));
        }
    }
    return DHM_OK;
}

static void note_dtype(evidence *seen, const dhm_value *value) {
    const char *dtype = dhm_value_dtype(value);
    if (!dhi_same(dtype, "float32") && !dhi_same(dtype, "int8"))
        dhi_word_list_add(&seen->dtypes, dtype);
}

static dhm_status weigh_node(const dhi_inquiry *inquiry, evidence *seen, const dhm_node *node) {
    const dhi_node_work *work = &inquiry->scope->work[node->number];
    for (size_t i = 0; i < node->info.input_count; i++)
        note_dtype(seen, work->inputs[i]);
    note_dtype(seen, work->outputs[0]);
    seen->is_partly_taken |=
        !dhi_node_rides_along(node) &&
        dhi_table_find(&seen->taken_handles, &node->info.handle, sizeof(dhm_handle)) != NULL;
    dhi_str op = node->op.stem;
    dhi_str full = dhi_str_of(node->info.op);
    seen->is_custom |= node->info.source_op && dhi_str_find(full, ".") != DHI_NOWHERE &&
                       !dhi_str_starts(dhi_str_of(node->info.source_op), "aten.");
    if (!op.size || dhi_node_rides_along(node) ||
        dhi_table_find(&seen->taken_ops, op.data, op.size))
        return DHM_OK;
    const char *name = dhi_arena_text(inquiry->arena, node->op.name);
    dhi_word_list_add(&seen->never_taken, name);
    return dhi_allocated(name, inquiry->error);
}

static const char *add_sentence(dhi_arena *arena, const char *text, const char *start,
                                const dhi_word_list *list, const char *end) {
    const char *words = text && list->count ? dhi_word_list_spell(list, arena) : NULL;
    if (!list->count)
        return text;
    return words ? dhi_arena_printf(arena, "%s %s%s%s", text, start, words, end) : NULL;
}

static const char *spell_fallback(dhi_inquiry *inquiry, dhi_case *found, const evidence *seen) {
    dhi_arena *arena = inquiry->arena;
    size_t splits = found->finding.insight.calls = count_splits(inquiry, found->topic);
    size_t calls = count_calls(inquiry);
    const char *text =
        dhi_arena_printf(arena, "%s ran %soutside %s, in %zu kernel call%s: %s.", found->subject,
                         seen->is_partly_taken ? "partly " : "", delegate_of(inquiry), found->count,
                         found->count == 1 ? "" : "s", found->kernels);
    if (text && splits)
        text = dhi_arena_printf(arena, "%s It cuts the delegated work at %zu place%s", text, splits,
                                splits == 1 ? "" : "s");
    if (text && splits)
        text = calls ? dhi_arena_printf(arena, "%s, and the method has %zu calls.", text, calls)
                     : dhi_arena_printf(arena, "%s.", text);
    text = add_sentence(arena, text, "Its operands include ", &seen->dtypes, ".");
    return add_sentence(arena, text, "Nowhere in the method did a delegate take ",
                        &seen->never_taken, ".");
}

static dhm_status describe_fallback(dhi_inquiry *inquiry, dhi_case *found) {
    evidence seen = {0};
    dhm_status status = list_taken(inquiry, &seen);
    for (size_t i = 0; i < found->count; i++) {
        const dhm_attribution *what = &found->suspects[i]->site->what;
        for (size_t j = 0; status == DHM_OK && j < what->node_count; j++)
            status = weigh_node(inquiry, &seen, what->nodes[j]);
    }
    dhm_insight *insight = &found->finding.insight;
    if (status == DHM_OK)
        insight->message = spell_fallback(inquiry, found, &seen);
    insight->advice =
        seen.is_partly_taken
            ? "The exporter split this op, and the delegate took only some parts. Write it with "
              "ops that the delegate takes, or keep it whole for a kernel of its own."
        : insight->reason_count ? follow_reasons
        : seen.is_custom
            ? "This op comes with a kernel of its own, so it may be meant to run there. If not, see "
              "whether the delegate takes the ops around it."
        : seen.never_taken.count
            ? "Write it with ops that the delegate takes, or link an optimised kernel for it."
            : "The delegate takes such ops elsewhere, so compare their types, shapes and arguments.";
    dhi_table_free(&seen.taken_ops);
    dhi_table_free(&seen.taken_handles);
    return status;
}

static dhm_status describe_no_delegate(dhi_inquiry *inquiry, dhi_case *found) {
    found->finding.insight.message = dhi_arena_printf(
        inquiry->arena, "Nothing was delegated: %s ran on the runtime's own kernels, %s.",
        found->subject, found->kernels);
    found->finding.insight.advice =
        found->finding.insight.reason_count
            ? follow_reasons
            : "Lower the model with a partitioner for the device's backend.";
    return DHM_OK;
}

/* A runtime whose own kernels are a backend like any other needs no delegate. */
dhm_status dhi_find_fallbacks(dhi_inquiry *inquiry) {
    bool has_delegate = delegate_of(inquiry) != NULL;
    for (size_t i = 0; i < inquiry->count; i++) {
        const dhi_site *site = inquiry->suspects[i].site;
        const char *op = dhi_is_left_behind(site) ? dhi_op_at(inquiry, site) : NULL;
        if (op && (has_delegate || !site->is_on_host))
            inquiry->suspects[i].topic = has_delegate ? op : "";
    }
    return dhi_file_cases(inquiry, DHI_FALLBACK,
                          has_delegate ? describe_fallback : describe_no_delegate);
}

static dhm_status describe_fragments(dhi_inquiry *inquiry, dhi_case *found) {
    double own = 0;
    double all = 0;
    for (size_t i = 0; i < found->count; i++) {
        own += (double)found->suspects[i]->site->self;
        all += (double)found->suspects[i]->site->total;
    }
    dhm_insight *insight = &found->finding.insight;
    insight->calls = found->count;
    insight->message = dhi_arena_printf(
        inquiry->arena,
        "%zu calls of %s spend %d%% of their time outside their operators: entering, leaving, and "
        "logging the profile.",
        found->count, found->topic, (int)lround(100 * own / all));
    insight->advice = "Remove the fallbacks between the calls, so that they join into fewer.";
    return DHM_OK;
}

/* Operators that are shorter than their clock's step log no time, but still show that the call has
 * others inside it. They come next to it. */
static bool shows_operators(const dhi_inquiry *inquiry, size_t at) {
    const dhi_site *call = inquiry->suspects[at].site;
    if (!is_call(call) || call->self < call->total)
        return is_call(call);
    for (size_t i = at ? at - 1 : 1; i <= at + 1 && i < inquiry->count; i += 2)
        if (call->what.instruction >= 0 && !is_call(inquiry->suspects[i].site) &&
            inquiry->suspects[i].site->what.instruction == call->what.instruction)
            return true;
    return false;
}

/* The time of a call that logs no operators is its work, and so says nothing of entering it. */
dhm_status dhi_find_fragmentation(dhi_inquiry *inquiry) {
    for (size_t i = 0; i < inquiry->count; i++)
        inquiry->suspects[i].shows_operators = shows_operators(inquiry, i);
    size_t fragments = 0;
    for (size_t i = 0; i < inquiry->count; i++)
        fragments += inquiry->suspects[i].shows_operators;
    const char *delegate = delegate_of(inquiry);
    for (size_t i = 0; fragments >= LEAST_FRAGMENTS && i < inquiry->count; i++)
        if (inquiry->suspects[i].shows_operators)
            inquiry->suspects[i].topic = delegate;
    return dhi_file_cases(inquiry, DHI_FRAGMENTED, describe_fragments);
}
