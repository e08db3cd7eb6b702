/* An animated GIF, built frame by frame in memory. */
#ifndef EE_REPORT_GIF_H
#define EE_REPORT_GIF_H

#include "base/buffer.h"

/* Starts zeroed. */
typedef struct ee_gif {
    struct GifFileType *file;
    ee_buffer bytes;
    ee_buffer previous; /* the last frame's pixels */
    size_t width, height;
    double frame_rate; /* a second; 0 for 5 */
} ee_gif;

/* `pixels` are RGB, row by row, and all frames have one size. A frame keeps up to 256 colours
 * exactly; if it has more, neighbouring ones are merged. */
ee_status ee_gif_add(ee_gif *gif, const uint8_t *pixels, size_t width, size_t height);
/* Ends the animation, which leaves it in `bytes`. */
ee_status ee_gif_end(ee_gif *gif);
/* Ends it, and writes it to a new file. */
ee_status ee_gif_save(ee_gif *gif, const char *path);
void ee_gif_free(ee_gif *gif);

#endif
