/* Reads XML with expat, and hands its elements to the caller as they come.
 *
 * Fill a dhi_xml's first fields and call dhi_xml_read. A handler leaves a failure in the cursor,
 * which stands at the current element, and the reading then stops. */
#ifndef DHI_CODEC_XML_H
#define DHI_CODEC_XML_H

#include "base/cursor.h"

typedef struct dhi_xml {
    dhi_cursor cursor;
    void *context;
    void (*open)(struct dhi_xml *xml, const char *element);
    void (*close)(struct dhi_xml *xml, const char *element);

    /* dhi_xml_read writes the rest. */
    dhi_str text; /* for `close`: the text since the last tag, with that of CDATA sections */
    const char **attributes;
} dhi_xml;

/* Whether the text is XML in which `element` opens near the start. */
bool dhi_xml_opens_with(const dhi_input *input, const char *element);

/* Returns the cursor's status. Entity declarations are refused, since they can stand for any
 * amount of text. */
dhm_status dhi_xml_read(dhi_xml *xml);

/* For `open`: the attribute's value, which lasts as long as that call; absent where it has none. */
dhi_str dhi_xml_attribute(const dhi_xml *xml, const char *name);

#endif
