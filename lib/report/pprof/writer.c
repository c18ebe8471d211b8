#include "report/pprof/writer.h"

/* The fields of pprof's profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DURATION = 10,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4 };

enum { THE_MAPPING = 1, MOST_MODULE_FRAMES = 64 };

/* Numbers the key from 1, and says whether it is new. 0 when out of memory. */
static size_t number_of(dhi_pprof *self, dhi_table *table, size_t *count, const void *key,
                        size_t size, bool *added) {
    dhi_slot *slot = dhi_table_put(table, key, size, added);
    if (!slot) {
        self->profile.failed = true;
        *added = false;
        return 0;
    }
    if (*added)
        slot->number = ++*count;
    return slot->number;
}

/* pprof prints names as they are, so control characters are escaped here. */
static void write_string(dhi_pprof *self, const char *text) {
    size_t room = 4 * strlen(text) + 1;
    if (!dhi_vec_reserve(&self->escaped, room)) {
        self->profile.failed = true;
        return;
    }
    dhi_escape_into(self->escaped.items, room, text);
    dhi_wire_text(&self->profile, PROFILE_STRING, dhi_str_of(self->escaped.items));
}

static size_t slice_id(dhi_pprof *self, dhi_str text) {
    bool added = false;
    size_t id = text.size ? number_of(self, &self->strings, &self->string_count, text.data,
                                      text.size, &added)
                          : 0;
    if (added)
        write_string(self, dhi_table_key(dhi_table_find(&self->strings, text.data, text.size)));
    return id;
}

static size_t string_id(dhi_pprof *self, const char *text) {
    return slice_id(self, dhi_str_of(text));
}

/* With no system name, pprof does not take the name for C++ and cut its brackets out. */
static size_t function_id(dhi_pprof *self, dhi_str name, const char *file) {
    size_t key[2];
    key[0] = slice_id(self, name);
    key[1] = string_id(self, file);
    bool added;
    size_t id = number_of(self, &self->functions, &self->function_count, key, sizeof key, &added);
    if (added) {
        dhi_wire function = {0};
        dhi_wire_number(&function, FUNCTION_ID, id);
        dhi_wire_number(&function, FUNCTION_NAME, key[0]);
        dhi_wire_number(&function, FUNCTION_FILE, key[1]);
        dhi_wire_nest(&self->profile, PROFILE_FUNCTION, &function);
    }
    return id;
}

static void push_frame(dhi_pprof *self, dhi_wire *stack, dhi_str name, const dhm_frame *frame) {
    const size_t key[] = {function_id(self, name, frame ? frame->file : NULL),
                          frame ? frame->line : 0};
    bool added;
    size_t id = number_of(self, &self->locations, &self->location_count, key, sizeof key, &added);
    if (added) {
        dhi_wire line = {0};
        dhi_wire_number(&line, LINE_FUNCTION, key[0]);
        dhi_wire_number(&line, LINE_NUMBER, key[1]);
        dhi_wire location = {0};
        dhi_wire_number(&location, LOCATION_ID, id);
        dhi_wire_number(&location, LOCATION_MAPPING, THE_MAPPING);
        dhi_wire_nest(&location, LOCATION_LINE, &line);
        dhi_wire_nest(&self->profile, PROFILE_LOCATION, &location);
    }
    dhi_wire_varint(stack, id);
}

void dhi_pprof_frame(dhi_pprof *self, dhi_wire *stack, const char *name, const dhm_frame *frame) {
    push_frame(self, stack, dhi_str_of(name), frame);
}

void dhi_pprof_modules(dhi_pprof *self, dhi_wire *stack, const char *module) {
    dhi_str path = dhi_str_of(module);
    for (int depth = 0; path.size && depth < MOST_MODULE_FRAMES; depth++) {
        push_frame(self, stack, path, NULL);
        size_t dot = dhi_str_find_last(path, ".");
        path = dhi_str_first(path, dot == DHI_NOWHERE ? 0 : dot);
    }
}

void dhi_pprof_label(dhi_pprof *self, dhi_wire *sample, const char *key, const char *text) {
    if (!text || !text[0])
        return;
    dhi_wire label = {0};
    dhi_wire_number(&label, LABEL_KEY, string_id(self, key));
    dhi_wire_number(&label, LABEL_TEXT, string_id(self, text));
    dhi_wire_nest(sample, SAMPLE_LABEL, &label);
}

static uint64_t as_int64(uint64_t value) {
    return value < INT64_MAX ? value : INT64_MAX;
}

void dhi_pprof_value(dhi_wire *values, uint64_t value) {
    dhi_wire_varint(values, as_int64(value));
}

void dhi_pprof_sample(dhi_pprof *self, dhi_wire *sample, dhi_wire *stack, dhi_wire *values) {
    dhi_wire_nest(sample, SAMPLE_LOCATIONS, stack);
    dhi_wire_nest(sample, SAMPLE_VALUES, values);
    dhi_wire_nest(&self->profile, PROFILE_SAMPLE, sample);
}

void dhi_pprof_type(dhi_pprof *self, const char *name, const char *unit) {
    dhi_wire type = {0};
    dhi_wire_number(&type, TYPE_NAME, string_id(self, name));
    dhi_wire_number(&type, TYPE_UNIT, string_id(self, unit));
    dhi_wire_nest(&self->profile, PROFILE_SAMPLE_TYPE, &type);
}

void dhi_pprof_duration(dhi_pprof *self, uint64_t nanoseconds) {
    dhi_wire_number(&self->profile, PROFILE_DURATION, as_int64(nanoseconds));
}

void dhi_pprof_comment(dhi_pprof *self, const char *text) {
    dhi_wire_number(&self->profile, PROFILE_COMMENT, string_id(self, text));
}

/* A mapping that claims to have everything stops pprof from looking for a binary. */
void dhi_pprof_start(dhi_pprof *self, const char *program, const char *shown) {
    write_string(self, ""); /* the format reserves string 0 */
    dhi_wire_number(&self->profile, PROFILE_DEFAULT_TYPE, string_id(self, shown));
    dhi_wire mapping = {0};
    dhi_wire_number(&mapping, MAPPING_ID, THE_MAPPING);
    dhi_wire_number(&mapping, MAPPING_FILE, string_id(self, program));
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
        dhi_wire_number(&mapping, field, true);
    dhi_wire_nest(&self->profile, PROFILE_MAPPING, &mapping);
}

dhm_status dhi_pprof_finish(dhi_pprof *self, dhm_output *output, dhm_error *error) {
    dhi_table_free(&self->strings);
    dhi_table_free(&self->functions);
    dhi_table_free(&self->locations);
    free(self->escaped.items);
    return dhi_wire_finish_gzip(&self->profile, output, error);
}
