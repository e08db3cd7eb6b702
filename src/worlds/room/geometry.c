/* Clearance and reachability, in integers only, so that every machine gives one answer. */
#include "worlds/room/room.h"

enum {
    BODY = 250,      /* half-side of the cube that must fit at both ends */
    CLEARANCE = 300, /* by which boxes grow and the bounds shrink */
    APPROACH = 350,
    PITCH = 100,
    REACH = 2, /* cells to each side that an end may attach to */
    SIDE = 2 * (EE_ROOM_HALF_WIDTH - CLEARANCE) / PITCH + 1,
    LEVELS = (EE_ROOM_TOP - EE_ROOM_BOTTOM - 2 * CLEARANCE) / PITCH + 1,
    COLUMNS = SIDE * SIDE
};

static const ee_point first_cell = {
    {CLEARANCE - EE_ROOM_HALF_WIDTH, CLEARANCE - EE_ROOM_HALF_WIDTH, EE_ROOM_BOTTOM + CLEARANCE}};
static const int cell_counts[3] = {SIDE, SIDE, LEVELS};

/* A column of cells is one word with a bit for each level, so the fill moves a column at once. */
typedef struct grid {
    uint64_t open[COLUMNS];
    uint64_t reached[COLUMNS];
    uint64_t goal[COLUMNS];
    int32_t queue[COLUMNS]; /* a ring, which holds a column at most once */
    bool queued[COLUMNS];
    size_t head, length;
} grid;

static ee_box grown(ee_box box, int32_t margin) {
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] -= margin;
        box.high[axis] += margin;
    }
    return box;
}

static ee_box cube_at(ee_point centre) {
    return ee_box_around(centre, (ee_point){{2 * BODY, 2 * BODY, 2 * BODY}});
}

static bool touch(const ee_box *a, const ee_box *b) {
    for (int axis = 0; axis < 3; axis++) {
        if (a->high[axis] < b->low[axis] || b->high[axis] < a->low[axis]) {
            return false;
        }
    }
    return true;
}

/* The slab test. The segment is inside from enter/enter_scale to leave/leave_scale. */
static bool segment_touches(ee_point from, ee_point to, const ee_box *box) {
    int64_t enter = 0, enter_scale = 1, leave = 1, leave_scale = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t change = to.at[axis] - from.at[axis];
        const int64_t low = box->low[axis] - from.at[axis];
        const int64_t high = box->high[axis] - from.at[axis];
        if (change == 0) {
            if (low > 0 || high < 0) {
                return false;
            }
            continue;
        }
        const int64_t scale = change > 0 ? change : -change;
        const int64_t near = change > 0 ? low : -high;
        const int64_t far = change > 0 ? high : -low;
        if (near * enter_scale > enter * scale) {
            enter = near;
            enter_scale = scale;
        }
        if (far * leave_scale < leave * scale) {
            leave = far;
            leave_scale = scale;
        }
    }
    return enter * leave_scale <= leave * enter_scale;
}

static bool segment_clear(const ee_room *room, ee_point from, ee_point to) {
    for (size_t i = 0; i < room->count; i++) {
        const ee_box box = grown(room->models[i].box, CLEARANCE);
        if (segment_touches(from, to, &box)) {
            return false;
        }
    }
    return true;
}

/* The last cell at or before a coordinate. It may lie off the grid. */
static int cell_before(int32_t coordinate, int axis) {
    const int offset = coordinate - first_cell.at[axis];
    return offset / PITCH - (offset % PITCH < 0);
}

typedef struct cell_range {
    int first[3], last[3];
} cell_range;

static cell_range cells_in(const ee_box *box) {
    cell_range range;
    for (int axis = 0; axis < 3; axis++) {
        const int first = cell_before(box->low[axis] - 1, axis) + 1;
        const int last = cell_before(box->high[axis], axis);
        range.first[axis] = first < 0 ? 0 : first;
        range.last[axis] = last < cell_counts[axis] ? last : cell_counts[axis] - 1;
    }
    return range;
}

static void close_cells(grid *cells, const ee_box *box) {
    const cell_range range = cells_in(box);
    uint64_t levels = 0;
    for (int z = range.first[2]; z <= range.last[2]; z++) {
        levels |= UINT64_C(1) << z;
    }
    for (int x = range.first[0]; x <= range.last[0]; x++) {
        for (int y = range.first[1]; y <= range.last[1]; y++) {
            cells->open[x * SIDE + y] &= ~levels;
        }
    }
}

/* Marks the cells that an end attaches to, and counts them. A clear segment ends in a free cell. */
static int attach(uint64_t *marks, const ee_room *room, ee_point end) {
    ee_box near;
    for (int axis = 0; axis < 3; axis++) {
        const int nearest = cell_before(end.at[axis] + PITCH / 2 - 1, axis);
        near.low[axis] = near.high[axis] = first_cell.at[axis] + nearest * PITCH;
    }
    near = grown(near, REACH * PITCH);
    const cell_range range = cells_in(&near);
    int count = 0;
    for (int x = range.first[0]; x <= range.last[0]; x++) {
        for (int y = range.first[1]; y <= range.last[1]; y++) {
            for (int z = range.first[2]; z <= range.last[2]; z++) {
                const ee_point cell = {{first_cell.at[0] + x * PITCH, first_cell.at[1] + y * PITCH,
                                        first_cell.at[2] + z * PITCH}};
                if (segment_clear(room, end, cell)) {
                    marks[x * SIDE + y] |= UINT64_C(1) << z;
                    count++;
                }
            }
        }
    }
    return count;
}

static void enqueue(grid *cells, int column) {
    if (!cells->queued[column]) {
        cells->queued[column] = true;
        cells->queue[(cells->head + cells->length++) % COLUMNS] = column;
    }
}

static void spill(grid *cells, int x, int y, uint64_t levels) {
    if (x < 0 || x >= SIDE || y < 0 || y >= SIDE) {
        return;
    }
    const int column = x * SIDE + y;
    const uint64_t added = levels & cells->open[column] & ~cells->reached[column];
    if (added) {
        cells->reached[column] |= added;
        enqueue(cells, column);
    }
}

static bool fill_reaches_goal(grid *cells) {
    for (int column = 0; column < COLUMNS; column++) {
        if (cells->reached[column]) {
            enqueue(cells, column);
        }
    }
    while (cells->length) {
        const int column = cells->queue[cells->head];
        cells->head = (cells->head + 1) % COLUMNS;
        cells->length--;
        cells->queued[column] = false;
        uint64_t levels = cells->reached[column];
        for (uint64_t before = 0; before != levels;) {
            before = levels;
            levels |= (levels << 1 | levels >> 1) & cells->open[column];
        }
        cells->reached[column] = levels;
        if (levels & cells->goal[column]) {
            return true;
        }
        const int x = column / SIDE;
        const int y = column % SIDE;
        spill(cells, x - 1, y, levels);
        spill(cells, x + 1, y, levels);
        spill(cells, x, y - 1, levels);
        spill(cells, x, y + 1, levels);
    }
    return false;
}

static ee_status check_reachable(ee_room_route *route, const ee_room *room) {
    EE_AUTO_FREE grid *cells = NULL;
    EE_NEW(cells, 1);
    for (int column = 0; column < COLUMNS; column++) {
        cells->open[column] = (UINT64_C(1) << LEVELS) - 1;
    }
    for (size_t i = 0; i < room->count; i++) {
        const ee_box box = grown(room->models[i].box, CLEARANCE);
        close_cells(cells, &box);
    }
    route->spawn_cells = attach(cells->reached, room, room->spawn);
    route->approach_cells = attach(cells->goal, room, route->approach);
    if (fill_reaches_goal(cells)) {
        return EE_OK;
    }
    return ee_fail(
        EE_BAD_INPUT, "goal_unreachable",
        "no path from the spawn (%d free cells near it) to the point above the station "
        "(%d) stays %d mm from every box and from the bounds; open a gap wider than %d mm",
        route->spawn_cells, route->approach_cells, CLEARANCE, 2 * CLEARANCE + PITCH);
}

typedef struct column_words {
    const char *name, *off_floor, *blocked;
} column_words;

/* The column holds the body's cube at `end`, and all below it down to the floor. */
static ee_status check_column(const ee_room *room, ee_point end, column_words words) {
    const ee_box *floor = &room->models[ee_room_find(room, EE_ROLE_FLOOR)].box;
    ee_box column = cube_at(end);
    column.low[2] = floor->high[2] + 1;
    for (int axis = 0; axis < 2; axis++) {
        if (column.low[axis] < floor->low[axis] || column.high[axis] > floor->high[axis] ||
            end.at[2] < column.low[2]) {
            return ee_fail(EE_BAD_INPUT, words.off_floor,
                           "the %s at x %d, y %d mm is not over the floor; put it at least %d mm "
                           "inside the floor's edge",
                           words.name, end.at[0], end.at[1], BODY);
        }
    }
    for (size_t i = 0; i < room->count; i++) {
        if (room->models[i].role == EE_ROLE_BARRIER && touch(&column, &room->models[i].box)) {
            return ee_fail(EE_BAD_INPUT, words.blocked,
                           "barrier \"%s\" is within %d mm of the line from the floor up through "
                           "the %s; move one of them",
                           room->models[i].name, BODY, words.name);
        }
    }
    return EE_OK;
}

static ee_status check_spawn(const ee_room *room) {
    const int32_t height =
        room->models[ee_room_find(room, EE_ROLE_FLOOR)].box.high[2] + EE_ROOM_SPAWN_HEIGHT;
    if (room->spawn.at[2] != height) {
        return ee_fail(EE_BAD_INPUT, "spawn_height",
                       "the spawn's z is %d mm; make it %d, which is %d above the floor's top",
                       room->spawn.at[2], height, EE_ROOM_SPAWN_HEIGHT);
    }
    const ee_box body = cube_at(room->spawn);
    for (size_t i = 0; i < room->count; i++) {
        if (touch(&body, &room->models[i].box)) {
            return ee_fail(EE_BAD_INPUT, "spawn_inside_solid",
                           "the spawn at x %d, y %d mm is within %d mm of model \"%s\"; move it",
                           room->spawn.at[0], room->spawn.at[1], BODY, room->models[i].name);
        }
    }
    return check_column(room, room->spawn,
                        (column_words){"spawn", "spawn_off_floor", "spawn_column_blocked"});
}

ee_status ee_room_check_geometry(ee_room_route *out, const ee_room *room) {
    const ee_box *station = &room->models[ee_room_find(room, EE_ROLE_STATION)].box;
    *out = (ee_room_route){.approach = ee_box_centre(station)};
    out->approach.at[2] = station->high[2] + APPROACH;
    EE_TRY(check_spawn(room));
    EE_TRY(check_column(room, out->approach,
                        (column_words){"station", "station_off_floor", "station_column_blocked"}));
    return check_reachable(out, room);
}
