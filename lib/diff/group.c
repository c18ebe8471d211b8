/* Joins the rows of both sides into the smallest groups that both can express.
 *
 * Each source op, and each name of a row that has none, is an atom. A row ties its atoms together,
 * and the groups are what stays connected once both sides have done so. */
#include "diff/diff.h"

#include <inttypes.h>

typedef struct atom {
    size_t parent;               /* itself for the root of a group */
    const dhm_member *member;    /* NULL for a name */
    size_t group;                /* for a root: 1 + its row in the diff */
    bool claimed[DHI_SIDES];     /* some row is this op's for certain */
    bool seen_inside[DHI_SIDES]; /* such a row is from inside a delegate */
    size_t unclaimed;       /* for a delegate call: the atom that its unmatched events join, or 0 */
    const dhi_timing *call; /* for a delegate call: its row, until `unclaimed` is worked out */
} atom;

typedef struct grouper {
    dhm_diff *diff;
    dhi_table atoms_by_key;
    DHI_VEC(atom) atoms;
    size_t *atom_of[DHI_SIDES]; /* by row */
    dhi_arena scratch;
    bool failed;
} grouper;

/* The atom for these words within the row's method and unit. After a failure it is 0. */
static size_t atom_for(grouper *self, const dhi_timing *row, char kind, const char *module,
                       const char *name, int64_t number) {
    const char *key = dhi_arena_printf(
        &self->scratch, "%c%d,%" PRId64 "\xff%s\xff%s\xff%s", kind, (int)row->unit, number,
        dhi_diff_method_name(self->diff, row->method), module ? module : "", name);
    bool added = false;
    dhi_slot *slot = key ? dhi_table_put(&self->atoms_by_key, key, strlen(key), &added) : NULL;
    size_t next = self->atoms.count;
    if (slot && added && dhi_vec_push(&self->atoms, ((atom){.parent = next})))
        slot->number = next;
    self->failed |= !slot || !slot->number;
    return slot ? slot->number : 0;
}

static size_t atom_of_member(grouper *self, const dhi_timing *row, size_t position) {
    const dhm_member *member = &row->members[position];
    size_t found = atom_for(self, row, 'o', member->module, member->op, member->occurrence);
    self->atoms.items[found].member = member;
    return found;
}

static size_t root_of(grouper *self, size_t at) {
    atom *atoms = self->atoms.items;
    while (atoms[at].parent != at)
        at = atoms[at].parent = atoms[atoms[at].parent].parent;
    return at;
}

/* Returns the root. `first` may be DHI_NOWHERE. */
static size_t tie(grouper *self, size_t first, size_t second) {
    second = root_of(self, second);
    first = first == DHI_NOWHERE ? second : root_of(self, first);
    self->atoms.items[first < second ? second : first].parent = first < second ? first : second;
    return first < second ? first : second;
}

static void tie_claims(grouper *self, int side) {
    const dhm_timings *timings = self->diff->sides[side];
    for (size_t i = 0; i < timings->rows.count; i++) {
        const dhi_timing *row = &timings->rows.items[i];
        size_t root = DHI_NOWHERE;
        for (size_t j = 0; dhi_is_claim(row->match) && j < row->member_count; j++) {
            size_t member = atom_of_member(self, row, j);
            self->atoms.items[member].claimed[side] = true;
            self->atoms.items[member].seen_inside[side] |= row->backend != NULL;
            root = tie(self, root, member);
        }
        self->atom_of[side][i] = root;
    }
}

static bool is_opaque(grouper *self, int side, const dhi_timing *call) {
    for (size_t i = 0; i < call->member_count; i++) {
        size_t member = atom_of_member(self, call, i);
        if (self->atoms.items[member].seen_inside[side])
            return false;
    }
    return true;
}

/* Ties together those of the call's ops whose time can only be in its unmatched rows. */
static size_t tie_unclaimed(grouper *self, int side, const dhi_timing *call) {
    size_t root = DHI_NOWHERE;
    bool opaque = is_opaque(self, side, call);
    for (size_t i = 0; i < call->member_count; i++) {
        size_t member = atom_of_member(self, call, i);
        if (opaque || !self->atoms.items[member].claimed[side])
            root = tie(self, root, member);
    }
    return root;
}

static size_t atom_of_call(grouper *self, int side, const dhi_timing *row) {
    return atom_for(self, row, side == DHI_OLD ? 'c' : 'C', NULL, "", row->instruction);
}

/* The call's own time is its ops' only where nothing inside it is attributed. Otherwise it stands
 * apart, and does not melt the whole partition into one group. */
static void tie_partitions(grouper *self, int side) {
    const dhm_timings *timings = self->diff->sides[side];
    for (size_t i = 0; i < timings->rows.count; i++) {
        const dhi_timing *row = &timings->rows.items[i];
        if (row->match != DHM_MATCH_PARTITION || !row->member_count)
            continue;
        size_t call = atom_of_call(self, side, row);
        self->atoms.items[call].call = row;
        if (is_opaque(self, side, row))
            self->atom_of[side][i] = tie_unclaimed(self, side, row);
    }
    for (size_t i = 0; i < timings->rows.count; i++) {
        const dhi_timing *row = &timings->rows.items[i];
        if (row->match != DHM_MATCH_PARTITION || row->member_count || row->instruction < 0)
            continue;
        size_t call = atom_of_call(self, side, row);
        if (self->atoms.items[call].call) {
            self->diff->has_opaque_events[side] |=
                is_opaque(self, side, self->atoms.items[call].call);
            size_t root = tie_unclaimed(self, side, self->atoms.items[call].call);
            self->atoms.items[call].unclaimed = root == DHI_NOWHERE ? 0 : root;
            self->atoms.items[call].call = NULL;
        }
        if (self->atoms.items[call].unclaimed)
            self->atom_of[side][i] = self->atoms.items[call].unclaimed;
    }
}

/* Instructions are renumbered from build to build, so a backend's calls share one name. */
static const char *lasting_name(grouper *self, const dhi_timing *row) {
    if (!row->is_delegate_call)
        return row->name;
    const char *name = dhi_arena_printf(&self->diff->arena, "(%s calls)",
                                        row->backend ? row->backend : "delegate");
    self->failed |= !name;
    return name ? name : "";
}

static bool is_selected(grouper *self, const dhi_timing *row) {
    const dhi_selection *selection = &self->diff->selection;
    if (!dhi_selection_filters(selection))
        return true;
    const char **modules = dhi_arena_alloc(&self->scratch, row->member_count + 1, sizeof *modules);
    size_t count = dhi_is_claim(row->match) ? row->member_count : 0;
    for (size_t i = 0; modules && i <= count; i++)
        modules[i] = i < count ? row->members[i].module : row->module;
    bool keeps = false;
    self->failed |= !modules || dhi_selection_keeps(selection, row->op ? row->op : row->name,
                                                    row->file, modules, count + 1, &keeps, NULL);
    return keeps;
}

static void add_to_group(grouper *self, int side, const dhi_timing *row, size_t at) {
    dhi_change_vec *rows = &self->diff->rows;
    dhi_change fresh = {
        .change = {.method = dhi_diff_method_name(self->diff, row->method), .unit = row->unit}};
    bool is_kept = is_selected(self, row);
    if (at == DHI_NOWHERE) {
        bool by_op = self->diff->options.by == DHM_BY_OP;
        fresh.change.name = lasting_name(self, row);
        fresh.change.module = row->match != DHM_MATCH_PARTITION && by_op ? row->module : NULL;
        at = atom_for(self, row, 'n', fresh.change.module, fresh.change.name, is_kept);
    }
    atom *root = &self->atoms.items[root_of(self, at)];
    if (!root->group && dhi_vec_push(rows, fresh))
        root->group = rows->count;
    self->failed |= !root->group;
    if (self->failed)
        return;
    dhi_change part = {.change = {.source = row->source, .estimate = row->estimate},
                       .is_kept = is_kept};
    part.sides[side] = (dhi_amount){1, row->noise};
    part.change.old_backend = part.change.new_backend = row->backend;
    self->failed =
        dhi_change_absorb(&rows->items[root->group - 1], &part, &self->diff->arena, NULL) != DHM_OK;
}

static dhm_change *change_of(grouper *self, size_t at) {
    size_t group = self->atoms.items[at].member ? self->atoms.items[root_of(self, at)].group : 0;
    return group ? &self->diff->rows.items[group - 1].change : NULL;
}

/* The first pass counts each group's members, and the second lists them. */
static dhm_status list_members(grouper *self, dhm_error *error) {
    for (size_t i = 0; i < self->atoms.count; i++)
        if (change_of(self, i))
            change_of(self, i)->member_count++;
    for (size_t i = 0; i < self->atoms.count; i++) {
        dhm_change *change = change_of(self, i);
        if (change && !change->members) {
            change->members =
                dhi_arena_alloc(&self->diff->arena, change->member_count, sizeof(dhm_member));
            change->member_count = 0;
            if (!change->members)
                return dhi_no_memory(error);
        }
        if (change)
            ((dhm_member *)change->members)[change->member_count++] = *self->atoms.items[i].member;
    }
    return DHM_OK;
}

static const dhi_timing_vec *rows_of(const dhm_diff *diff, int side) {
    const dhm_timings *timings = diff->sides[side];
    return diff->options.by == DHM_BY_KERNEL && timings->kernels.count ? &timings->kernels
                                                                       : &timings->rows;
}

static dhm_status group(grouper *self, dhm_error *error) {
    bool by_kernel = self->diff->options.by == DHM_BY_KERNEL;
    /* The new side goes first, so that its order and its source lines are the ones shown. */
    for (int side = DHI_NEW; !by_kernel && side >= DHI_OLD; side--) {
        tie_claims(self, side);
        tie_partitions(self, side);
    }
    for (int side = DHI_NEW; side >= DHI_OLD; side--) {
        const dhi_timing_vec *rows = rows_of(self->diff, side);
        for (size_t i = 0; !self->failed && i < rows->count; i++)
            add_to_group(self, side, &rows->items[i],
                         by_kernel ? DHI_NOWHERE : self->atom_of[side][i]);
    }
    if (self->failed)
        return dhi_no_memory(error);
    return list_members(self, error);
}

dhm_status dhi_diff_group(dhm_diff *diff, dhm_error *error) {
    grouper self = {.diff = diff};
    for (int side = 0; side < DHI_SIDES; side++)
        self.atom_of[side] = dhi_calloc(diff->sides[side]->rows.count, sizeof(size_t));
    /* Atom 0 stands in for any that could not be made. */
    bool is_ready =
        self.atom_of[DHI_OLD] && self.atom_of[DHI_NEW] && dhi_vec_push(&self.atoms, (atom){0});
    dhm_status status = is_ready ? group(&self, error) : dhi_no_memory(error);
    free(self.atom_of[DHI_OLD]);
    free(self.atom_of[DHI_NEW]);
    free(self.atoms.items);
    dhi_table_free(&self.atoms_by_key);
    dhi_arena_free(&self.scratch);
    return status;
}
