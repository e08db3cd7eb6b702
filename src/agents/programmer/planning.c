#include "agents/perception/plan.h"
#include "agents/programmer/senses.h"

static bool is_listed(const json_t *colors, const json_t *color) {
    for (size_t i = 0; i < json_array_size(colors); i++) {
        if (json_equal(json_array_get(colors, i), color)) {
            return true;
        }
    }
    return false;
}

static bool are_integers(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_integer(json_array_get(list, i))) {
            return false;
        }
    }
    return json_is_array(list);
}

/* Returns NULL, or why it abstains. */
static const char *read_maze(ee_maze *maze, const json_t *grid, const json_t *wall_colors) {
    const size_t rows = json_array_size(grid);
    const size_t columns = json_array_size(json_array_get(grid, 0));
    if (rows < EE_PLAN_SMALLEST || rows > EE_PLAN_LARGEST || columns < EE_PLAN_SMALLEST ||
        columns > EE_PLAN_LARGEST) {
        return "the grid must be a list of rows, with 2 to 64 cells a side";
    }
    if (!are_integers(wall_colors) || json_array_size(wall_colors) > UINT8_MAX) {
        return "wall_colors must be a list of at most 255 whole numbers";
    }
    maze->rows = (int)rows;
    maze->columns = (int)columns;
    for (size_t y = 0; y < rows; y++) {
        const json_t *row = json_array_get(grid, y);
        if (json_array_size(row) != columns || !are_integers(row)) {
            return "the rows must be equally long lists of whole numbers";
        }
        for (size_t x = 0; x < columns; x++) {
            maze->walls[y * columns + x] = is_listed(wall_colors, json_array_get(row, x));
        }
    }
    return NULL;
}

/* -1 unless it is a [row, column] of the maze. */
static int read_cell(const ee_maze *maze, const json_t *cell) {
    const json_int_t row = json_integer_value(json_array_get(cell, 0));
    const json_int_t column = json_integer_value(json_array_get(cell, 1));
    const bool inside = row >= 0 && row < maze->rows && column >= 0 && column < maze->columns;
    return json_array_size(cell) == 2 && are_integers(cell) && inside
               ? (int)(row * maze->columns + column)
               : -1;
}

static json_t *without_path(const char *status, const char *reason) {
    return json_pack("{ss ss sn sn}", "status", status, "reason", reason, "path", "arc_actions");
}

json_t *ee_senses_plan(const json_t *request) {
    static const int arc_numbers[] = {EE_ARC_UP, EE_ARC_RIGHT, EE_ARC_DOWN, EE_ARC_LEFT};
    ee_maze maze;
    const char *objection =
        read_maze(&maze, json_object_get(request, "grid"), json_object_get(request, "wall_colors"));
    if (objection) {
        return without_path("abstained", objection);
    }
    const int start = read_cell(&maze, json_object_get(request, "start"));
    const int goal = read_cell(&maze, json_object_get(request, "goal"));
    if (start < 0 || goal < 0) {
        return without_path("abstained", "start and goal must each be [row, column] in the grid");
    }
    uint8_t steps[EE_ARC_CELLS];
    const int count = ee_maze_plan(steps, &maze, start, goal);
    if (count < 0) {
        return without_path("no_path", "walls keep the start from the goal");
    }
    json_auto_t *path = json_array();
    json_auto_t *actions = json_array();
    for (int i = 0; i < count; i++) {
        if (ee_json_push(path, json_integer(steps[i])) != EE_OK ||
            ee_json_push(actions, json_integer(arc_numbers[steps[i]])) != EE_OK) {
            return NULL;
        }
    }
    return json_pack("{ss sn sO sO}", "status", "found", "reason", "path", path, "arc_actions",
                     actions);
}
