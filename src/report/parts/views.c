/* What a study and the worlds add to the page. */
#include "evidence/trace.h"
#include "protocol/imported.h"
#include "report/parts/parts.h"
#include "result/gather.h"

enum {
    VIEWED_WORLDS = 30,
    VIEWED_BYTES = 8 << 20 /* of one episode's actions and rewards */
};

ee_status ee_part_study(ee_page *page, const ee_exam_result *result) {
    const ee_study *study = result->protocol->study;
    return study ? study->page(page, result->study.section, result->runtime->folder) : EE_OK;
}

static ee_status view_world(ee_page *page, const ee_runtime *runtime, size_t index) {
    const ee_protocol *protocol = runtime->protocol;
    const ee_named_world *world = &protocol->worlds[index];
    EE_AUTO(ee_trace_reader_free) ee_trace_reader reader = {0};
    EE_AUTO(ee_episodes_free) ee_episodes episodes = {0};
    EE_TRY(ee_episodes_new(&episodes, EE_SHOWN_ARMS));
    ee_shown_episode shown[EE_SHOWN_ARMS];
    size_t count = 0;
    for (size_t arm = 0; arm < ee_at_most(protocol->arm_count, EE_SHOWN_ARMS); arm++) {
        const ee_cell cell = ee_cell_at(
            protocol, ee_cell_index(protocol, index, protocol->arms[arm].first_player, 0));
        if (ee_is_imported(cell.player)) {
            continue;
        }
        ee_episode *episode = &episodes.items[count];
        EE_TRY(ee_trace_open_in(&reader, runtime->folder, cell.number));
        EE_TRY(ee_read_batch(episode, &reader, &runtime->seeds, &cell, 0, 1, NULL));
        if (episode->actions.size + episode->rewards.size <= VIEWED_BYTES) {
            shown[count++] = (ee_shown_episode){cell.player->name,
                                                episode->turns,
                                                episode->action_size,
                                                episode->actions.data,
                                                (const void *)episode->rewards.data,
                                                episode->values};
        }
    }
    world->kind->view->draw(page, world->name, world->entry, shown, count);
    return EE_OK;
}

ee_status ee_part_world_views(ee_page *page, const ee_exam_result *result) {
    const ee_protocol *protocol = result->protocol;
    bool done[EE_WORLD_LIMIT] = {0};
    for (size_t first = 0; first < protocol->world_count; first++) {
        const ee_world_view *view = protocol->worlds[first].kind->view;
        if (!view || done[first] || !ee_plays_any(protocol)) {
            continue;
        }
        ee_page_detail(page, true);
        ee_page_section(page, "%s", view->title);
        ee_page_text(page, "%s", view->introduction);
        size_t count = 0;
        for (size_t i = first; i < protocol->world_count; i++) {
            if (protocol->worlds[i].kind->view == view) {
                done[i] = true;
                if (++count <= VIEWED_WORLDS) {
                    EE_TRY(view_world(page, result->runtime, i));
                }
            }
        }
        if (count > VIEWED_WORLDS) {
            ee_page_note(page, "These are the first %d of %zu worlds.", VIEWED_WORLDS, count);
        }
    }
    return EE_OK;
}
