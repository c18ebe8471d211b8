/* Finds the constants that have the same bytes, reading as little as it can. Only those of equal
 * size are looked at, and only those that also agree in a few samples are read whole. */
#include "bytes/size.h"

#include <xxhash.h>

enum { SAMPLES = 3, SAMPLE_SIZE = 64, CHUNK = 8 << 20 };

/* The system maps more of a file than is touched, on either side. */
enum { MAPPED_AROUND = 2 << 20 };

typedef struct candidate {
    dhi_piece *piece;
    size_t order; /* in the files */
    XXH128_hash_t hash;
} candidate;

typedef struct search {
    const dhi_layout *layout;
    DHI_VEC(candidate) candidates;
    XXH3_state_t *state;
    const dhi_input *input; /* being read, from start to end */
    size_t released;
} search;

static int by_content(const candidate *a, const candidate *b) {
    if (a->piece->size != b->piece->size)
        return DHI_ORDER(a->piece->size, b->piece->size);
    return XXH128_cmp(&a->hash, &b->hash);
}

static int by_order(const void *a, const void *b) {
    return DHI_ORDER(((const candidate *)a)->order, ((const candidate *)b)->order);
}

static int by_content_and_order(const void *a, const void *b) {
    int order = by_content(a, b);
    return order ? order : by_order(a, b);
}

/* Drops the candidates that are like no other, and leaves the like ones together. */
static void keep_alike(search *self) {
    candidate *items = self->candidates.items;
    size_t count = self->candidates.count;
    bool follows_alike = false;
    dhi_sort(items, count, sizeof *items, by_content_and_order);
    self->candidates.count = 0;
    for (size_t i = 0; i < count; i++) {
        bool precedes_alike = i + 1 < count && by_content(&items[i], &items[i + 1]) == 0;
        if (follows_alike || precedes_alike)
            items[self->candidates.count++] = items[i];
        follows_alike = precedes_alike;
    }
}

static void release_up_to(search *self, size_t end) {
    if (self->input)
        dhi_input_release(self->input,
                          self->released > MAPPED_AROUND ? self->released - MAPPED_AROUND : 0, end);
    self->released = end;
}

static void hash_range(search *self, size_t at, size_t size) {
    for (size_t end = at + size; at < end; at += size) {
        size = end - at < CHUNK ? end - at : CHUNK;
        XXH3_128bits_update(self->state, self->input->data + at, size);
        if (at + size > self->released && at + size - self->released >= CHUNK)
            release_up_to(self, at + size);
    }
}

static void hash_piece(search *self, candidate *one, bool is_whole) {
    const dhi_input *input = &self->layout->files.items[one->piece->file].input;
    size_t at = (size_t)one->piece->at;
    size_t size = (size_t)one->piece->size;
    if (input != self->input) {
        release_up_to(self, SIZE_MAX);
        self->input = input;
        self->released = 0;
    }
    XXH3_128bits_reset(self->state);
    if (is_whole || size <= (size_t)SAMPLES * SAMPLE_SIZE)
        hash_range(self, at, size);
    else
        for (size_t i = 0; i < SAMPLES; i++)
            hash_range(self, at + (size - SAMPLE_SIZE) / (SAMPLES - 1) * i, SAMPLE_SIZE);
    one->hash = XXH3_128bits_digest(self->state);
}

/* In the files' order, so that what has been read can be let go. */
static void hash_all(search *self, bool is_whole) {
    dhi_sort(self->candidates.items, self->candidates.count, sizeof(candidate), by_order);
    for (size_t i = 0; i < self->candidates.count; i++)
        hash_piece(self, &self->candidates.items[i], is_whole);
    release_up_to(self, SIZE_MAX);
    self->input = NULL;
}

static void link_alike(search *self) {
    keep_alike(self);
    hash_all(self, false);
    keep_alike(self);
    hash_all(self, true);
    keep_alike(self);
    for (size_t i = 1; i < self->candidates.count; i++) {
        const candidate *one = &self->candidates.items[i];
        one->piece->is_copy = by_content(one - 1, one) == 0;
        one[-1].piece->next_copy = one->piece->is_copy ? one->piece : NULL;
    }
}

dhm_status dhi_link_duplicates(dhi_layout *layout, dhm_error *error) {
    search self = {.layout = layout, .state = XXH3_createState()};
    bool has_room = self.state && dhi_vec_reserve(&self.candidates, layout->pieces.count);
    for (size_t i = 0; has_room && i < layout->pieces.count; i++)
        if (dhi_piece_is_constant(layout->pieces.items[i]))
            self.candidates.items[self.candidates.count++] =
                (candidate){.piece = layout->pieces.items[i], .order = i};
    if (has_room)
        link_alike(&self);
    XXH3_freeState(self.state);
    free(self.candidates.items);
    return dhi_allocated(has_room, error);
}
