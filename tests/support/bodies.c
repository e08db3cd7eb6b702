#include "support/bodies.h"

#include "agents/agents.h"
#include "cell/study.h"
#include "worlds/body/body.h"

const char *const INITIAL_HISTORY[4] = {
    "66/43 68/47 70/51 72/55",
    "82/44 84/48 86/52 88/56",
    "83/45 85/49 87/53 89/57",
    "90/46 92/50 94/54 96/58",
};

const char *const VERSION_2_EXAMS[3] = {
    "70/57 67/51 69/57 69/45 80/53 75/46 80/44 77/40 86/53 86/42 88/53 87/55 89/50 89/49 96/57 "
    "91/59",
    "66/55 67/44 71/56 69/58 75/47 75/59 79/60 76/59 83/50 87/57 88/41 81/45 92/41 89/56 94/60 "
    "96/47",
    "71/57 70/54 72/42 69/42 74/49 73/53 79/51 77/55 84/54 84/43 81/60 84/47 95/48 94/49 96/52 "
    "96/53",
};

const char *const VERSION_3_EXAMS[3] = {
    "71/58 71/45 72/49 70/59 80/46 80/51 78/49 79/42 85/42 87/50 83/42 87/41 94/57 95/59 89/42 "
    "94/58",
    "68/42 71/44 66/58 68/46 76/54 79/58 77/52 74/56 82/58 85/60 82/46 88/49 92/54 94/47 96/50 "
    "93/54",
    "66/60 66/41 68/57 71/47 80/40 74/43 74/46 76/45 87/60 84/46 81/51 85/51 91/56 92/44 95/42 "
    "95/40",
};

json_t *body_entry(const char *bodies) {
    json_t *list = bodies ? json_array() : NULL;
    while (bodies && *bodies) {
        const size_t length = strcspn(bodies, " ");
        assert_ok(ee_json_push(list, json_stringn(bodies, length)));
        bodies += length + (bodies[length] == ' ');
    }
    return json_pack("{ss so*}", "id", EE_BODY_WORLD_ID, "bodies", list);
}

void add_bodies(ee_archive *archive, const char *bodies) {
    json_auto_t *entry = body_entry(bodies);
    const ee_study_context context = {.host = &(ee_host){0}, .open_practice = ee_practice_open};
    assert_ok(ee_archive_add(archive, &context, entry, NULL, 0));
}

ee_policy quoted_policy(const char *text) {
    json_auto_t *value = quoted_json(text);
    ee_policy policy;
    assert_ok(ee_policy_read(&policy, value));
    return policy;
}

static void play_case(played *sum, ee_world *world, ee_agent *agent, uint64_t seed,
                      uint64_t agent_seed) {
    _Alignas(64) char state[64] = {0};
    require(world->state_size <= sizeof state);
    ee_body_observation seen;
    int64_t action = 0;
    double metrics[EE_METRIC_LIMIT] = {0};
    ee_step step = {.observation = &seen};
    ee_turn turn = {.first = true, .seed = agent_seed, .observation = &seen, .action = &action};
    turn.metrics = metrics;
    assert_ok(world->methods->reset(world, state, &step, seed));
    while (!step.terminated && !step.truncated) {
        assert_ok(agent->methods->act(agent, (ee_turn *[]){&turn}, 1));
        assert_ok(world->methods->step(world, state, &step, &action));
        sum->steps += (int)step.cost;
        turn.first = false;
    }
    assert_ok(agent->methods->end(agent, (ee_turn *[]){&turn}, 1));
    sum->invalid += (int)metrics[1];
    world->methods->measure(world, state, metrics);
    sum->correct += (int)metrics[0];
    sum->wrong += (int)metrics[2];
    sum->terminal += (int)metrics[3];
}

played play_bodies(const char *bodies, const char *quoted_arm, uint64_t first_seed) {
    json_auto_t *entry = body_entry(bodies);
    json_auto_t *arm = quoted_json(quoted_arm);
    const ee_host host = {.base = "."};
    ee_world_facts world_facts = {0};
    EE_AUTO(ee_world_close) ee_world *world = NULL;
    assert_ok(ee_body_world.describe(&world_facts, entry));
    assert_ok(ee_body_world.open(&world, entry, &host));

    const ee_agent_kind *kind;
    ee_agent_facts facts;
    const ee_agent_setup setup = {&host, world->observation_space, world->action_space, 1};
    EE_AUTO(ee_agent_close) ee_agent *agent = NULL;
    assert_ok(ee_agent_describe(&kind, &facts, arm, NULL));
    json_decref(facts.inputs);
    assert_ok(kind->open(&agent, arm, &setup));
    played sum = {0};
    for (uint64_t seed = 0; seed < world_facts.cases; seed++) {
        play_case(&sum, world, agent, seed, first_seed + seed);
    }
    return sum;
}
