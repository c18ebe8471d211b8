/* Deals a run's placed events out to lanes. */
#include "report/timeline.h"

/* Returns the new lane, or DHI_NONE when out of memory. */
static uint32_t add_lane(dhi_timeline *timeline, const dhi_lane *like, uint32_t number) {
    dhi_lane lane = {.site = like->site,
                     .adrift = like->adrift,
                     .for_points = like->for_points,
                     .number = number,
                     .next = DHI_NONE,
                     .count = 1};
    return dhi_vec_push(&timeline->lanes, lane) ? (uint32_t)timeline->lanes.count - 1 : DHI_NONE;
}

/* The first lane of the event's track, or DHI_NONE when out of memory. */
static uint32_t track_of(dhi_timeline *timeline, uint32_t event) {
    const dhi_site *site = dhi_timeline_site(timeline, event);
    const dhi_box *place = &timeline->places[event];
    const dhi_lane like = {.site = site,
                           .adrift = timeline->track_per_clock && place->adrift,
                           .for_points = timeline->track_per_clock && place->start == place->end};
    const uint32_t key[] = {site->what.unit, site->key.track,
                            timeline->track_per_clock ? site->clock : 0, like.adrift,
                            like.for_points};
    const dhi_slot *last = timeline->last_track;
    if (last && memcmp(dhi_table_key(last), key, sizeof key) == 0)
        return (uint32_t)last->number;
    bool added;
    dhi_slot *slot = dhi_table_put(&timeline->tracks, key, sizeof key, &added);
    timeline->last_track = slot;
    if (slot && added)
        slot->number = add_lane(timeline, &like, 0);
    return slot ? (uint32_t)slot->number : DHI_NONE;
}

static bool is_free(const dhi_timeline *timeline, const dhi_lane *lane, uint64_t start) {
    return lane->run != timeline->run || lane->end < start ||
           (lane->end == start && !lane->for_points);
}

/* A lane of the event's track with nothing in it from its start on, or DHI_NONE when out of memory.
 * An event that fell out of its parent is kept from the first, where it would pass for a root. */
static uint32_t free_lane(dhi_timeline *timeline, const dhi_box *place, bool fell_out) {
    enum { MOST_TRIED = 256 }; /* keeps a run in which everything overlaps linear */
    uint32_t last = place->track;
    for (uint32_t at = last, tried = 0; at != DHI_NONE && tried < MOST_TRIED; tried++) {
        const dhi_lane *lane = &timeline->lanes.items[at];
        if ((tried || !fell_out) && is_free(timeline, lane, place->start))
            return at;
        last = at;
        at = lane->next;
    }
    dhi_lane *first = &timeline->lanes.items[place->track];
    uint32_t added = add_lane(timeline, first, first->count++);
    timeline->lanes.items[last].next = added;
    return added;
}

/* By how much rounding may have let the event outlast its parent. */
static uint64_t slack_of(const dhi_timeline *timeline, uint32_t event) {
    return dhi_resolution(timeline->trace, timeline->run,
                          dhi_timeline_site(timeline, event)->clock);
}

/* The place of the event's parent, where that is on its own track. */
static dhi_box *place_around(dhi_timeline *timeline, uint32_t event) {
    uint32_t parent = dhi_timeline_event(timeline, event)->parent;
    dhi_box *outer = parent == DHI_NONE ? NULL : &timeline->places[parent - timeline->run->first];
    return outer && outer->track == timeline->places[event].track ? outer : NULL;
}

static bool put_inside(dhi_box *outer, dhi_box *inner, uint64_t slack) {
    if (inner->start < outer->filled || inner->start > outer->end ||
        (inner->end > outer->end && inner->end - outer->end > slack))
        return false;
    inner->end = inner->end < outer->end ? inner->end : outer->end;
    inner->lane = outer->lane;
    inner->level = outer->level + 1;
    outer->filled = inner->end;
    return true;
}

static dhm_status put_in_lane(dhi_timeline *timeline, uint32_t event) {
    dhi_box *place = &timeline->places[event];
    place->track = track_of(timeline, event);
    DHI_TRY(dhi_allocated(place->track != DHI_NONE, timeline->error));
    dhi_box *outer = place_around(timeline, event);
    /* What starts where its parent ends is a point, or would be cut to one. */
    bool stays_out = !outer || (timeline->track_per_clock && place->start == outer->end);
    if (stays_out || !put_inside(outer, place, slack_of(timeline, event)))
        place->lane = free_lane(timeline, place, outer != NULL);
    DHI_TRY(dhi_allocated(place->lane != DHI_NONE, timeline->error));
    dhi_lane *lane = &timeline->lanes.items[place->lane];
    if (lane->run != timeline->run)
        lane->levels = 0;
    lane->run = timeline->run;
    lane->end = place->level ? lane->end : place->end;
    lane->levels = place->level < lane->levels ? lane->levels : place->level + 1;
    return DHM_OK;
}

dhm_status dhi_timeline_lanes(dhi_timeline *timeline) {
    for (size_t i = 0; i < timeline->run->count; i++) {
        uint32_t event = timeline->turns[i].event;
        if (dhi_is_timed(dhi_timeline_site(timeline, event)->what.kind))
            DHI_TRY(put_in_lane(timeline, event));
    }
    return DHM_OK;
}
