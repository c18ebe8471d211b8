/* Vela's debug database: tables of comma-separated text, each inside an XML element. */
#include "codec/sheet.h"
#include "codec/xml.h"
#include "runtimes/ethos_u/vela.h"

enum { ID };
enum { PERF_SOURCE = 1, PERF_CYCLES, PERF_OPERATOR, PERF_NAME };
enum { SOURCE_OPERATOR = 1, SOURCE_KEY };
enum { GROUP_LEADER = 1 };

typedef struct database {
    dhi_vela_partition *partition;
    const struct table *table; /* the one that is open, if it is wanted */
    size_t table_at;
    dhi_table layers, sources; /* id -> 1 + position */
    dhi_table leaders;         /* a layer's id -> its leader's id */
} database;

static const char *keep(database *self, dhi_cursor *cursor, dhi_str text) {
    const char *copy = dhi_arena_text(&self->partition->arena, text);
    dhi_cursor_allocated(cursor, copy != NULL);
    return copy;
}

static void note_id(dhi_table *table, dhi_sheet *sheet, size_t number) {
    uint64_t id = dhi_sheet_number(sheet, ID, 0);
    dhi_slot *slot = dhi_table_put(table, &id, sizeof id, NULL);
    if (dhi_cursor_allocated(sheet->csv.cursor, slot != NULL) && slot)
        slot->number = number;
}

static size_t position_of(const dhi_table *table, uint64_t id) {
    const dhi_slot *slot = dhi_table_find(table, &id, sizeof id);
    return slot ? slot->number - 1 : DHI_NOWHERE;
}

/* Vela writes -1 for a reference that it lacks. */
static size_t read_reference(dhi_sheet *sheet, size_t column) {
    dhi_str cell = dhi_sheet_cell(sheet, column);
    uint64_t number =
        cell.size && cell.data[0] != '-' ? dhi_sheet_number(sheet, column, 0) : UINT64_MAX;
    return number < DHI_NONE ? (size_t)number : DHI_NOWHERE;
}

static void read_layer(database *self, dhi_sheet *sheet) {
    dhi_cursor *cursor = sheet->csv.cursor;
    dhi_vela_layer layer = {.leader = DHI_NOWHERE, .next = DHI_NOWHERE};
    layer.id = dhi_sheet_number(sheet, ID, 0);
    layer.source_id = read_reference(sheet, PERF_SOURCE);
    layer.cycles = dhi_sheet_number(sheet, PERF_CYCLES, 0);
    layer.name = keep(self, cursor, dhi_sheet_cell(sheet, PERF_NAME));
    layer.type = keep(self, cursor, dhi_sheet_cell(sheet, PERF_OPERATOR));
    if (dhi_cursor_allocated(cursor, dhi_vec_push(&self->partition->layers, layer)))
        note_id(&self->layers, sheet, self->partition->layers.count);
}

static void read_source(database *self, dhi_sheet *sheet) {
    dhi_cursor *cursor = sheet->csv.cursor;
    dhi_vela_source source = {keep(self, cursor, dhi_sheet_cell(sheet, SOURCE_OPERATOR))};
    source.op = read_reference(sheet, SOURCE_KEY);
    if (dhi_cursor_allocated(cursor, dhi_vec_push(&self->partition->sources, source)))
        note_id(&self->sources, sheet, self->partition->sources.count);
}

static void read_group(database *self, dhi_sheet *sheet) {
    note_id(&self->leaders, sheet, read_reference(sheet, GROUP_LEADER));
}

static const struct table {
    const char *name;
    dhi_sheet_layout layout;
    void (*read_row)(database *self, dhi_sheet *sheet);
} tables[] = {{"perf", {{"id", "source_id", "op_cycles", "operator", "name"}, 4}, read_layer},
              {"source", {{"id", "operator", "ext_key"}, 2}, read_source},
              {"group", {{"id", "group_id"}, 2}, read_group}};

static void open_element(dhi_xml *xml, const char *element) {
    database *self = xml->context;
    self->table = NULL;
    self->table_at = xml->cursor.at;
    if (dhi_same(element, "debug")) {
        const char *path = keep(self, &xml->cursor, dhi_xml_attribute(xml, "source"));
        self->partition->network = path ? dhi_base_name(path) : NULL;
    }
    for (size_t i = 0; dhi_same(element, "table") && i < DHI_COUNT(tables); i++)
        if (dhi_str_is(dhi_xml_attribute(xml, "name"), tables[i].name))
            self->table = &tables[i];
}

static void close_element(dhi_xml *xml, const char *element) {
    (void)element;
    database *self = xml->context;
    const struct table *table = self->table;
    self->table = NULL;
    if (!table || !dhi_str_trim(xml->text).size)
        return;
    dhi_input text = dhi_input_borrow(xml->text.data, xml->text.size, xml->cursor.file);
    dhm_error cause = {0};
    dhi_cursor cursor = dhi_cursor_text(&text, &cause);
    dhi_sheet sheet;
    for (dhi_sheet_open(&sheet, &cursor, &table->layout, '.'); dhi_sheet_next(&sheet);)
        table->read_row(self, &sheet);
    dhi_sheet_close(&sheet);
    if (dhi_cursor_allocated(&xml->cursor, cursor.status != DHM_ERROR_MEMORY) &&
        cursor.status != DHM_OK)
        dhi_cursor_fail(&xml->cursor, self->table_at, cursor.status,
                        "%lu lines into the table %s: %s", (unsigned long)cause.line - 1,
                        table->name, cause.message);
}

/* A layer that runs as part of an earlier one has no cycles of its own. */
static void link_layers(const database *self) {
    dhi_vela_layer *layers = self->partition->layers.items;
    for (size_t i = 0; i < self->partition->layers.count; i++) {
        const dhi_slot *group = dhi_table_find(&self->leaders, &layers[i].id, sizeof layers[i].id);
        size_t leader = group ? position_of(&self->layers, group->number) : DHI_NOWHERE;
        layers[i].source = position_of(&self->sources, layers[i].source_id);
        if (leader >= i || layers[i].cycles || layers[leader].leader != DHI_NOWHERE)
            continue;
        layers[i].leader = leader;
        layers[i].next = layers[leader].next;
        layers[leader].next = i;
    }
}

dhm_status dhi_vela_read_database(const dhi_input *input, dhi_vela_partition *partition,
                                  dhm_error *error) {
    database self = {.partition = partition};
    dhi_xml xml = {dhi_cursor_text(input, error), &self, open_element, close_element};
    if (dhi_xml_read(&xml) == DHM_OK)
        link_layers(&self);
    if (!partition->layers.count)
        dhi_cursor_fail(&xml.cursor, 0, DHM_ERROR_MALFORMED,
                        "this database of Vela's has no estimates; compile with "
                        "--verbose-performance, or pass the per-layer CSV");
    dhi_table_free(&self.layers);
    dhi_table_free(&self.sources);
    dhi_table_free(&self.leaders);
    return xml.cursor.status;
}

void dhi_vela_free(dhi_vela_partition *partition) {
    free(partition->layers.items);
    free(partition->sources.items);
    free(partition->ops.items);
    dhi_table_free(&partition->ops_by_output);
    dhi_arena_free(&partition->arena);
}
