#include "output/base64.h"

#include <stdint.h>

void base64_append(text *target, const text *source) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    enum { PADDING = 64 };
    target->failed |= source->failed;
    for (size_t start = 0; start < source->length; start += 3) {
        size_t count = source->length - start < 3 ? source->length - start : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < count ? (unsigned char)source->bytes[start + i] : 0U);
        char group[4];
        for (size_t i = 0; i < 4; i++)
            group[i] = digits[i <= count ? bits >> (18 - 6 * i) & 63 : PADDING];
        text_append(target, group, sizeof group);
    }
}
