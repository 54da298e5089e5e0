#include "output/report/image.h"

#include <math.h>
#include <png.h>
#include <zlib.h>

#include "base/memory.h"

/* Entry 0 of the palette is transparent. */
enum { PALETTE_SIZE = 256 };

static png_voidp allocate(png_structp writer, png_alloc_size_t size) {
    (void)writer;
    return memory_allocate(size, 1);
}

static void release(png_structp writer, png_voidp block) {
    (void)writer;
    memory_free(block);
}

static void ignore(png_structp writer, png_const_charp message) {
    (void)writer;
    (void)message;
}

/* libpng's own handler would print. */
static void fail(png_structp writer, png_const_charp message) {
    (void)message;
    png_longjmp(writer, 1);
}

static void append(png_structp writer, png_bytep bytes, size_t length) {
    text_append(png_get_io_ptr(writer), bytes, length);
}

static void set_palette(png_structp writer, png_infop info, colour_scale scale) {
    png_color palette[PALETTE_SIZE] = {{255, 255, 255}};
    for (int i = 1; i < PALETTE_SIZE; i++) {
        uint32_t colour = colour_at(scale, (i - 1.0) / (PALETTE_SIZE - 2));
        palette[i] = (png_color){(png_byte)(colour >> 16), (png_byte)(colour >> 8), (png_byte)colour};
    }
    png_set_PLTE(writer, info, palette, PALETTE_SIZE);
    png_set_tRNS(writer, info, (png_byte[]){0}, 1, NULL);
}

static void write_rows(png_structp writer, const double *pixels, int width, int height, png_bytep row) {
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, pixels++)
            row[x] = (png_byte)(isnan(*pixels) ? 0 : 1.5 + *pixels * (PALETTE_SIZE - 2));
        png_write_row(writer, row);
    }
}

static bool encode(png_structp writer, png_infop info, const double *pixels, int width, int height,
                   colour_scale scale, png_bytep row) {
    if (setjmp(png_jmpbuf(writer)))
        return false;
    png_set_IHDR(writer, info, (png_uint_32)width, (png_uint_32)height, 8, PNG_COLOR_TYPE_PALETTE,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    set_palette(writer, info, scale);
    /* The palette is in order of value, so a smooth field has small differences between rows. */
    png_set_filter(writer, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(writer, Z_RLE);
    png_write_info(writer, info);
    write_rows(writer, pixels, width, height, row);
    png_write_end(writer, info);
    return true;
}

void image_append_png(text *file, const double *pixels, int width, int height, colour_scale scale) {
    png_structp writer =
        png_create_write_struct_2(PNG_LIBPNG_VER_STRING, NULL, fail, ignore, NULL, allocate, release);
    png_infop info = writer ? png_create_info_struct(writer) : NULL;
    png_bytep row = info ? memory_allocate((size_t)width, 1) : NULL;
    if (row)
        png_set_write_fn(writer, file, append, NULL);
    if (!row || !encode(writer, info, pixels, width, height, scale, row))
        file->failed = true;
    memory_free(row);
    png_destroy_write_struct(&writer, &info);
}
