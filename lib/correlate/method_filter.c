#include "correlate/method_filter.h"

typedef struct listed {
    uint32_t method;
    const struct listed *next;
    size_t count; /* of this and all after it */
} listed;

/* The methods that allow one kernel: by its place and name, by either, and whatever it is. */
enum { LISTS = 4 };
typedef struct allowing {
    const listed *lists[LISTS];
    size_t count;
} allowing;

typedef struct clue_key {
    uint32_t instruction;
    char name[60]; /* longer names only share a list */
} clue_key;

static clue_key key_of(uint32_t instruction, dhi_str name) {
    clue_key key = {.instruction = instruction};
    if (name.size)
        memcpy(key.name, name.data, dhi_str_first(name, sizeof key.name).size);
    return key;
}

typedef struct lister {
    dhi_table *by_clue;
    uint32_t method;
} lister;

static bool add_clue(void *context, uint32_t instruction, dhi_str name) {
    const lister *self = context;
    clue_key key = key_of(instruction, name);
    dhi_slot *slot = dhi_table_put(self->by_clue, &key, sizeof key, NULL);
    if (!slot)
        return false;
    const listed *head = slot->pointer;
    listed link = {self->method, head, head ? head->count + 1 : 1};
    if (!head || head->method != self->method)
        slot->pointer = dhi_arena_copy(&self->by_clue->arena, &link, 1, sizeof link);
    return slot->pointer != NULL;
}

static dhm_status build(dhi_method_filter *filter, const dhm_profile *profile, dhm_error *error) {
    for (uint32_t i = 0; !filter->built && i < profile->map->methods.count; i++) {
        dhi_scope *scope = profile->methods.items[i];
        DHI_TRY(dhi_scope_prepare(scope, error));
        if (!dhi_fitter_clues(&scope->fitter, add_clue, &(lister){&filter->by_clue, i}))
            return dhi_no_memory(error);
    }
    filter->built = true;
    return DHM_OK;
}

static allowing methods_allowing(const dhi_method_filter *filter, uint32_t at, dhi_str name) {
    const dhi_str any = {0};
    const clue_key keys[LISTS] = {key_of(at, name), key_of(at, any),
                                  key_of(DHI_ANY_INSTRUCTION, name),
                                  key_of(DHI_ANY_INSTRUCTION, any)};
    allowing found = {0};
    for (size_t i = 0; i < LISTS; i++) {
        const dhi_slot *slot = dhi_table_find(&filter->by_clue, &keys[i], sizeof keys[i]);
        found.lists[i] = slot ? slot->pointer : NULL;
        found.count += found.lists[i] ? found.lists[i]->count : 0;
    }
    return found;
}

/* The run's rarest kernel rules out the most. `count` is SIZE_MAX where it has no telling one. */
static allowing fewest_allowing(const dhi_method_filter *filter, dhi_sites outline) {
    allowing fewest = {.count = SIZE_MAX};
    for (size_t i = 0; i < outline.count && fewest.count > 1; i++) {
        const dhi_site *site = outline.items[i];
        bool is_kernel = site->role == DHI_ROLE_WORK || site->role == DHI_ROLE_KERNEL_CALL;
        dhi_str name = dhi_telling_name(site->kernel);
        if (!is_kernel || !name.size || site->key.instruction == DHI_NONE)
            continue;
        allowing found = methods_allowing(filter, site->key.instruction, name);
        fewest = found.count < fewest.count ? found : fewest;
    }
    return fewest;
}

dhm_status dhi_filter_methods(dhi_method_filter *filter, const dhm_profile *profile,
                              dhi_sites outline, dhm_error *error) {
    size_t all = profile->map->methods.count;
    allowing fewest = {.count = SIZE_MAX};
    if (all > 1) {
        DHI_TRY(build(filter, profile, error));
        fewest = fewest_allowing(filter, outline);
    }
    bool narrows = fewest.count < all;
    filter->methods.count = 0;
    DHI_TRY(dhi_allocated(dhi_vec_reserve(&filter->methods, all), error));
    uint32_t *methods = filter->methods.items;
    size_t count = 0;
    for (; !narrows && count < all; count++)
        methods[count] = (uint32_t)count;
    for (size_t i = 0; narrows && i < LISTS; i++)
        for (const listed *link = fewest.lists[i]; link; link = link->next)
            methods[count++] = link->method;
    /* Like handles, they are wanted sorted and unique. */
    filter->methods.count = narrows ? dhi_handles_normalise(methods, count) : count;
    return DHM_OK;
}

void dhi_method_filter_free(dhi_method_filter *filter) {
    dhi_table_free(&filter->by_clue);
    free(filter->methods.items);
}
