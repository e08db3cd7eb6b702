#include "worlds/arc/view.h"

const char *const ee_arc_state_names[] = {"NOT_FINISHED", "WIN", "GAME_OVER", NULL};

const uint8_t ee_arc_palette[EE_ARC_COLORS][3] = {
    {255, 255, 255}, {204, 204, 204}, {153, 153, 153}, {102, 102, 102},
    {51, 51, 51},    {0, 0, 0},       {229, 58, 163},  {255, 123, 204},
    {249, 60, 49},   {30, 147, 255},  {136, 216, 241}, {255, 220, 0},
    {255, 133, 27},  {146, 18, 49},   {79, 204, 48},   {163, 86, 214},
};

static const char *const members[] = {"state",  "levels_completed", "levels", "actions_left",
                                      "frames", "action_mask",      "frame",  "animation"};

ee_space *ee_arc_observation_space(void) {
    static const size_t film[] = {EE_ARC_ANIMATION, EE_ARC_SIDE, EE_ARC_SIDE};
    static const size_t mask[] = {EE_ARC_ACTIONS};
    static const double zero = 0;
    static const double one = 1;
    ee_space *const children[] = {
        ee_space_discrete(EE_ARC_STATES, 0),
        ee_space_discrete(UINT8_MAX, 0),
        ee_space_discrete(UINT8_MAX, 0),
        ee_space_discrete(INT32_MAX, 0),
        ee_space_discrete(INT32_MAX, 1),
        ee_space_array(EE_SPACE_MULTI_BINARY, EE_INT8, 1, mask, &zero, &one, 1),
        ee_space_box(EE_UINT8, 2, film + 1, 0, EE_ARC_COLORS - 1),
        ee_space_box(EE_UINT8, 3, film, 0, EE_ARC_COLORS - 1),
    };
    return ee_space_group(EE_COUNT(members), members, children);
}

ee_space *ee_arc_action_space(void) {
    static const double low[] = {0, 0, 0};
    static const double high[] = {EE_ARC_ACTIONS - 1, EE_ARC_SIDE - 1, EE_ARC_SIDE - 1};
    static const size_t shape[] = {EE_COUNT(low)};
    return ee_space_array(EE_SPACE_MULTI_DISCRETE, EE_INT64, 1, shape, low, high, EE_COUNT(low));
}

ee_status ee_arc_require_spaces(const ee_space *observations, const ee_space *actions,
                                const char *agent) {
    bool suited = observations->size == sizeof(ee_arc_view) &&
                  observations->child_count == EE_COUNT(members) &&
                  actions->size == sizeof(ee_arc_action);
    for (size_t i = 0; suited && i < EE_COUNT(members); i++) {
        suited = ee_space_child(observations, members[i]) == observations->children[i];
    }
    if (!suited) {
        return ee_fail(EE_BAD_INPUT, "agent_unsuited",
                       "the agent \"%s\" plays only \"arc\" and \"corridor\" worlds", agent);
    }
    return EE_OK;
}

ee_arc_veto ee_arc_check(const ee_arc_view *view, ee_arc_action action) {
    if (view->state == EE_ARC_WIN) {
        return (ee_arc_veto){"terminal", "the game is won"};
    }
    if (view->actions_left == 0) {
        return (ee_arc_veto){"out_of_quota", "the episode has no actions left"};
    }
    if (action.id < 0 || action.id >= EE_ARC_ACTIONS) {
        return (ee_arc_veto){"out_of_range", "an action is a number from 0 to 7"};
    }
    if (action.id == EE_ARC_RESET) {
        return (ee_arc_veto){0};
    }
    if (view->state == EE_ARC_GAME_OVER) {
        return (ee_arc_veto){"terminal", "the game is over; only action 0, reset, is legal"};
    }
    if (!view->action_mask[action.id]) {
        return (ee_arc_veto){"not_legal", "the game does not offer this action"};
    }
    if (action.id == EE_ARC_CLICK &&
        (action.x < 0 || action.x >= EE_ARC_SIDE || action.y < 0 || action.y >= EE_ARC_SIDE)) {
        return (ee_arc_veto){"out_of_range", "a click needs x and y from 0 to 63"};
    }
    return (ee_arc_veto){0};
}

static void encode_row(ee_buffer *out, const uint8_t *row) {
    for (int start = 0, end = 0; start < EE_ARC_SIDE; start = end) {
        while (end < EE_ARC_SIDE && row[end] == row[start]) {
            end++;
        }
        ee_buffer_printf(out, end - start > 1 ? " %xx%d" : " %x", row[start], end - start);
    }
    ee_buffer_text(out, "\n");
}

void ee_arc_frame_encode(ee_buffer *out, const uint8_t *frame) {
    for (size_t first = 0, end = 0; first < EE_ARC_SIDE; first = end) {
        const uint8_t *row = frame + first * EE_ARC_SIDE;
        while (end < EE_ARC_SIDE && memcmp(row, frame + end * EE_ARC_SIDE, EE_ARC_SIDE) == 0) {
            end++;
        }
        ee_buffer_printf(out, end - first > 1 ? "%zu-%zu:" : "%zu:", first, end - 1);
        encode_row(out, row);
    }
}

/* Reads up to two digits. -1 if there is none. */
static int read_number(const char **text) {
    int number = -1;
    for (int i = 0; i < 2 && **text >= '0' && **text <= '9'; i++) {
        number = (number < 0 ? 0 : number * 10) + *(*text)++ - '0';
    }
    return number;
}

static bool take(const char **text, char expected) {
    const bool found = **text == expected;
    *text += found;
    return found;
}

static bool decode_row(uint8_t *row, const char **text) {
    static const char digits[] = "0123456789abcdef";
    int filled = 0;
    while (take(text, ' ')) {
        const char *digit = memchr(digits, **text, EE_ARC_COLORS);
        if (!digit) {
            return false;
        }
        ++*text;
        const int length = take(text, 'x') ? read_number(text) : 1;
        if (length < 1 || filled + length > EE_ARC_SIDE) {
            return false;
        }
        memset(row + filled, (int)(digit - digits), (size_t)length);
        filled += length;
    }
    return filled == EE_ARC_SIDE && take(text, '\n');
}

bool ee_arc_frame_decode(uint8_t *frame, const char *text) {
    for (int next = 0; next < EE_ARC_SIDE;) {
        const int first = read_number(&text);
        const int last = take(&text, '-') ? read_number(&text) : first;
        uint8_t row[EE_ARC_SIDE];
        if (first != next || last < first || last >= EE_ARC_SIDE || !take(&text, ':') ||
            !decode_row(row, &text)) {
            return false;
        }
        for (; next <= last; next++) {
            memcpy(frame + (size_t)next * EE_ARC_SIDE, row, EE_ARC_SIDE);
        }
    }
    return *text == '\0';
}
