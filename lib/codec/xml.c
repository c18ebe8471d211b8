#include "codec/xml.h"

#include "base/vec.h"

#include <expat.h>

typedef struct reading {
    dhi_xml *xml;
    XML_Parser parser;
    size_t start; /* where the text that expat was given begins */
    DHI_VEC(char) text;
} reading;

bool dhi_xml_opens_with(const dhi_input *input, const char *element) {
    enum { REACH = 4096 };
    dhi_str rest = dhi_str_trim(dhi_str_first(dhi_input_text(input), REACH));
    if (!dhi_str_starts(rest, "<"))
        return false;
    for (dhi_str tag; dhi_str_split(&rest, '<', &tag);)
        if (dhi_str_strip_prefix(&tag, element) && tag.size &&
            (dhi_is_space(tag.data[0]) || tag.data[0] == '>'))
            return true;
    return false;
}

dhi_str dhi_xml_attribute(const dhi_xml *xml, const char *name) {
    for (const char **pair = xml->attributes; pair[0]; pair += 2)
        if (dhi_same(pair[0], name))
            return dhi_str_of(pair[1]);
    return (dhi_str){0};
}

/* Moves the cursor to expat's place. False after a failure, when expat may still call back. */
static bool catch_up(reading *self) {
    dhi_cursor *cursor = &self->xml->cursor;
    XML_Index at = XML_GetCurrentByteIndex(self->parser);
    if (cursor->status == DHM_OK && at >= 0)
        cursor->at = self->start + (size_t)at;
    return cursor->status == DHM_OK;
}

static void stop_on_failure(reading *self) {
    if (self->xml->cursor.status != DHM_OK)
        XML_StopParser(self->parser, XML_FALSE);
}

static void on_open(void *context, const char *element, const char **attributes) {
    reading *self = context;
    self->xml->attributes = attributes;
    self->text.count = 0;
    if (catch_up(self))
        self->xml->open(self->xml, element);
    stop_on_failure(self);
}

static void on_close(void *context, const char *element) {
    reading *self = context;
    self->xml->text = (dhi_str){self->text.items, self->text.count};
    self->text.count = 0;
    if (catch_up(self))
        self->xml->close(self->xml, element);
    stop_on_failure(self);
}

static void on_text(void *context, const char *text, int length) {
    reading *self = context;
    size_t size = (size_t)length;
    if (size && dhi_cursor_allocated(&self->xml->cursor, dhi_vec_reserve(&self->text, size))) {
        memcpy(self->text.items + self->text.count, text, size);
        self->text.count += size;
    }
    stop_on_failure(self);
}

/* Entities can only be declared inside a document type. */
static void on_document_type(void *context, const char *name, const char *system,
                             const char *public, int has_declarations) {
    (void)name, (void)system, (void)public;
    reading *self = context;
    if (has_declarations && catch_up(self))
        dhi_cursor_fail(&self->xml->cursor, self->xml->cursor.at, DHM_ERROR_MALFORMED,
                        "XML that declares entities or other markup of its own is not read");
    stop_on_failure(self);
}

static void explain_failure(reading *self) {
    dhi_cursor *cursor = &self->xml->cursor;
    enum XML_Error code = XML_GetErrorCode(self->parser);
    bool is_cut = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
                  code == XML_ERROR_UNCLOSED_CDATA_SECTION;
    if (catch_up(self) && dhi_cursor_allocated(cursor, code != XML_ERROR_NO_MEMORY))
        dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MALFORMED, "broken XML: %s",
                        is_cut ? "the file ends early" : XML_ErrorString(code));
}

static void feed(reading *self, dhi_str rest) {
    enum { PIECE = 1 << 26 };
    XML_SetUserData(self->parser, self);
    XML_SetElementHandler(self->parser, on_open, on_close);
    XML_SetCharacterDataHandler(self->parser, on_text);
    XML_SetStartDoctypeDeclHandler(self->parser, on_document_type);
    do {
        dhi_str piece = dhi_str_first(rest, PIECE);
        rest = dhi_str_from(rest, PIECE);
        if (XML_Parse(self->parser, piece.data, (int)piece.size, !rest.size) != XML_STATUS_OK)
            explain_failure(self);
    } while (rest.size && self->xml->cursor.status == DHM_OK);
}

dhm_status dhi_xml_read(dhi_xml *xml) {
    dhi_str text = dhi_str_trim(dhi_cursor_rest(&xml->cursor));
    /* Inputs are UTF-8 by now, whatever their declaration still says. */
    reading self = {xml, XML_ParserCreate("UTF-8"), dhi_cursor_place(&xml->cursor, text)};
    if (dhi_cursor_allocated(&xml->cursor, self.parser != NULL))
        feed(&self, text);
    XML_ParserFree(self.parser);
    free(self.text.items);
    return xml->cursor.status;
}
