/* The floods of bits against a plain breadth-first search, on random boards of every size. */
#include "agents/board/route.h"
#include "base/splitmix64.h"
#include "support/check.h"

enum {
    FLOOR = 1,
    WALL,
    WANTED
};

typedef struct search {
    int distance[EE_SCENE_CELL_LIMIT];
    int first_step[EE_SCENE_CELL_LIMIT];
} search;

static int next_to(const ee_scene *scene, int cell, int direction) {
    const int x = cell % scene->width + ee_board_dx(direction);
    const int y = cell / scene->width + ee_board_dy(direction);
    return x < 0 || y < 0 || x >= scene->width || y >= scene->height ? -1 : y * scene->width + x;
}

static void breadth_first(search *out, const ee_scene *scene) {
    int queue[EE_SCENE_CELL_LIMIT] = {scene->position};
    memset(out, -1, sizeof *out);
    out->distance[scene->position] = 0;
    for (int head = 0, tail = 1; head < tail; head++) {
        for (int direction = 0; direction < EE_BOARD_DIRECTIONS; direction++) {
            const int cell = next_to(scene, queue[head], direction);
            if (cell >= 0 && out->distance[cell] < 0 && scene->board[cell] == FLOOR) {
                out->distance[cell] = out->distance[queue[head]] + 1;
                out->first_step[cell] = head ? out->first_step[queue[head]] : direction;
                queue[tail++] = cell;
            }
        }
    }
}

static int stand_of(const search *found, const ee_scene *scene, int target) {
    int stand = -1;
    int best = INT32_MAX;
    for (int direction = 0; direction < EE_BOARD_DIRECTIONS; direction++) {
        const int cell = next_to(scene, target, direction);
        if (cell >= 0 && found->distance[cell] >= 0) {
            const int order =
                found->distance[cell] << 10 | cell % scene->width << 5 | cell / scene->width;
            stand = order < best ? cell : stand;
            best = order < best ? order : best;
        }
    }
    return stand;
}

static void make_scene(ee_scene *scene, uint64_t *random) {
    static const char *const names[] = {"board", "body", "hand", "heading", "position"};
    const size_t shape[] = {1 + ee_splitmix64_below(random, 32),
                            1 + ee_splitmix64_below(random, 32)};
    ee_space *const children[] = {
        ee_space_box(EE_UINT8, 2, shape, 0, 255), ee_space_box(EE_UINT8, 0, shape, 0, 255),
        ee_space_box(EE_UINT8, 0, shape, 0, 255), ee_space_box(EE_UINT8, 0, shape, 0, 255),
        ee_space_box(EE_UINT8, 1, (size_t[]){2}, 0, 255)};
    EE_AUTO(ee_space_free) ee_space *space = ee_space_group(5, names, children);
    EE_AUTO(ee_space_free) ee_space *actions = ee_space_discrete(6, 0);
    memset(scene, 0, sizeof *scene);
    assert_ok(ee_scene_open(scene, &(ee_agent_setup){NULL, space, actions}));
    uint8_t observation[EE_SCENE_CELL_LIMIT + 5] = {0};
    for (int cell = 0; cell < scene->cell_count; cell++) {
        const uint64_t draw = ee_splitmix64_below(random, 100);
        observation[cell] = draw < 72 ? FLOOR : WALL + (draw > 97);
    }
    observation[scene->position_at] = (uint8_t)ee_splitmix64_below(random, shape[1]);
    observation[scene->position_at + 1] = (uint8_t)ee_splitmix64_below(random, shape[0]);
    assert_ok(ee_scene_start(scene, observation));
}

TEST(floods_choose_what_a_breadth_first_search_chooses) {
    static ee_scene scene;
    static search found;
    static const uint8_t ranks[EE_ID_COUNT] = {0};
    uint64_t random = 1;
    int walks = 0;
    for (int round = 0; round < 3000; round++) {
        make_scene(&scene, &random);
        breadth_first(&found, &scene);
        int target = -1;
        int stand = -1;
        for (int cell = 0; cell < scene.cell_count; cell++) {
            const bool wanted = scene.board[cell] == WANTED && cell != scene.position;
            const int from = wanted ? stand_of(&found, &scene, cell) : -1;
            if (from >= 0 && (stand < 0 || found.distance[from] < found.distance[stand])) {
                target = cell;
                stand = from;
            }
        }
        ee_flood flood;
        require(ee_flood_from(&flood, &scene, scene.position, &scene.things[FLOOR].cells,
                              &scene.things[WANTED].cells) == (target >= 0));
        if (target >= 0) {
            assert_int_equal(ee_flood_best(&flood, &scene, ranks), target);
            const ee_route route = ee_route_to(&scene, &flood, target);
            assert_int_equal(route.arrived, stand == scene.position);
            require(route.arrived ? next_to(&scene, stand, route.direction) == target
                                  : route.direction == found.first_step[stand]);
            walks += !route.arrived;
        }
    }
    assert_true(walks > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floods_choose_what_a_breadth_first_search_chooses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
