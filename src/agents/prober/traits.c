#include "agents/prober/traits.h"

static int own_traits(const ee_scene *scene, uint8_t id) {
    const ee_thing *thing = &scene->things[id];
    const int ring = 2 * (scene->width + scene->height) - 4;
    return EE_TRAIT_UNDERFOOT * (id == scene->underfoot) | EE_TRAIT_MOVES * thing->mover |
           EE_TRAIT_LONE * (thing->count == 1) | EE_TRAIT_ON_EDGE * (thing->on_ring > 0) |
           EE_TRAIT_ENCLOSES * (2 * thing->on_ring > ring);
}

static bool is_ranked(const ee_scene *scene, uint8_t id) {
    return scene->things[id].count &&
           !(own_traits(scene, id) & (EE_TRAIT_UNDERFOOT | EE_TRAIT_ENCLOSES));
}

bool ee_traits_update(uint8_t traits[EE_ID_COUNT], const ee_scene *scene) {
    int fewest = EE_SCENE_CELL_LIMIT;
    int most = 0;
    for (int i = 0; i < scene->id_count; i++) {
        const int count = scene->things[scene->ids[i]].count;
        if (is_ranked(scene, scene->ids[i])) {
            fewest = count < fewest ? count : fewest;
            most = count > most ? count : most;
        }
    }
    bool changed = false;
    for (int i = 0; i < scene->id_count; i++) {
        const uint8_t id = scene->ids[i];
        const int count = scene->things[id].count;
        int set = own_traits(scene, id);
        if (is_ranked(scene, id)) {
            set |= EE_TRAIT_HAS_LARGER * (count < most) | EE_TRAIT_HAS_SMALLER * (count > fewest);
        }
        changed |= traits[id] != set;
        traits[id] = (uint8_t)set;
    }
    return changed;
}
