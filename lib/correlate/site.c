/* The ways in which a site gets its match. */
#include "correlate/backend.h"

dhm_id dhi_site_id(const dhi_site *site) {
    if (site->key.id_kind == DHM_ID_INTEGER && !site->lookup)
        return dhm_id_integer(site->key.number);
    return dhm_id_string(site->lookup ? site->lookup : site->what.name);
}

dhm_status dhi_site_decide(dhi_trace *trace, dhi_site *site, dhm_match match,
                           const dhm_handle *handles, size_t count, dhm_error *error) {
    dhm_attribution *what = &site->what;
    bool serves = match == DHM_MATCH_OVERHEAD;
    what->match = match;
    what->handle_count = what->serves_count = 0;
    site->decided = true;
    if (count &&
        !dhi_handles_keep(&trace->arena, handles, count, serves ? &what->serves : &what->handles,
                          serves ? &what->serves_count : &what->handle_count))
        return dhi_no_memory(error);
    return DHM_OK;
}

dhm_status dhi_site_match_entry(dhi_trace *trace, dhi_site *site,
                                const dhm_instruction *instruction, dhm_id id, dhm_error *error) {
    const dhm_entries *entries = instruction ? instruction->entries : NULL;
    size_t position = dhi_entries_match(entries, id, site->untyped);
    dhm_entry entry;
    if (!dhm_entries_at(entries, position, &entry))
        return DHM_OK;
    if (!entry.handle_count && dhi_entries_links(entries, position).count)
        return DHM_OK; /* it still points at an earlier stage */
    static const dhm_match matches[] = {[DHM_SOURCE_HANDLES] = DHM_MATCH_EXACT,
                                        [DHM_SOURCE_OVERHEAD] = DHM_MATCH_OVERHEAD,
                                        [DHM_SOURCE_UNKNOWN] = DHM_MATCH_PARTITION};
    site->stated_op = dhm_entries_op(entries, position);
    return dhi_site_decide(trace, site, matches[dhm_entries_source(entries, position)],
                           entry.handles, entry.handle_count, error);
}
