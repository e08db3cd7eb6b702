#include "worlds/arc/page.h"

#include "page/page.h"

static void draw(ee_page *page, const char *world, const json_t *entry,
                 const ee_shown_episode *episodes, size_t count) {
    (void)entry;
    ee_page_chart(page, EE_CHART_STEPS, world, "actions", "levels");
    for (const ee_shown_episode *episode = episodes; episode < episodes + count; episode++) {
        double levels = 0;
        ee_page_series(page, episode->arm);
        ee_page_point(page, 0, 0);
        for (size_t turn = 0; turn < episode->turns; turn++) {
            levels += episode->rewards[turn];
            if (episode->rewards[turn] != 0 || turn + 1 == episode->turns) {
                ee_page_point(page, (double)(turn + 1), levels);
            }
        }
    }
}

const ee_world_view ee_arc_page = {
    "ARC-AGI-3: levels against actions",
    "Each arm's first episode of each game. Resets count as actions.",
    draw,
};
