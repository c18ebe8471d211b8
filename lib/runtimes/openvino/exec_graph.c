/* OpenVINO's executable graph: each layer's mean time, and the names of what it was made from. */
#include "base/number.h"
#include "codec/xml.h"
#include "runtimes/openvino/layers.h"
#include "trace/reader.h"

typedef struct graph_reader {
    dhi_openvino_file file;
    size_t depth;   /* of layers: those in a loop's body are covered by the loop's time */
    bool in_output; /* of the layer's results, only the first is read */
    size_t axes;
} graph_reader;

/* A model in OpenVINO's own format has the same elements, and no times. */
static bool recognises(const dhi_input *input) {
    enum { REACH = 1 << 16 };
    return dhi_xml_opens_with(input, "net") &&
           dhi_str_find(dhi_str_first(dhi_input_text(input), REACH), "execTimeMcs") != DHI_NOWHERE;
}

static void read_data(graph_reader *self, dhi_xml *xml) {
    dhi_str names = dhi_xml_attribute(xml, "originalLayersNames");
    dhi_str time = dhi_xml_attribute(xml, "execTimeMcs");
    for (dhi_str name; names.size && dhi_str_split(&names, ',', &name);)
        dhi_openvino_add_name(&self->file, name, false);
    if (!time.size || dhi_str_is(time, "not_executed"))
        return;
    uint64_t ns;
    bool negative;
    if (dhi_parse_scaled(time, 3, &ns, &negative) && !negative)
        dhi_openvino_add_time(&self->file, ns);
    else
        dhi_cursor_fail(&xml->cursor, xml->cursor.at, DHM_ERROR_MALFORMED,
                        "execTimeMcs must be a number from 0, not '%.*s'", DHI_STR_ARGS(time));
}

static void open_element(dhi_xml *xml, const char *element) {
    graph_reader *self = xml->context;
    if (dhi_same(element, "layer") && !self->depth++) {
        dhi_openvino_add_layer(&self->file, dhi_xml_attribute(xml, "name"),
                               dhi_xml_attribute(xml, "type"));
        self->in_output = false;
        self->axes = 0;
    } else if (self->depth == 1 && dhi_same(element, "data")) {
        read_data(self, xml);
    } else if (self->depth == 1 && dhi_same(element, "output")) {
        self->in_output = true;
    }
}

/* A size that is not fixed is -1. */
static void read_size(graph_reader *self, dhi_str text) {
    dhi_openvino_layer *layer = self->file.layer;
    int64_t size = 0;
    bool is_fixed = dhi_parse_integer(dhi_str_trim(text), &size) && size >= 0;
    if (self->axes++) {
        layer->has_shape &= is_fixed;
        layer->item_size *= (uint64_t)size;
    } else {
        layer->has_shape = is_fixed;
        layer->batch = (uint64_t)size;
        layer->item_size = 1;
    }
}

static void close_element(dhi_xml *xml, const char *element) {
    graph_reader *self = xml->context;
    if (dhi_same(element, "layer"))
        self->depth--;
    else if (dhi_same(element, "port"))
        self->in_output = false;
    else if (self->depth == 1 && self->in_output && dhi_same(element, "dim"))
        read_size(self, xml->text);
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    graph_reader self = {0};
    dhi_xml xml = {dhi_cursor_text(input, error), &self, open_element, close_element};
    self.file = (dhi_openvino_file){trace, &xml.cursor};
    DHI_TRY(dhi_xml_read(&xml));
    return dhi_openvino_finish(&self.file);
}

const dhi_reader dhi_openvino_graph_reader = {"openvino", "OpenVINO executable graph",
                                              DHI_TRY_BY_OPENING, recognises, read_file};
