#include "runtimes/executorch/pte_stores.h"

#include "base/number.h"
#include "import/evidence.h"
#include "runtimes/executorch/pte_contents.h"

#include <inttypes.h>

/* The layout of a weights file, from extension/flat_tensor/serialize/flat_tensor.fbs. */
enum { MAGIC_AT = 4, HEADER_MAGIC = 8, HEADER_INDEX_AT = 16, HEADER_INDEX_SIZE = 24 };
enum { HEADER_SEGMENT_BASE = 32 };
enum { FILE_SEGMENTS = 1, FILE_NAMED_DATA };
enum { NAMED_KEY, NAMED_SEGMENT, NAMED_LAYOUT, LAYOUT_SIZES = 1 };

/* The first entry of a key is the one that is found. */
static dhi_named *add_entry(dhi_stores *stores, dhi_cursor *cursor, dhi_str key, dhi_named entry) {
    entry.range.name = dhi_arena_text(&stores->layout->arena, key);
    entry.range.tier = DHI_TIER_LEAF;
    dhi_slot *slot = dhi_table_put(&stores->by_key, key.size ? key.data : "", key.size, NULL);
    if (!slot || !entry.range.name || !dhi_vec_push(&stores->entries, entry)) {
        dhi_cursor_allocated(cursor, false);
        return NULL;
    }
    slot->number = slot->number ? slot->number : stores->entries.count;
    return &stores->entries.items[stores->entries.count - 1];
}

static void read_entry(dhi_stores *stores, dhi_flat *flat, dhi_flat_table named, dhi_piece range) {
    dhi_named entry = {.range = range};
    dhi_flat_table layout = dhi_flat_child(flat, named, NAMED_LAYOUT);
    if (layout.at) {
        dhi_pte_tensor tensor = dhi_pte_read_type(flat, layout, LAYOUT_SIZES);
        entry.range.dtype = tensor.dtype;
        entry.range.shape = dhi_pte_keep_shape(flat, tensor.sizes, &stores->layout->arena);
        entry.bytes = tensor.bytes;
    }
    add_entry(stores, &flat->cursor, dhi_flat_string(flat, named, NAMED_KEY), entry);
}

static dhm_status read_file(dhi_stores *stores, size_t file, dhm_error *error) {
    const dhi_input *input = &stores->layout->files.items[file].input;
    dhi_flat flat = dhi_flat_over(dhi_cursor_binary(input, error));
    dhi_cursor *cursor = &flat.cursor;
    if (!dhi_has_magic(input, MAGIC_AT, "FT01") || !dhi_has_magic(input, HEADER_MAGIC, "FH01"))
        return stores->layout->files.items[file].is_optional
                   ? DHM_OK
                   : dhi_cursor_fail(cursor, 0, DHM_ERROR_UNRECOGNISED,
                                     "this is not an ExecuTorch weights file (.ptd)");
    dhi_cursor_holds(cursor, dhi_cursor_load(cursor, HEADER_INDEX_AT, 8),
                     dhi_cursor_load(cursor, HEADER_INDEX_SIZE, 8));
    uint64_t base = dhi_cursor_load(cursor, HEADER_SEGMENT_BASE, 8);
    dhi_flat_table root = dhi_flat_follow(&flat, 0);
    dhi_flat_vector segments = dhi_flat_items(&flat, root, FILE_SEGMENTS, 4);
    dhi_flat_vector names = dhi_flat_items(&flat, root, FILE_NAMED_DATA, 4);
    for (size_t i = 0; i < names.count && cursor->status == DHM_OK; i++) {
        dhi_flat_table named = dhi_flat_table_at(&flat, names, i);
        dhi_flat_table segment =
            dhi_flat_table_at(&flat, segments, dhi_flat_number(&flat, named, NAMED_SEGMENT, 4, 0));
        uint64_t size = dhi_flat_number(&flat, segment, SEGMENT_SIZE, 8, 0);
        uint64_t offset = dhi_flat_number(&flat, segment, SEGMENT_OFFSET, 8, 0);
        uint64_t at = size ? dhi_add_capped(base, offset) : 0;
        if (dhi_cursor_holds(cursor, at, size))
            read_entry(stores, &flat, named, (dhi_piece){.file = file, .at = at, .size = size});
    }
    return cursor->status;
}

void dhi_stores_open(dhi_stores *stores, dhi_flat_table root) {
    dhi_flat *flat = &stores->in->flat;
    dhi_cursor *cursor = &flat->cursor;
    dhi_flat_vector names = dhi_flat_items(flat, root, PROGRAM_NAMED_DATA, 4);
    for (size_t i = 0; i < names.count && cursor->status == DHM_OK; i++) {
        dhi_flat_table named = dhi_flat_table_at(flat, names, i);
        dhi_cursor segment =
            dhi_pte_segment(stores->in, dhi_flat_number(flat, named, NAMED_SEGMENT, 4, 0));
        read_entry(stores, flat, named, (dhi_piece){.at = segment.origin, .size = segment.size});
    }
    for (size_t i = 1; i < stores->layout->files.count && cursor->status == DHM_OK; i++)
        dhi_cursor_check(cursor, read_file(stores, i, cursor->error));
}

static void refuse(dhi_stores *stores, size_t file, const char *why) {
    dhi_cursor *cursor = &stores->in->flat.cursor;
    if (cursor->status != DHM_OK)
        return;
    if (!file) {
        dhi_cursor_fail(cursor, 0, DHM_ERROR_MALFORMED, "corrupt: %s", why);
        return;
    }
    dhi_error_set(cursor->error, DHM_ERROR_MISMATCH, "these are not the weights of %.200s: %s",
                  cursor->file, why);
    dhi_error_in(cursor->error, DHM_ERROR_MISMATCH, stores->layout->files.items[file].input.name);
    dhi_cursor_check(cursor, DHM_ERROR_MISMATCH);
}

dhi_piece *dhi_stores_find(dhi_stores *stores, dhi_str key, uint64_t size) {
    dhi_cursor *cursor = &stores->in->flat.cursor;
    const dhi_slot *slot = dhi_table_find(&stores->by_key, key.size ? key.data : "", key.size);
    if (!slot || !slot->number) {
        add_entry(stores, cursor, key, (dhi_named){.bytes = size, .is_absent = true});
        return NULL;
    }
    dhi_named *entry = &stores->entries.items[slot->number - 1];
    if (entry->is_absent)
        return NULL;
    entry->is_asked_for = true;
    if (size > entry->range.size || (entry->bytes && entry->bytes != size)) {
        char why[DHI_WHY_SIZE] = "";
        dhi_append(why, sizeof why, "",
                   "%.100s has %" PRIu64 " bytes, but the program needs %" PRIu64,
                   entry->range.name, entry->bytes ? entry->bytes : entry->range.size, size);
        refuse(stores, entry->range.file, why);
    }
    return entry->range.size ? dhi_layout_add(stores->layout, cursor, entry->range) : NULL;
}

/* What one file's entries say of its being this program's. */
typedef struct fit {
    size_t asked_for;
    size_t stand_ins; /* nothing asks for them, but each has the size of one that is absent */
    const char *example;
} fit;

static void weigh_files(dhi_stores *stores, fit *fits) {
    dhi_layout *layout = stores->layout;
    dhi_table absent = {0};
    for (size_t i = 0; i < stores->entries.count; i++) {
        const dhi_named *entry = &stores->entries.items[i];
        if (!entry->is_absent)
            continue;
        layout->absent_count++;
        layout->absent_bytes = dhi_add_capped(layout->absent_bytes, entry->bytes);
        dhi_slot *slot = dhi_table_put(&absent, &entry->bytes, sizeof entry->bytes, NULL);
        if (dhi_cursor_allocated(&stores->in->flat.cursor, slot != NULL) && slot)
            slot->pointer = (void *)entry->range.name;
    }
    for (size_t i = 0; i < stores->entries.count; i++) {
        const dhi_named *entry = &stores->entries.items[i];
        const dhi_slot *twin = dhi_table_find(&absent, &entry->range.size, sizeof(uint64_t));
        fit *own = &fits[entry->range.file];
        own->asked_for += entry->is_asked_for;
        if (twin && !entry->is_asked_for && !entry->is_absent) {
            own->stand_ins++;
            own->example = twin->pointer;
        }
    }
    dhi_table_free(&absent);
}

/* Several programs may share a file, and one program may need several. But the weights of another
 * training have the absent ones' sizes under other keys, since a delegate's keys are hashes. */
static void judge_file(dhi_stores *stores, size_t file, fit own, bool may_be_asked_for) {
    dhi_layout *layout = stores->layout;
    dhi_layout_file *given = &layout->files.items[file];
    char why[DHI_WHY_SIZE] = "";
    if (!own.asked_for && (given->is_optional || !may_be_asked_for)) {
        if (!given->is_optional)
            refuse(stores, file, "the program asks for nothing in it");
        return;
    }
    if (own.stand_ins && 2 * own.stand_ins > layout->absent_count) {
        dhi_append(why, sizeof why, "",
                   "it lacks %zu of the constants, such as %.64s, and has others of their sizes",
                   layout->absent_count, own.example);
        refuse(stores, file, why);
    }
    dhi_cursor header = dhi_cursor_binary(&given->input, NULL);
    uint64_t index_end = dhi_cursor_load(&header, HEADER_INDEX_AT, 8) +
                         dhi_cursor_load(&header, HEADER_INDEX_SIZE, 8);
    dhi_cursor *cursor = &stores->in->flat.cursor;
    dhi_layout_count_file(layout, cursor, file, DHI_BYTES_PADDING);
    dhi_layout_add(
        layout, cursor,
        (dhi_piece){
            .file = file, .size = index_end, .tier = DHI_TIER_LEAF, .kind = DHI_BYTES_METADATA});
}

static void add_the_rest(dhi_stores *stores, const dhi_origin *unseen) {
    dhi_layout *layout = stores->layout;
    dhi_cursor *cursor = &stores->in->flat.cursor;
    for (size_t i = 0; i < stores->entries.count; i++) {
        const dhi_named *entry = &stores->entries.items[i];
        if (entry->is_asked_for || !entry->range.size ||
            !layout->files.items[entry->range.file].is_counted)
            continue;
        dhi_piece *piece = dhi_layout_add(layout, cursor, entry->range);
        if (unseen && piece && !piece->readers)
            dhi_layout_add_reader(layout, cursor, piece, unseen);
    }
}

void dhi_stores_close(dhi_stores *stores, const dhi_origin *unseen) {
    dhi_cursor *cursor = &stores->in->flat.cursor;
    size_t count = stores->layout->files.count;
    fit *fits = dhi_calloc(count, sizeof *fits);
    if (dhi_cursor_allocated(cursor, fits != NULL) && fits) {
        weigh_files(stores, fits);
        for (size_t i = 1; i < count; i++)
            judge_file(stores, i, fits[i], unseen != NULL);
        add_the_rest(stores, unseen);
    }
    free(fits);
    free(stores->entries.items);
    dhi_table_free(&stores->by_key);
}
