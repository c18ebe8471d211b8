/* Turns Vela's databases into events. The databases of one method's calls are one run. */
#include "base/number.h"
#include "codec/unpack.h"
#include "codec/xml.h"
#include "runtimes/ethos_u/vela.h"
#include "trace/reader.h"

#include <inttypes.h>
#include <unistd.h>

/* One database that was read. It is the `detail` of its sites. */
typedef struct compiled {
    const struct compiled *previous;
    const char *file;
    const dhm_method *method;    /* may be NULL */
    const dhm_instruction *call; /* may be NULL */
    uint32_t run;
    uint64_t end; /* the run's cycles so far */
} compiled;

typedef struct reading {
    dhi_vela_partition partition;
    dhi_trace *trace;
    dhi_cursor cursor;
    DHI_VEC(dhm_handle) handles;
} reading;

typedef dhm_status companion_reader(const dhi_input *, dhi_vela_partition *, dhm_error *);

static bool recognises(const dhi_input *input) {
    return dhi_xml_opens_with(input, "debug") && dhi_xml_opens_with(input, "table");
}

/* Reads the file from the folder above the database, or else from its own, if it is in either. */
static dhm_status read_companion(reading *self, const char *stem, const char *extension,
                                 companion_reader *read_file) {
    static const char *const folders[] = {"../", ""};
    const char *database = self->cursor.file;
    dhm_error *error = self->cursor.error;
    for (size_t i = 0; i < DHI_COUNT(folders); i++) {
        const char *path = dhi_arena_printf(&self->partition.arena, "%.*s%s%s%s",
                                            (int)(dhi_base_name(database) - database), database,
                                            folders[i], stem, extension);
        DHI_TRY(dhi_allocated(path, error));
        if (access(path, F_OK) != 0)
            continue;
        dhi_input input = {0};
        dhm_status status = dhi_input_open(&input, path, error);
        if (status == DHM_OK)
            status = dhi_input_unpack(&input, error);
        if (status == DHM_OK)
            status = read_file(&input, &self->partition, error);
        dhi_input_close(&input);
        return status;
    }
    return DHM_OK;
}

/* A node that lowering made from nothing, such as a TABLE, is its own origin and in no record. */
static bool has_origins(const dhi_vela_partition *partition, bool with_new) {
    for (size_t i = 0; i < partition->ops.count; i++) {
        dhi_str origin = dhi_str_of(partition->ops.items[i].origin);
        if (origin.size && (with_new || !dhi_str_starts(origin, DHI_VELA_ORIGIN "tosa_")))
            return true;
    }
    return false;
}

static bool is_same_operator(const dhi_vela_partition *partition, const dhi_vela_source *source) {
    static const struct {
        const char *type;
        uint32_t code;
    } known[] = {{"Conv2D", DHI_TOSA_CONV2D},   {"DepthwiseConv2D", DHI_TOSA_DEPTHWISE_CONV2D},
                 {"MatMul", DHI_TOSA_MATMUL},   {"MaxPool", DHI_TOSA_MAX_POOL2D},
                 {"Clamp", DHI_TOSA_CLAMP},     {"Add", DHI_TOSA_ADD},
                 {"Mul", DHI_TOSA_MUL},         {"Sub", DHI_TOSA_SUB},
                 {"Reshape", DHI_TOSA_RESHAPE}, {"Transpose", DHI_TOSA_TRANSPOSE},
                 {"Rescale", DHI_TOSA_RESCALE}};
    if (source->op >= partition->ops.count)
        return source->op == DHI_NOWHERE;
    for (size_t i = 0; i < DHI_COUNT(known); i++)
        if (dhi_same(source->type, known[i].type))
            return partition->ops.items[source->op].code == known[i].code;
    return true;
}

/* With --force the cycles are read all the same, and have no source. */
static dhm_status refuse(reading *self, const char *cause) {
    dhm_error *error = self->cursor.error;
    self->partition.ops.count = 0;
    self->partition.method = NULL;
    self->partition.call = NULL;
    if (self->trace->options.force)
        return dhi_trace_warn(self->trace, error, "%s: %s", self->cursor.file, cause);
    return dhi_fail(error, DHM_ERROR_MISMATCH, "%s; --force reads the cycles alone", cause);
}

static bool has_nodes(const dhm_map *map, bool with_origins) {
    for (size_t i = 0; map && i < map->methods.count; i++)
        for (size_t j = 0; j < map->methods.items[i]->nodes.count; j++)
            if (!with_origins || dhi_has_vela_origin(map->methods.items[i]->nodes.items[j]))
                return true;
    return false;
}

static dhm_status find_sources(reading *self, const dhm_map *map) {
    dhi_vela_partition *partition = &self->partition;
    dhm_error *error = self->cursor.error;
    if (!has_nodes(map, true))
        return dhi_trace_warn(self->trace, error,
                              "%s has no Ethos-U call with the origins of its ops, so Vela's "
                              "layers have no source; pass the ETRecord, or pack it again",
                              dhi_map_label(map));
    if (partition->network)
        DHI_TRY(read_companion(self, partition->network, ".tosa", dhi_vela_read_tosa));
    if (!has_origins(partition, true))
        DHI_TRY(read_companion(self, "debug", ".json", dhi_vela_read_origins));
    if (!has_origins(partition, true)) {
        partition->ops.count = 0;
        return dhi_trace_warn(self->trace, error,
                              "%s: no TOSA file or debug.json in the folder above says where its "
                              "layers came from; export with dump_debug_info",
                              self->cursor.file);
    }
    for (size_t i = 0; i < partition->sources.count; i++)
        if (!is_same_operator(partition, &partition->sources.items[i]))
            return refuse(self, "the TOSA file or debug.json in the folder above has other "
                                "operators, so it is another partition's");
    DHI_TRY(dhi_vela_join(partition, map, error));
    if (!partition->has_known_origin && has_origins(partition, false))
        return refuse(self, "the map has none of this partition's ops; both must come of one "
                            "export, since even the same model's differ from one to the next");
    return DHM_OK;
}

static const compiled *last_compiled(const dhi_trace *trace) {
    for (size_t i = trace->sites.count; i-- > 0;)
        if (dhi_same(trace->sites.items[i].handler, DHI_VELA) && trace->sites.items[i].detail)
            return trace->sites.items[i].detail;
    return NULL;
}

/* A database whose method is not known joins the run before it. */
static dhm_status join_run(reading *self, compiled *own) {
    dhi_trace *trace = self->trace;
    for (const compiled *other = own->previous; other; other = other->previous) {
        if (own->call && own->call == other->call)
            return dhi_fail(self->cursor.error, DHM_ERROR_AMBIGUOUS,
                            "this and %s are both estimates of call %" PRIu32 "; pass one of them",
                            other->file, own->call->index);
        const char *method = trace->runs.items[other->run].method_name;
        if (own->run == DHI_NONE && (!own->method || !method || method == own->method->name)) {
            own->run = other->run;
            own->end = other->end;
        }
    }
    if (own->run == DHI_NONE)
        own->run = dhi_trace_add_run(trace, (dhi_run){.nesting = DHI_NEST_GIVEN});
    DHI_TRY(dhi_allocated(own->run != DHI_NONE, self->cursor.error));
    if (own->method)
        trace->runs.items[own->run].method_name = own->method->name;
    return DHM_OK;
}

static const dhi_tosa_op *op_of(const dhi_vela_partition *partition, const dhi_vela_layer *layer) {
    size_t op =
        layer->source == DHI_NOWHERE ? DHI_NOWHERE : partition->sources.items[layer->source].op;
    return op < partition->ops.count ? &partition->ops.items[op] : NULL;
}

static bool keep_handle(reading *self, dhm_handle handle) {
    return handle == DHM_NO_HANDLE || dhi_vec_push(&self->handles, handle);
}

/* Lists the ops of a layer and of those that run as part of it. One of the latter that only
 * transposes the result for a later op does none of that op's work. */
static dhm_status gather_handles(reading *self, const dhi_vela_layer *leader, bool *is_inferred) {
    const dhi_vela_partition *partition = &self->partition;
    self->handles.count = 0;
    for (const dhi_vela_layer *layer = leader; layer;
         layer = layer->next == DHI_NOWHERE ? NULL : &partition->layers.items[layer->next]) {
        const dhi_tosa_op *op = op_of(partition, layer);
        if (!op || !dhi_is_claim(op->match) ||
            (layer != leader && dhi_same(layer->type, "Transpose")))
            continue;
        DHI_TRY(dhi_allocated(keep_handle(self, op->handle) && keep_handle(self, op->activation),
                              self->cursor.error));
        *is_inferred |= op->match == DHM_MATCH_INFERRED;
    }
    return DHM_OK;
}

/* An inserted transpose stays overhead where it also applies an activation, which adds no cycles.
 */
static dhm_status decide(reading *self, const dhi_vela_layer *layer, dhi_site *site) {
    const dhi_tosa_op *op = op_of(&self->partition, layer);
    dhm_error *error = self->cursor.error;
    if (!op || op->match == DHM_MATCH_PARTITION)
        return dhi_site_decide(self->trace, site,
                               self->partition.call ? DHM_MATCH_PARTITION : DHM_MATCH_UNKNOWN, NULL,
                               0, error);
    bool is_inferred = false;
    DHI_TRY(gather_handles(self, layer, &is_inferred));
    DHI_TRY(dhi_allocated(self->handles.count || keep_handle(self, op->handle), error));
    dhm_match match = is_inferred && op->match == DHM_MATCH_EXACT ? DHM_MATCH_INFERRED : op->match;
    return dhi_site_decide(self->trace, site, match, self->handles.items, self->handles.count,
                           error);
}

dhi_site *dhi_vela_add_estimate(dhi_trace *trace, dhi_cursor *cursor, uint32_t run, dhi_str name,
                                dhi_str type, uint64_t cycles, uint64_t *end) {
    uint32_t clock = dhi_trace_clock(trace, (dhi_clock){.name = "vela", .unit = DHM_UNIT_CYCLES});
    dhi_site_key key = dhi_site_named(name, DHM_ID_NONE, clock);
    key.ordinal = (uint32_t)trace->events.count;
    bool added;
    uint32_t number = dhi_trace_site(trace, &key, &added);
    if (!dhi_trace_add_event(trace, cursor, run, number, *end, cycles))
        return NULL;
    *end = dhi_add_capped(*end, cycles);
    dhi_site *site = &trace->sites.items[number];
    site->handler = site->what.backend = DHI_VELA;
    site->what.kind = DHM_EVENT_DURATION;
    site->what.estimate = true;
    site->type = dhi_trace_keep(trace, type);
    return dhi_cursor_allocated(cursor, site->type != NULL) ? site : NULL;
}

static dhm_status add_layer(reading *self, compiled *own, const dhi_vela_layer *layer) {
    dhi_site *site =
        dhi_vela_add_estimate(self->trace, &self->cursor, own->run, dhi_str_of(layer->name),
                              dhi_str_of(layer->type), layer->cycles, &own->end);
    if (!site)
        return self->cursor.status;
    site->detail = own;
    site->what.label = site->type;
    site->what.instruction = own->call ? (int64_t)own->call->index : -1;
    return decide(self, layer, site);
}

static dhm_status add_layers(reading *self) {
    const dhi_vela_partition *partition = &self->partition;
    dhi_trace *trace = self->trace;
    compiled *own = dhi_arena_alloc(&trace->arena, 1, sizeof *own);
    DHI_TRY(dhi_allocated(own, self->cursor.error));
    *own = (compiled){last_compiled(trace), trace->sources.items[trace->sources.count - 1],
                      partition->method, partition->call, DHI_NONE};
    DHI_TRY(join_run(self, own));
    for (size_t i = 0; i < partition->layers.count; i++)
        if (partition->layers.items[i].leader == DHI_NOWHERE)
            DHI_TRY(add_layer(self, own, &partition->layers.items[i]));
    return DHM_OK;
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    reading self = {.trace = trace, .cursor = dhi_cursor_text(input, error)};
    dhm_status status = dhi_vela_read_database(input, &self.partition, error);
    if (status == DHM_OK && has_nodes(trace->options.map, false))
        status = find_sources(&self, trace->options.map);
    if (status == DHM_OK)
        status = add_layers(&self);
    dhi_vela_free(&self.partition);
    free(self.handles.items);
    return status;
}

/* The reader has decided each site. What is left is to say which calls the run lacks. */
static dhm_status name_missing_calls(dhi_partition *partition, dhm_error *error) {
    const compiled *last = last_compiled(partition->trace);
    const dhm_method *method = partition->index ? partition->index->method : NULL;
    dhi_evidence missing = {0};
    for (size_t i = 0; last && method && i < method->instructions.count; i++) {
        const dhm_instruction *call = &method->instructions.items[i]->call;
        const compiled *file = dhi_is_ethos_u_call(call) ? last : NULL;
        while (file && file->call && file->call != call)
            file = file->previous;
        /* A database whose call is not known may be this one's. */
        if (dhi_is_ethos_u_call(call) && !file)
            dhi_evidence_contradict(&missing, "call %" PRIu32, call->index);
    }
    if (!missing.contradictions)
        return DHM_OK;
    return dhi_trace_warn(partition->trace, error,
                          "method %s has Ethos-U calls with no estimates here: %s. Vela overwrites "
                          "each call's files with the next's; dhmap.ethos_u.keep_estimates keeps "
                          "them all",
                          partition->method_name, missing.examples);
}

const dhi_reader dhi_vela_reader = {"vela", "Vela debug database", DHI_TRY_BY_OPENING, recognises,
                                    read_file};

const dhi_backend dhi_vela_backend = {.name = DHI_VELA,
                                      .attribute = name_missing_calls,
                                      .handler_only = true,
                                      .graph_file = "the ETRecord"};
