/* The test's results are taken in order, so that each one's producers are already settled. Keys
 * decide where both sides call an op as often in a module. Elsewhere an op was dropped, folded or
 * replaced, which shifts the ordinals, and edges and shapes decide. */
#include "accuracy/pair.h"

/* What is known of a result before any is paired. */
typedef struct facts {
    size_t reader_count, last_reader;
    size_t next_in_module;
    bool is_even;       /* both sides have its key, and as many calls of its op */
    bool may_vanish;    /* its side has more calls of its op, or its key alone */
    bool is_surplus;    /* and it computes something */
    bool feeds_surplus; /* so it is not the end of what replaces an op */
    size_t visited;
} facts;

typedef struct pairer {
    dhi_pairing *pairing;
    facts *facts[DHI_SIDES];
    dhi_table calls[DHI_SIDES], first_in_module[DHI_SIDES];
    bool has_edges; /* on both sides */
    size_t last;    /* the reference's result that was paired last */
    size_t search;
    dhi_arena arena;
} pairer;

static const dhi_result *result_at(const pairer *self, size_t side, size_t position) {
    return &self->pairing->sides[side]->list.items[position];
}

static bool is_single(const pairer *self, size_t side, size_t position) {
    return self->pairing->partners[side][position] == DHI_NO_RESULT &&
           !self->pairing->is_folded[side][position];
}

bool dhi_result_only_passes(const dhi_result *result) {
    static const char *const names[] = {"dropout", "feature_dropout", "clone",   "contiguous",
                                        "detach",  "alias",           "to",      "type_as",
                                        "view",    "reshape",         "flatten", "lift_fresh_copy",
                                        "squeeze", "unsqueeze"};
    return result->name && dhi_str_among(dhi_str_of(result->name), names, DHI_COUNT(names));
}

static bool is_batch_norm(const dhi_result *result) {
    return result->name && strstr(result->name, "batch_norm") && !result->output;
}

static bool absorbs_batch_norm(const dhi_result *result) {
    return dhi_str_starts(dhi_str_of(result->name), "conv") || dhi_same(result->name, "linear");
}

/* The key up to its ordinal, as "module:op". */
static dhi_str call_of(const dhi_result *result) {
    return (dhi_str){result->key, strlen(result->module) + 1 + strlen(result->name)};
}

static size_t count_calls(const pairer *self, size_t side, const dhi_result *result) {
    const dhi_slot *slot = dhi_table_find(&self->calls[side], result->key, call_of(result).size);
    return slot ? slot->number : 0;
}

/* An op counts once, however many outputs it has. */
static bool index_call(pairer *self, size_t side, const dhi_result *result) {
    dhi_str without_output = {result->key, dhi_str_find_last(dhi_str_of(result->key), ":") + 1};
    bool is_new = false;
    dhi_slot *calls = dhi_table_put(&self->calls[side], result->key, call_of(result).size, NULL);
    if (!calls || !dhi_table_put(&self->calls[side], result->key, without_output.size, &is_new))
        return false;
    calls->number += is_new;
    return true;
}

static dhm_status index_side(pairer *self, size_t side, dhm_error *error) {
    for (size_t i = self->pairing->sides[side]->list.count; i-- > 0;) {
        const dhi_result *result = result_at(self, side, i);
        self->pairing->partners[side][i] = DHI_NO_RESULT;
        for (size_t j = 0; j < result->producers.count; j++) {
            self->facts[side][result->producers.items[j]].reader_count++;
            self->facts[side][result->producers.items[j]].last_reader = i;
        }
        if (!result->name)
            continue;
        dhi_slot *first = dhi_table_put(&self->first_in_module[side], result->module,
                                        strlen(result->module), NULL);
        DHI_TRY(dhi_allocated(first && index_call(self, side, result), error));
        self->facts[side][i].next_in_module = first->number - 1; /* wraps to DHI_NO_RESULT */
        first->number = i + 1;
    }
    return DHM_OK;
}

static void weigh_side(pairer *self, size_t side) {
    const dhi_results *other = self->pairing->sides[!side];
    for (size_t i = self->pairing->sides[side]->list.count; i-- > 0;) {
        const dhi_result *result = result_at(self, side, i);
        facts *own = &self->facts[side][i];
        bool has_key = dhi_results_find(other, result->key) != DHI_NO_RESULT;
        bool counts = self->has_edges && result->name;
        size_t here = counts ? count_calls(self, side, result) : 1;
        size_t there = counts ? count_calls(self, !side, result) : has_key;
        own->is_even = has_key && here == there;
        own->may_vanish = here > there;
        own->is_surplus = own->may_vanish && result->name && !dhi_result_only_passes(result);
        bool goes_on = own->is_surplus || (own->feeds_surplus && dhi_result_only_passes(result));
        for (size_t j = 0; goes_on && j < result->producers.count; j++)
            if (dhi_same(result_at(self, side, result->producers.items[j])->module, result->module))
                self->facts[side][result->producers.items[j]].feeds_surplus = true;
    }
}

static size_t first_in_module(const pairer *self, size_t side, const char *module) {
    const dhi_slot *slot = dhi_table_find(&self->first_in_module[side], module, strlen(module));
    return slot ? slot->number - 1 : DHI_NO_RESULT;
}

static bool can_look_through(const pairer *self, size_t side, size_t position) {
    return self->facts[side][position].may_vanish || self->pairing->is_folded[side][position];
}

/* Stands for the set of its nearest paired ancestors. False where an op that the other side has too
 * lies in the way, or they are too far to find. */
static bool find_ancestry(pairer *self, size_t side, size_t position, uint64_t *ancestry) {
    enum { FURTHEST = 256 };
    size_t waiting[FURTHEST] = {position};
    size_t count = 1;
    *ancestry = 0;
    self->search++;
    for (size_t next = 0; next < count; next++) {
        const dhi_positions *producers = &result_at(self, side, waiting[next])->producers;
        for (size_t i = 0; i < producers->count; i++) {
            size_t producer = producers->items[i];
            size_t partner = self->pairing->partners[side][producer];
            if (self->facts[side][producer].visited == self->search)
                continue;
            self->facts[side][producer].visited = self->search;
            uint64_t mixed = ((side == DHI_TEST ? partner : producer) + 1) * 0x9e3779b97f4a7c15U;
            if (partner != DHI_NO_RESULT)
                *ancestry += mixed ^ mixed >> 29;
            else if (count == FURTHEST || !can_look_through(self, side, producer))
                return false;
            else
                waiting[count++] = producer;
        }
    }
    return true;
}

/* 0 where it is not known. */
static uint64_t count_elements(const dhi_result *result) {
    if (dhi_result_tensor(result, 0))
        return dhi_result_tensor(result, 0)->count;
    dhi_tensor described = {.shape = result->described ? result->described->shape : (dhi_shape){0}};
    return result->described && result->described->has_shape && dhi_tensor_measure(&described)
               ? described.count
               : 0;
}

static bool could_be(pairer *self, size_t reference, size_t test) {
    const dhi_result *a = result_at(self, DHI_REFERENCE, reference);
    const dhi_result *b = result_at(self, DHI_TEST, test);
    uint64_t counts[] = {count_elements(a), count_elements(b)};
    uint64_t ancestries[DHI_SIDES];
    if (!is_single(self, DHI_REFERENCE, reference) || a->output != b->output ||
        (counts[0] && counts[1] && counts[0] != counts[1]))
        return false;
    return !self->has_edges ||
           (find_ancestry(self, DHI_REFERENCE, reference, &ancestries[0]) &&
            find_ancestry(self, DHI_TEST, test, &ancestries[1]) && ancestries[0] == ancestries[1]);
}

static size_t find_shifted(pairer *self, size_t test) {
    const dhi_result *wanted = result_at(self, DHI_TEST, test);
    size_t i =
        self->has_edges ? first_in_module(self, DHI_REFERENCE, wanted->module) : DHI_NO_RESULT;
    for (; i != DHI_NO_RESULT; i = self->facts[DHI_REFERENCE][i].next_in_module)
        if (dhi_same(result_at(self, DHI_REFERENCE, i)->name, wanted->name) &&
            could_be(self, i, test))
            break;
    return i;
}

static bool ends_surplus(const pairer *self, size_t side, size_t position) {
    return self->facts[side][position].is_surplus && !self->facts[side][position].feeds_surplus;
}

/* With no edges to go by, a side that lists only what it observed must have no other candidate. */
static bool has_rival(const pairer *self, size_t test) {
    const dhi_result *wanted = result_at(self, DHI_TEST, test);
    size_t i = first_in_module(self, DHI_TEST, wanted->module);
    for (; i != DHI_NO_RESULT; i = self->facts[DHI_TEST][i].next_in_module)
        if (i != test && ends_surplus(self, DHI_TEST, i) &&
            result_at(self, DHI_TEST, i)->runs.count)
            return true;
    return !wanted->runs.count;
}

static size_t find_replaced(pairer *self, size_t test) {
    if (!ends_surplus(self, DHI_TEST, test) || (!self->has_edges && has_rival(self, test)))
        return DHI_NO_RESULT;
    size_t only = DHI_NO_RESULT;
    size_t i = first_in_module(self, DHI_REFERENCE, result_at(self, DHI_TEST, test)->module);
    for (; i != DHI_NO_RESULT; i = self->facts[DHI_REFERENCE][i].next_in_module) {
        const dhi_result *candidate = result_at(self, DHI_REFERENCE, i);
        if (!ends_surplus(self, DHI_REFERENCE, i) || (!self->has_edges && !candidate->runs.count) ||
            !could_be(self, i, test))
            continue;
        if (only != DHI_NO_RESULT)
            return DHI_NO_RESULT;
        only = i;
    }
    return only;
}

static bool is_lone_batch_norm(const pairer *self, size_t side, size_t position) {
    return position < self->pairing->sides[side]->list.count && is_single(self, side, position) &&
           is_batch_norm(result_at(self, side, position)) && self->facts[side][position].is_surplus;
}

/* The batch norm that alone reads the result and that the other side lacks, or the result. With no
 * edges, it is the next in the file. */
static size_t follow_fold(pairer *self, size_t side, size_t position) {
    const facts *own = &self->facts[side][position];
    size_t reader = !self->pairing->sides[side]->has_edges ? position + 1
                    : own->reader_count == 1               ? own->last_reader
                                                           : DHI_NO_RESULT;
    const dhi_result *result = result_at(self, side, position);
    /* A side without edges may just not have observed its batch norm. */
    if (!absorbs_batch_norm(result) || !is_lone_batch_norm(self, side, reader) ||
        !self->pairing->sides[!side]->has_edges)
        return position;
    self->pairing->is_folded[side][position] = true;
    return reader;
}

/* A reference with no edges may list a batch norm and not its convolution. */
static size_t find_folded(pairer *self, size_t test) {
    const dhi_result *wanted = result_at(self, DHI_TEST, test);
    size_t next = self->last + 1;
    bool is_folded = !self->pairing->sides[DHI_REFERENCE]->has_edges && wanted->runs.count &&
                     absorbs_batch_norm(wanted) && is_lone_batch_norm(self, DHI_REFERENCE, next) &&
                     could_be(self, next, test);
    return is_folded ? next : DHI_NO_RESULT;
}

/* Outputs that are numbered by their order are shifted where one of them was unused and dropped. */
static bool may_be_shifted(const pairer *self, size_t side, size_t position) {
    const dhi_result *result = result_at(self, side, position);
    char key[512] = "";
    if (!result->guessed_among)
        return false;
    dhi_append(key, sizeof key, "", "%.*s:%zu",
               (int)dhi_str_find_last(dhi_str_first(dhi_str_of(result->key), sizeof key), ":"),
               result->key, result->guessed_among);
    return dhi_results_find(self->pairing->sides[!side], key) != DHI_NO_RESULT;
}

static size_t find_partner(pairer *self, size_t test) {
    const dhi_result *wanted = result_at(self, DHI_TEST, test);
    if (self->facts[DHI_TEST][test].is_even)
        return dhi_results_find(self->pairing->sides[DHI_REFERENCE], wanted->key);
    if (!wanted->name)
        return DHI_NO_RESULT;
    size_t found = find_shifted(self, test);
    found = found != DHI_NO_RESULT ? found : find_folded(self, test);
    return found != DHI_NO_RESULT ? found : find_replaced(self, test);
}

static void pair_one(pairer *self, size_t test) {
    size_t reference = is_single(self, DHI_TEST, test) ? find_partner(self, test) : DHI_NO_RESULT;
    if (reference == DHI_NO_RESULT || !is_single(self, DHI_REFERENCE, reference) ||
        may_be_shifted(self, DHI_TEST, test) || may_be_shifted(self, DHI_REFERENCE, reference))
        return;
    reference = follow_fold(self, DHI_REFERENCE, reference);
    test = follow_fold(self, DHI_TEST, test);
    self->pairing->partners[DHI_REFERENCE][reference] = test;
    self->pairing->partners[DHI_TEST][test] = self->last = reference;
}

static dhm_status pair_all(pairer *self, dhi_arena *arena, dhm_error *error) {
    dhi_pairing *pairing = self->pairing;
    for (size_t side = 0; side < DHI_SIDES; side++) {
        size_t count = pairing->sides[side]->list.count;
        pairing->partners[side] = dhi_arena_alloc(arena, count, sizeof(size_t));
        pairing->is_folded[side] = dhi_arena_alloc(arena, count, sizeof(bool));
        self->facts[side] = dhi_arena_alloc(&self->arena, count, sizeof(facts));
        DHI_TRY(dhi_allocated(
            pairing->partners[side] && pairing->is_folded[side] && self->facts[side], error));
        DHI_TRY(index_side(self, side, error));
    }
    weigh_side(self, DHI_REFERENCE);
    weigh_side(self, DHI_TEST);
    for (size_t i = 0; i < pairing->sides[DHI_TEST]->list.count; i++)
        pair_one(self, i);
    return DHM_OK;
}

dhm_status dhi_pair(dhi_pairing *pairing, dhi_arena *arena, dhm_error *error) {
    pairer self = {pairing, .last = DHI_NO_RESULT,
                   .has_edges = pairing->sides[DHI_REFERENCE]->has_edges &&
                                pairing->sides[DHI_TEST]->has_edges};
    dhm_status status = pair_all(&self, arena, error);
    for (size_t side = 0; side < DHI_SIDES; side++) {
        dhi_table_free(&self.calls[side]);
        dhi_table_free(&self.first_in_module[side]);
    }
    dhi_arena_free(&self.arena);
    return status;
}
