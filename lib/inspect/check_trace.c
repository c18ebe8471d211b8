/* Holds a map's identifiers against those that a trace logged. */
#include "base/number.h"
#include "correlate/backend.h"
#include "map/check.h"

#include <dhmap/audit.h>

typedef struct auditor {
    const dhm_profile *profile;
    dhm_findings *findings;
    dhi_table logged;   /* by stored entry's address */
    dhi_table reached;  /* by method and handle: ops whose events matched with no entry */
    dhi_table reported; /* by key_of, since one identifier can have many sites */
    dhi_table homeless; /* by key_of: events with no instruction or match; 1 if an entry fits */
    dhi_arena arena;
} auditor;

static dhi_slot *put_key(auditor *audit, dhi_table *table, const void *key, size_t size,
                         bool *added) {
    dhi_slot *slot = key ? dhi_table_put(table, key, size, added) : NULL;
    audit->findings->failed |= !slot;
    return slot;
}

/* 3 and "3" share a key where the format cannot tell them apart. Absent when out of memory. */
static dhi_str key_of(auditor *audit, dhi_place place, bool untyped) {
    char digits[DHI_ID_TEXT_SIZE];
    bool is_text = place.id.kind == DHM_ID_STRING;
    const char *key =
        dhi_arena_printf(&audit->arena, "%zu %lld %d %s", place.method->number,
                         place.call ? (long long)place.call->index : -1LL, untyped || is_text,
                         is_text ? place.id.text : dhi_id_spell(place.id, digits));
    audit->findings->failed |= !key;
    return dhi_str_of(key);
}

/* The place has no method where the site is not the work of a mapped method. */
static dhi_place place_of(const auditor *audit, const dhi_site *site) {
    const dhi_scope *scope = dhi_scope_of(audit->profile, site->method);
    if (!scope || !scope->method || site->role != DHI_ROLE_WORK)
        return (dhi_place){0};
    dhi_place place = {scope->method, .id = dhi_site_id(site)};
    if (site->what.instruction >= 0)
        place.call = dhm_method_find_instruction(scope->method, (uint32_t)site->what.instruction);
    return place;
}

static size_t entry_of(const dhi_site *site, dhi_place place) {
    return place.call ? dhi_entries_match(place.call->entries, place.id, site->untyped)
                      : DHI_NOWHERE;
}

static void note_logged(auditor *audit, const dhi_site *site, dhi_place place) {
    size_t position = entry_of(site, place);
    if (position != DHI_NOWHERE) {
        const dhi_stored_entry *entry = &place.call->entries->stored.items[position];
        put_key(audit, &audit->logged, (const void *)&entry, sizeof entry, NULL);
    } else if (site->what.match == DHM_MATCH_EXACT && site->key.instruction == DHI_NONE) {
        for (size_t i = 0; i < site->what.handle_count; i++) {
            const size_t key[] = {place.method->number, site->what.handles[i]};
            put_key(audit, &audit->reached, key, sizeof key, NULL);
        }
    } else if (site->what.instruction < 0 && site->what.match == DHM_MATCH_UNKNOWN) {
        dhi_str key = key_of(audit, place, site->untyped);
        put_key(audit, &audit->homeless, key.data, key.size, NULL);
    }
}

/* Whether an event with no instruction had this entry's identifier, and yet matched nothing. That
 * happens only where another instruction has the identifier too. */
static bool is_contested(auditor *audit, dhi_place place) {
    bool contested = false;
    place.call = NULL;
    for (int untyped = 0; untyped < 2 && audit->homeless.head; untyped++) {
        dhi_str key = key_of(audit, place, untyped);
        dhi_slot *slot = key.data ? dhi_table_find(&audit->homeless, key.data, key.size) : NULL;
        if (slot)
            slot->number = 1;
        contested |= slot != NULL;
    }
    return contested;
}

static bool is_reached(const auditor *audit, const dhm_method *method, const dhm_entry *entry) {
    for (size_t i = 0; i < entry->handle_count; i++) {
        const size_t key[] = {method->number, entry->handles[i]};
        if (!dhi_table_find(&audit->reached, key, sizeof key))
            return false;
    }
    return entry->handle_count > 0;
}

static void check_entries_logged(auditor *audit, const dhm_method *method,
                                 const dhm_instruction *call) {
    dhm_entry entry;
    for (size_t i = 0; dhm_entries_at(call->entries, i, &entry); i++) {
        const dhi_stored_entry *stored = &call->entries->stored.items[i];
        dhi_place place = {method, call, entry.id};
        char id[DHI_ID_TEXT_SIZE];
        if (!is_contested(audit, place) && !is_reached(audit, method, &entry) &&
            !dhi_table_find(&audit->logged, (const void *)&stored, sizeof stored))
            dhi_find(audit->findings, DHI_ID_NEVER_LOGGED, DHM_SEVERITY_WARNING, place,
                     "identifier %s is mapped, but was never logged", dhi_id_spell(entry.id, id));
    }
}

/* Whether the site looks like the call's entries, and so should have one. A known backend also
 * logs names that it never registers, such as the phases around its numbered work. */
static bool is_like_entries(const dhi_site *site, const dhm_instruction *call) {
    dhm_entry first;
    int64_t number;
    if (!call || !dhm_entries_at(call->entries, 0, &first))
        return false;
    bool numbered =
        first.id.kind == DHM_ID_INTEGER || dhi_parse_canonical(dhi_str_of(first.id.text), &number);
    return !numbered || site->key.id_kind == DHM_ID_INTEGER || site->lookup;
}

static bool lacks_entry(const dhi_site *site, dhi_place place) {
    if (dhi_is_claim(site->what.match) || site->what.match == DHM_MATCH_OVERHEAD ||
        !dhi_is_timed(site->what.kind) || entry_of(site, place) != DHI_NOWHERE)
        return false;
    if (site->what.instruction < 0)
        return site->what.match == DHM_MATCH_UNKNOWN;
    if (site->key.id_kind == DHM_ID_NONE && !site->lookup)
        return false;
    const dhi_backend *backend = dhi_backend_named(site->what.backend);
    return !backend || (backend->handler_only && !site->handler) ||
           is_like_entries(site, place.call);
}

static void check_site_mapped(auditor *audit, const dhi_site *site, dhi_place place) {
    if (!lacks_entry(site, place))
        return;
    dhi_str key = key_of(audit, place, site->untyped);
    bool added = false;
    if (!put_key(audit, &audit->reported, key.data, key.size, &added) || !added)
        return;
    const dhi_slot *homeless = dhi_table_find(&audit->homeless, key.data, key.size);
    char id[DHI_ID_TEXT_SIZE];
    if (homeless && homeless->number)
        dhi_find(audit->findings, DHI_ID_AMBIGUOUS, DHM_SEVERITY_WARNING, place,
                 "identifier %s was logged with no instruction, and several have it; "
                 "--instruction chooses one",
                 dhi_id_spell(place.id, id));
    else if (site->names_step)
        dhi_find(
            audit->findings, DHI_ID_AMBIGUOUS, DHM_SEVERITY_WARNING, place,
            "%s is a step's name or type, but the order of the events does not tell which step",
            dhi_id_spell(place.id, id));
    else
        dhi_find(audit->findings, DHI_ID_UNMAPPED, DHM_SEVERITY_WARNING, place,
                 "identifier %s was logged, but is not mapped", dhi_id_spell(place.id, id));
}

static void each_site(auditor *audit, void (*visit)(auditor *, const dhi_site *, dhi_place)) {
    const dhi_trace *trace = &audit->profile->trace;
    for (size_t i = 0; i < trace->sites.count; i++) {
        dhi_place place = place_of(audit, &trace->sites.items[i]);
        if (place.method)
            visit(audit, &trace->sites.items[i], place);
    }
}

static void check_identifiers(auditor *audit) {
    const dhm_profile *profile = audit->profile;
    each_site(audit, note_logged);
    for (size_t i = 0; i < profile->ran.count; i++) {
        const dhm_method *method = profile->methods.items[profile->ran.items[i]]->method;
        for (size_t j = 0; method && j < method->instructions.count; j++)
            check_entries_logged(audit, method, &method->instructions.items[j]->call);
    }
    each_site(audit, check_site_mapped);
}

double dhm_totals_coverage(const dhm_totals *totals) {
    const uint64_t *time = totals->accounted;
    double attributed = (double)time[DHM_MATCH_EXACT] + (double)time[DHM_MATCH_INFERRED];
    double whole = attributed + (double)time[DHM_MATCH_PARTITION] + (double)time[DHM_MATCH_UNKNOWN];
    if (whole == 0)
        return -1;
    /* The product comes first so that 57 of 100 is not 56.99..., but it can round past 100. */
    return attributed == whole ? 100 : 100 * attributed / whole;
}

static void check_coverage(const dhm_profile *profile, double least, dhm_findings *findings) {
    char wanted[DHI_NUMBER_SIZE];
    char actual[DHI_NUMBER_SIZE];
    bool measured = false;
    dhi_format_real(least, wanted);
    for (size_t i = 0; i < profile->unit_count; i++) {
        double coverage = dhm_totals_coverage(&profile->totals[i]);
        measured |= coverage >= 0;
        if (coverage >= 0 && coverage < least)
            dhi_find(findings, DHI_COVERAGE_LOW, DHM_SEVERITY_ERROR, (dhi_place){0},
                     "%s%% of the time in %s is attributed, and %s%% is required",
                     dhi_format_real(coverage, actual), dhm_unit_name(profile->totals[i].unit),
                     wanted);
    }
    if (!measured && least > 0)
        dhi_find(findings, DHI_COVERAGE_LOW, DHM_SEVERITY_ERROR, (dhi_place){0},
                 "the trace holds no time to attribute, and a coverage of %s%% is required",
                 wanted);
}

dhm_status dhm_profile_check(const dhm_profile *profile, double min_coverage,
                             dhm_findings *findings, dhm_error *error) {
    if (!profile || !profile->map || !findings)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the profile, its map or the findings are NULL");
    if (!(min_coverage >= 0 && min_coverage <= 100))
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "the least coverage is a percentage from 0 to 100");
    size_t before = findings->list.count;
    auditor audit = {.profile = profile, .findings = findings};
    check_identifiers(&audit);
    check_coverage(profile, min_coverage, findings);
    dhi_table_free(&audit.logged);
    dhi_table_free(&audit.reached);
    dhi_table_free(&audit.reported);
    dhi_table_free(&audit.homeless);
    dhi_arena_free(&audit.arena);
    if (!findings->failed)
        return DHM_OK;
    findings->failed = false;
    findings->list.count = before;
    return dhi_no_memory(error);
}
