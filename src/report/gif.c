#include "report/gif.h"

#include "base/files.h"

#include <gif_lib.h>
#include <math.h>
#include <stdlib.h>

enum {
    COLOURS = 256,
    PLACES = 4 * COLOURS,
    SIDE_LIMIT = 65535
};

static int collect(GifFileType *file, const GifByteType *bytes, int size) {
    ee_buffer_add(file->UserData, bytes, (size_t)size);
    return size;
}

static ee_status checked(int result) {
    return result == GIF_OK ? EE_OK : ee_fail_memory();
}

static ee_status begin(ee_gif *gif, size_t width, size_t height) {
    static const unsigned char loop_for_ever[] = {1, 0, 0};
    gif->file = EGifOpen(&gif->bytes, collect, NULL);
    gif->width = width;
    gif->height = height;
    EE_TRY(checked(gif->file ? GIF_OK : GIF_ERROR));
    EGifSetGifVersion(gif->file, true);
    EE_TRY(checked(EGifPutScreenDesc(gif->file, (int)width, (int)height, 8, 0, NULL)));
    EE_TRY(checked(EGifPutExtensionLeader(gif->file, APPLICATION_EXT_FUNC_CODE)));
    EE_TRY(checked(EGifPutExtensionBlock(gif->file, 11, "NETSCAPE2.0")));
    EE_TRY(checked(EGifPutExtensionBlock(gif->file, sizeof loop_for_ever, loop_for_ever)));
    return checked(EGifPutExtensionTrailer(gif->file));
}

/* Gives one number to all colours that agree in the bits of `mask`, and their mean to the palette.
 * False if that takes too many numbers. */
static bool number_colours(GifPixelType *numbers, GifColorType *palette, const uint8_t *pixel,
                           size_t count, uint32_t mask) {
    struct {
        uint32_t key;
        int number; /* from 1 */
    } table[PLACES] = {{0}};
    uint64_t sums[COLOURS][4] = {{0}};
    int used = 0;
    for (size_t i = 0; i < count; i++, pixel += 3) {
        const uint32_t key = (uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]) & mask;
        size_t place = (key * 2654435761U >> 22) % PLACES;
        while (table[place].number && table[place].key != key) {
            place = (place + 1) % PLACES;
        }
        if (!table[place].number) {
            if (used == COLOURS) {
                return false;
            }
            table[place].key = key;
            table[place].number = ++used;
        }
        numbers[i] = (GifPixelType)(table[place].number - 1);
        for (size_t channel = 0; channel < 3; channel++) {
            sums[numbers[i]][channel] += pixel[channel];
        }
        sums[numbers[i]][3]++;
    }
    for (int i = 0; i < used; i++) {
        const uint64_t *sum = sums[i];
        palette[i] = (GifColorType){(GifByteType)(sum[0] / sum[3]), (GifByteType)(sum[1] / sum[3]),
                                    (GifByteType)(sum[2] / sum[3])};
    }
    return true;
}

/* Writes the rows from `top` up to `bottom` over what is already shown. */
static ee_status put_rows(ee_gif *gif, const uint8_t *pixels, size_t top, size_t bottom) {
    const size_t count = (bottom - top) * gif->width;
    GifColorType palette[COLOURS] = {{0}};
    EE_AUTO_FREE GifPixelType *numbers = NULL;
    EE_NEW(numbers, count);
    /* Blue, red and green give up their lowest bit in turn. */
    static const int shifts[] = {0, 16, 8};
    uint32_t mask = 0xffffff;
    for (int lost = 0;
         !number_colours(numbers, palette, pixels + 3 * top * gif->width, count, mask); lost++) {
        mask &= ~(1U << (shifts[lost % 3] + lost / 3));
    }
    /* Browsers slow down a frame of less than two hundredths of a second. */
    const double hundredths = gif->frame_rate > 0 ? fmin(fmax(100 / gif->frame_rate, 2), 100) : 20;
    const GraphicsControlBlock control = {DISPOSE_DO_NOT, false, (int)hundredths,
                                          NO_TRANSPARENT_COLOR};
    GifByteType extension[4];
    const ColorMapObject colours = {COLOURS, 8, false, palette};
    EE_TRY(checked(EGifPutExtension(gif->file, GRAPHICS_EXT_FUNC_CODE,
                                    (int)EGifGCBToExtension(&control, extension), extension)));
    EE_TRY(checked(EGifPutImageDesc(gif->file, 0, (int)top, (int)gif->width, (int)(bottom - top),
                                    false, &colours)));
    return checked(EGifPutLine(gif->file, numbers, (int)count));
}

ee_status ee_gif_add(ee_gif *gif, const uint8_t *pixels, size_t width, size_t height) {
    if (!width || !height || width > SIDE_LIMIT || height > SIDE_LIMIT ||
        (gif->file && (width != gif->width || height != gif->height))) {
        return ee_fail(EE_BAD_INPUT, "picture_unsuited",
                       "a GIF's frames have one size, of at most %d pixels a side", SIDE_LIMIT);
    }
    if (!gif->file) {
        EE_TRY(begin(gif, width, height));
    }
    const size_t row = 3 * width;
    const char *previous = gif->previous.data;
    size_t top = 0;
    size_t bottom = height;
    while (previous && top + 1 < bottom &&
           memcmp(previous + top * row, pixels + top * row, row) == 0) {
        top++;
    }
    while (previous && top + 1 < bottom &&
           memcmp(previous + (bottom - 1) * row, pixels + (bottom - 1) * row, row) == 0) {
        bottom--;
    }
    EE_TRY(put_rows(gif, pixels, top, bottom));
    ee_buffer_resize(&gif->previous, 0);
    ee_buffer_add(&gif->previous, pixels, height * row);
    return ee_buffer_status(&gif->previous);
}

ee_status ee_gif_end(ee_gif *gif) {
    const int result = EGifCloseFile(gif->file, NULL);
    gif->file = NULL;
    EE_TRY(checked(result));
    return ee_buffer_status(&gif->bytes);
}

ee_status ee_gif_save(ee_gif *gif, const char *path) {
    EE_TRY(ee_gif_end(gif));
    return ee_file_write(path, gif->bytes.data, gif->bytes.size, 0);
}

void ee_gif_free(ee_gif *gif) {
    EGifCloseFile(gif->file, NULL);
    ee_buffer_free(&gif->bytes);
    ee_buffer_free(&gif->previous);
}
