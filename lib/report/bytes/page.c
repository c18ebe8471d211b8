/* A page of its own for the pane of size or of memory. */
#include "report/bytes/panes.h"
#include "report/bytes/print.h"

extern const unsigned char dhi_bytes_page_before[], dhi_bytes_page_after[];

static dhm_status write_page(const dhm_size *size, const dhm_memory *memory,
                             const char *source_root, dhm_output *output, dhm_error *error) {
    dhi_puts(output, (const char *)dhi_bytes_page_before);
    DHI_TRY(
        dhi_write_byte_panes(size, memory, DHM_REPORT(.source_root = source_root), output, error));
    dhi_puts(output, (const char *)dhi_bytes_page_after);
    return dhi_output_status(output, error);
}

dhm_status dhi_size_page(const dhm_size_view *view, const dhm_bytes_print_options *options,
                         dhm_output *output, dhm_error *error) {
    (void)options;
    return write_page(view->size, NULL, NULL, output, error);
}

dhm_status dhi_memory_page(const dhm_memory *memory, const dhm_bytes_print_options *options,
                           dhm_output *output, dhm_error *error) {
    return write_page(NULL, memory, options->source_root, output, error);
}
