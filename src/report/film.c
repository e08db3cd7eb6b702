#include "report/film.h"

#include "base/text.h"
#include "cell/loop.h"
#include "page/items.h"
#include "report/gif.h"

enum {
    STILLS = 6,
    SCREENS = 3, /* of a world that draws only text */
    SIDE = 288,  /* the most pixels of a still */
    CURVE_POINTS = 100
};

typedef struct camera {
    ee_page *page;
    uint64_t turns, taken, frames;
} camera;

/* In place. Each pixel is the mean of four. */
static void halve(uint8_t *pixels, size_t *width, size_t *height) {
    const size_t row = 3 * *width;
    *width /= 2;
    *height /= 2;
    uint8_t *to = pixels;
    for (size_t y = 0; y < *height; y++) {
        const uint8_t *from = pixels + 2 * y * row;
        for (size_t x = 0; x < *width; x++, from += 6) {
            for (size_t i = 0; i < 3; i++) {
                *to++ = (uint8_t)((from[i] + from[i + 3] + from[row + i] + from[row + i + 3]) / 4);
            }
        }
    }
}

static ee_status take_still(ee_page *page, const ee_world *world, const void *state,
                            const char *caption) {
    EE_AUTO_FREE uint8_t *pixels = NULL;
    size_t width, height;
    EE_TRY(world->methods->draw_rgb(world, state, &pixels, &width, &height));
    while ((width > SIDE || height > SIDE) && width > 1 && height > 1) {
        halve(pixels, &width, &height);
    }
    EE_AUTO(ee_gif_free) ee_gif gif = {0};
    EE_TRY(ee_gif_add(&gif, pixels, width, height));
    EE_TRY(ee_gif_end(&gif));
    ee_page_picture(page, caption, &gif.bytes, width, height);
    return EE_OK;
}

static ee_status watch(void *context, const ee_loop *loop, const void *state) {
    camera *self = context;
    const uint32_t turn = loop->played.items[0].turns;
    if (self->taken == self->frames ||
        (self->taken && turn < self->taken * self->turns / (self->frames - 1))) {
        return EE_OK;
    }
    self->taken++;

    const ee_phrase caption =
        turn ? ee_phrase_of("after %s action%s", ee_figure(turn).text, ee_plural(turn))
             : ee_phrase_of("at the start");
    if (loop->world->methods->draw_rgb) {
        return take_still(self->page, loop->world, state, caption.text);
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    loop->world->methods->draw_text(loop->world, state, &text);
    ee_page_add(self->page, EE_ITEM_FRAME, 0, (const char *[4]){caption.text, text.data}, NULL);
    return ee_buffer_status(&text);
}

ee_status ee_film_can_draw(bool *out, const ee_runtime *runtime, const ee_named_world *world) {
    ee_world *opened = NULL;
    ee_host host = runtime->host;
    host.pictures = true;
    const ee_status status = world->kind->open(&opened, world->entry, &host);
    *out = status == EE_OK && (opened->methods->draw_rgb || opened->methods->draw_text);
    ee_world_close(&opened);
    if (status == EE_BAD_INPUT && world->kind->foreign) {
        return ee_warn(host.warnings, "the world %s cannot be drawn: %s", world->name,
                       ee_last_error()->message);
    }
    return status;
}

ee_status ee_film_stills(ee_page *page, ee_runtime *runtime, const ee_cell *cell,
                         const ee_episode *episode) {
    camera self = {page, episode->turns};
    EE_AUTO(ee_loop_close)
    ee_loop loop = {.watch = watch, .watch_context = &self, .pictures = true};
    EE_TRY(ee_loop_open(&loop, runtime, cell));
    self.frames = loop.world->methods->draw_rgb ? STILLS : SCREENS;
    self.frames = self.turns < self.frames ? self.turns + 1 : self.frames;
    const ee_round round = {episode->index, 1, &episode->seed, episode, .without_agent = true};
    const ee_status status = ee_loop_play(&loop, &round);
    /* To find actions that do not fit their world is the audit's work, which comes first. */
    return status == EE_BAD_EVIDENCE ? EE_OK : status;
}

void ee_film_returns(ee_page *page, const ee_episode *episode) {
    const double *rewards = (const void *)episode->rewards.data;
    const size_t stride = episode->turns / CURVE_POINTS + 1;
    double total = 0;
    double drawn = 0;
    ee_page_point(page, 0, 0);
    for (size_t turn = 1; turn <= episode->turns; turn++) {
        total += rewards[turn - 1];
        if (turn == episode->turns || (turn % stride == 0 && total != drawn)) {
            ee_page_point(page, (double)turn, total);
            drawn = total;
        }
    }
}
