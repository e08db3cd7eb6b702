/* A recorded episode on the page. */
#ifndef EE_REPORT_FILM_H
#define EE_REPORT_FILM_H

#include "cell/runtime.h"
#include "page/page.h"

/* Opens the world to see. */
ee_status ee_film_can_draw(bool *out, const ee_runtime *runtime, const ee_named_world *world);

/* Plays the episode's actions in its world, with no agent, and adds evenly spaced stills to the
 * film that the page has begun. The world must be one that can be drawn. */
ee_status ee_film_stills(ee_page *page, ee_runtime *runtime, const ee_cell *cell,
                         const ee_episode *episode);

/* Adds the return so far against the actions to the present chart. It opens no world. */
void ee_film_returns(ee_page *page, const ee_episode *episode);

#endif
