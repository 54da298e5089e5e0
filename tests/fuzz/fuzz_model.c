#include <stdint.h>
#include <stdlib.h>

#include "model/container.h"
#include "model/model.h"

/* What loads can be saved, and loads again. */
static void check_round_trip(const model *loaded) {
    text bytes = {0};
    model *again = NULL;
    error err;
    if (model_encode(loaded, &bytes, &err) != PINN_OK ||
        model_decode("again", bytes.bytes, bytes.length, &again, &err) != PINN_OK)
        abort();
    model_free(again);
    text_free(&bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    text bytes = {0};
    text_append(&bytes, data, size);
    /* No mutation would get past the checksum. */
    if (size >= CONTAINER_CHECKSUM_SIZE)
        container_seal(bytes.bytes, size);
    model *loaded = NULL;
    error err;
    if (model_decode("fuzz", bytes.bytes, size, &loaded, &err) == PINN_OK)
        check_round_trip(loaded);
    model_free(loaded);
    text_free(&bytes);
    return 0;
}
