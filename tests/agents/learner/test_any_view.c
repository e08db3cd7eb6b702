/* A world need not keep to what the learner assumes. It must still choose legal actions. */
#include "agents/learner/learner.h"
#include "agents/learner/memory.h"
#include "base/splitmix64.h"
#include "support/check.h"

#include <stdlib.h>

enum {
    LETTERS = 600,
    ACTIONS = 16
};

static uint64_t stream = 1;

static size_t draw(size_t count) {
    return ee_splitmix64_below(&stream, count);
}

/* Mostly ground, so that it walks far, and up to more looks, things and words than it can hold. */
static void scramble(uint8_t *image, size_t squares, size_t codes, size_t clutter) {
    for (size_t i = 0; i < squares; i++) {
        const bool thing = draw(100) < clutter;
        for (size_t channel = 0; channel < 3; channel++) {
            image[3 * i + channel] = thing ? (uint8_t)draw(codes) : 1;
        }
    }
}

static void play(const ee_agent_setup *setup, size_t codes, size_t clutter) {
    const ee_space *image = ee_space_child(setup->observation_space, "image");
    const ee_space *mission = ee_space_child(setup->observation_space, "mission");
    json_auto_t *entry = json_pack("{ss}", "agent", "learner");
    EE_AUTO(ee_agent_close) ee_agent *agent = NULL;
    assert_ok(ee_learner_agent.open(&agent, entry, setup));
    EE_AUTO_FREE uint8_t *observation = calloc(1, setup->observation_space->size);
    int64_t action = -1;
    double died = 0;
    ee_turn turn = {.observation = observation, .action = &action, .metrics = &died};
    for (int episode = 0; episode < 6; episode++) {
        char text[LETTERS];
        const size_t size = draw(episode % 4 ? 20 : LETTERS);
        for (size_t i = 0; i < size; i++) {
            text[i] = " abcd"[draw(5)];
        }
        assert_true(ee_text_value_set(mission, observation + mission->offset, text, size));
        for (size_t step = 0, steps = 1 + draw(150); step < steps; step++) {
            if (!step || draw(2)) {
                scramble(observation + image->offset, image->size / 3, codes, clutter);
            }
            turn.first = !step;
            assert_ok(agent->methods->act(agent, (ee_turn *[]){&turn}, 1));
            assert_in_range(action, 0, ACTIONS - 1);
        }
        turn.terminated = draw(3);
        turn.truncated = !turn.terminated;
        turn.reward = (double)draw(2);
        assert_ok(agent->methods->end(agent, (ee_turn *[]){&turn}, 1));
    }
}

static void any_view_gets_a_legal_action_and_leaves_a_sound_memory(void **state) {
    (void)state;
    for (size_t round = 0; round < 18; round++) {
        const size_t side = (size_t[]){3, 7, 21}[round % 3];
        ee_space *const parts[] = {ee_space_box(EE_UINT8, 3, (size_t[]){side, side, 3}, 0, 255),
                                   ee_space_text(0, LETTERS, NULL)};
        EE_AUTO(ee_space_free)
        ee_space *observation = ee_space_group(2, (const char *[]){"image", "mission"}, parts);
        EE_AUTO(ee_space_free) ee_space *action = ee_space_discrete(ACTIONS, 0);
        EE_AUTO(ee_memory_close) ee_memory *memory = NULL;
        assert_ok(ee_learner_agent.open_memory(&memory, NULL));
        ee_agent_setup setup = {.observation_space = observation,
                                .action_space = action,
                                .memory = memory,
                                .learning = true};
        play(&setup, round % 2 ? 3 : 256, (size_t[]){0, 5, 60}[round / 6]);

        const ee_digest head = memory->methods->head(memory);
        setup.learning = false;
        play(&setup, 4, 20);
        const ee_digest after = memory->methods->head(memory);
        assert_true(ee_digest_equal(&head, &after));

        EE_AUTO(ee_buffer_free) ee_buffer file = {0};
        json_auto_t *document = NULL;
        ee_learner_memory *again = NULL;
        assert_ok(memory->methods->write(memory, &file));
        assert_ok(ee_json_parse(&document, file.data, file.size, "memory"));
        assert_ok(ee_learner_memory_create(&again));
        EE_AUTO(ee_memory_close) ee_memory *held = &again->base;
        assert_ok(ee_learner_memory_read(again, document));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_view_gets_a_legal_action_and_leaves_a_sound_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
