#include "correlate/sizes.h"

#include "base/bounds.h"
#include "base/number.h"

#include <math.h>

/* JSON holds whole numbers exactly up to this. */
static const double largest_size = 9007199254740991.0;

static bool read_dim(dhi_str word, dhi_dim *dim) {
    size_t equals = dhi_str_find_last(word, "=");
    dim->name = dhi_str_first(word, equals);
    size_t colon = dhi_str_find(dim->name, ":");
    if (colon != DHI_NOWHERE) {
        dim->scope = dhi_str_first(word, colon);
        dim->name = dhi_str_from(dim->name, colon + 1);
    }
    return equals != DHI_NOWHERE && dim->name.size &&
           dhi_parse_integer(dhi_str_from(word, equals + 1), &dim->value) && dim->value >= 0 &&
           (double)dim->value <= largest_size;
}

dhm_status dhi_read_dims(dhi_trace *trace, dhi_dims *dims, dhm_error *error) {
    const dhm_profile_options *options = &trace->options;
    *dims = (dhi_dims){dhi_arena_alloc(&trace->arena, options->dim_count, sizeof(dhi_dim)),
                       options->dim_count};
    DHI_TRY(dhi_allocated(dims->items, error));
    for (size_t i = 0; i < dims->count; i++) {
        dhi_str word = dhi_str_of(options->dims ? options->dims[i] : NULL);
        if (!read_dim(word, &dims->items[i]))
            return dhi_fail(error, DHM_ERROR_ARGUMENT,
                            "--dim takes NAME=VALUE with a whole number, as in s0=128, not '%.*s'",
                            DHI_STR_ARGS(word));
    }
    return DHM_OK;
}

typedef struct evaluator {
    dhi_dims dims;
    const dhi_scope *scope;
    dhi_str rest;
    int depth;
} evaluator;

/* A dim for this method or phase outranks one for all. */
static double look_up(const evaluator *self, dhi_str name) {
    dhi_dim *found = NULL;
    for (size_t i = 0; i < self->dims.count; i++) {
        dhi_dim *dim = &self->dims.items[i];
        bool is_own = dim->scope.size && (dhi_str_is(dim->scope, self->scope->name) ||
                                          dhi_str_is(dim->scope, self->scope->phase));
        if (!dhi_str_equal(dim->name, name) || (dim->scope.size && !is_own))
            continue;
        dim->is_used = true;
        found = is_own || !found || !found->scope.size ? dim : found;
    }
    return found ? (double)found->value : NAN;
}

static bool is_in_word(char c) {
    return dhi_is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c & 0x80;
}

static dhi_str take_word(dhi_str *rest) {
    size_t size = 0;
    while (size < rest->size && is_in_word(rest->data[size]))
        size++;
    dhi_str word = dhi_str_first(*rest, size);
    *rest = dhi_str_from(*rest, size);
    return word;
}

bool dhi_next_symbol(dhi_str *expression, dhi_str *name) {
    while (expression->size) {
        *name = take_word(expression);
        if (name->size && !dhi_is_digit(name->data[0]) && !dhi_str_starts(*expression, "("))
            return true;
        *expression = dhi_str_from(*expression, 1);
    }
    return false;
}

static bool take(evaluator *self, const char *token) {
    self->rest = dhi_str_trim(self->rest);
    return dhi_str_strip_prefix(&self->rest, token);
}

static double modulo(double left, double right) {
    return left - right * floor(left / right);
}

static double sum(evaluator *self);

/* What follows a bracket. `function` is empty where that only groups. */
static double call(evaluator *self, dhi_str function) {
    double first = sum(self);
    if (take(self, ")"))
        return !function.size                    ? first
               : dhi_str_is(function, "floor")   ? floor(first)
               : dhi_str_is(function, "ceiling") ? ceil(first)
                                                 : NAN;
    double second = take(self, ",") ? sum(self) : NAN;
    if (!take(self, ")") || isnan(first + second))
        return NAN;
    if (dhi_str_is_nocase(function, "max"))
        return fmax(first, second);
    if (dhi_str_is_nocase(function, "min"))
        return fmin(first, second);
    if (dhi_str_is(function, "FloorDiv"))
        return floor(first / second);
    return dhi_str_ends(function, "Mod") ? modulo(first, second) : NAN;
}

static double atom(evaluator *self) {
    self->rest = dhi_str_trim(self->rest);
    dhi_str word = take_word(&self->rest);
    int64_t number;
    if (take(self, "("))
        return call(self, word);
    return dhi_parse_integer(word, &number) ? (double)number : look_up(self, word);
}

static double power(evaluator *self) {
    if (self->depth == DHI_MAX_NESTING)
        return NAN;
    self->depth++;
    double value = take(self, "-") ? -power(self) : atom(self);
    if (take(self, "**")) {
        double exponent = power(self);
        value = isnan(value + exponent) ? NAN : pow(value, exponent);
    }
    self->depth--;
    return value;
}

static double product(evaluator *self) {
    for (double value = power(self);;) {
        if (take(self, "*"))
            value *= power(self);
        else if (take(self, "//"))
            value = floor(value / power(self));
        else if (take(self, "/"))
            value /= power(self);
        else if (take(self, "%"))
            value = modulo(value, power(self));
        else
            return value;
    }
}

static double sum(evaluator *self) {
    for (double value = product(self);;) {
        if (take(self, "+"))
            value += product(self);
        else if (take(self, "-"))
            value -= product(self);
        else
            return value;
    }
}

/* A model may call a size anything, such as "batch-size", so the whole text is tried first. */
static int64_t evaluate(dhi_dims dims, const dhi_scope *scope, const char *symbol) {
    evaluator self = {dims, scope, dhi_str_of(symbol)};
    double value = look_up(&self, self.rest);
    if (isnan(value)) {
        value = sum(&self);
        value = dhi_str_trim(self.rest).size ? NAN : value;
    }
    return value >= 0 && value <= largest_size && value == floor(value) ? (int64_t)value
                                                                        : DHM_UNKNOWN_SIZE;
}

dhm_status dhi_resolve_value(dhi_dims dims, const dhi_scope *scope, dhi_arena *arena,
                             const dhm_value *value, const dhm_value **resolved, dhm_error *error) {
    *resolved = value;
    if (!dims.count || !value || !value->symbols || !isnan(dhi_elements_of(value)))
        return DHM_OK;
    size_t rank = value->shape.rank;
    dhm_value *copy = dhi_arena_copy(arena, value, 1, sizeof *value);
    int64_t *sizes = dhi_arena_copy(arena, value->shape.sizes, rank, sizeof *sizes);
    const char **symbols = dhi_arena_alloc(arena, rank, sizeof *symbols);
    DHI_TRY(dhi_allocated(copy && sizes && symbols, error));
    for (size_t i = 0; i < rank; i++) {
        if (value->symbols[i])
            sizes[i] = evaluate(dims, scope, value->symbols[i]);
        symbols[i] = sizes[i] < 0 ? value->symbols[i] : NULL;
    }
    copy->shape.sizes = sizes;
    copy->symbols = symbols;
    *resolved = copy;
    return DHM_OK;
}

double dhi_size_at(const dhm_value *value, int axis) {
    int64_t position = axis < 0 ? dhm_value_rank(value) + axis : axis;
    int64_t size = position < 0 ? DHM_UNKNOWN_SIZE : dhm_value_size(value, (size_t)position);
    return size < 0 ? NAN : (double)size;
}

double dhi_elements_of(const dhm_value *value) {
    double count = value && value->has_shape ? 1 : NAN;
    for (size_t i = 0; value && i < value->shape.rank; i++)
        count *= value->shape.sizes[i] < 0 ? NAN : (double)value->shape.sizes[i];
    return count;
}

/* The name of a data type holds its bits, as in "bfloat16" and "float8_e5m2". */
double dhi_bytes_of(const dhm_value *value) {
    const char *dtype = value && value->dtype ? value->dtype : "";
    dhi_str digits = dhi_str_of(dtype + strcspn(dtype, "0123456789"));
    digits.size = strspn(digits.data, "0123456789");
    int64_t bits = 8;
    if (!dhi_same(dtype, "bool") && !dhi_parse_integer(digits, &bits))
        return NAN;
    return ceil(dhi_elements_of(value) * (double)bits / 8);
}
