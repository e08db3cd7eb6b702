#include "report/gif.h"

#include "base/files.h"

#include <gif_lib.h>
#include <stdlib.h>

enum {
    COLOURS = 256,
    HUNDREDTHS_A_FRAME = 20,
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

static GifPixelType colour_number(GifColorType *palette, int *used, const uint8_t *pixel) {
    int best = 0;
    int least = INT_MAX;
    for (int i = 0; i < *used && least; i++) {
        const int distance = abs(palette[i].Red - pixel[0]) + abs(palette[i].Green - pixel[1]) +
                             abs(palette[i].Blue - pixel[2]);
        best = distance < least ? i : best;
        least = distance < least ? distance : least;
    }
    if (least && *used < COLOURS) {
        best = (*used)++;
        palette[best] = (GifColorType){pixel[0], pixel[1], pixel[2]};
    }
    return (GifPixelType)best;
}

/* Writes the rows from `top` up to `bottom` over what is already shown. */
static ee_status put_rows(ee_gif *gif, const uint8_t *pixels, size_t top, size_t bottom) {
    const size_t count = (bottom - top) * gif->width;
    GifColorType palette[COLOURS] = {{0}};
    int used = 0;
    EE_AUTO_FREE GifPixelType *numbers = NULL;
    EE_NEW(numbers, count);
    const uint8_t *pixel = pixels + 3 * top * gif->width;
    for (size_t i = 0; i < count; i++, pixel += 3) {
        numbers[i] = i && memcmp(pixel, pixel - 3, 3) == 0 ? numbers[i - 1]
                                                           : colour_number(palette, &used, pixel);
    }
    const GraphicsControlBlock control = {DISPOSE_DO_NOT, false, HUNDREDTHS_A_FRAME,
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
    EE_TRY(gif->file ? EE_OK : begin(gif, width, height));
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
