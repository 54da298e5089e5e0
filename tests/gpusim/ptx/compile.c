#include "ptx/compile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/heap.h"
#include "core/state.h"

extern const char prelude_text[]; /* thread.h and prelude.h, embedded by the build */

/* Most kernels under test run for less time than an optimiser would spend on them. Exact rounding also
 * relies on -O0: see begin_rounding. */
static const char *const flags[] = {"-O0",     "-w",         "-pipe",           "-fPIC",
                                    "-shared", "-fwrapv",    "-frounding-math", "-ffp-contract=off",
                                    "-xc",     "-std=gnu11", "-fno-math-errno", "-Wl,-Bsymbolic"};

/* Without the instruction, each fused multiply-add is a call to the C library. NULL if none is needed. */
static const char *fma_flag(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("fma") ? "-mfma" : NULL;
#else
    return NULL;
#endif
}

/* FNV-1a. */
static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; text && *text; text++) {
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
    }
    return hash;
}

static uint64_t hash_inputs(const char *source) {
    uint64_t hash = hash_text(0xCBF29CE484222325U, settings.compiler);
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        hash = hash_text(hash, flags[i]);
    }
    return hash_text(hash_text(hash_text(hash, fma_flag()), prelude_text), source);
}

static bool write_source(int descriptor, const char *source) {
    bool written = dprintf(descriptor, "%s%s", prelude_text, source) >= 0;
    return close(descriptor) == 0 && written;
}

static bool run_compiler(const char *source_path, const char *library_path) {
    const char *rest[] = {source_path, "-o", library_path, "-lm", fma_flag(), NULL};
    const char *arguments[1 + COUNT_OF(flags) + COUNT_OF(rest)] = {settings.compiler};
    memcpy(arguments + 1, flags, sizeof flags);
    memcpy(arguments + 1 + COUNT_OF(flags), rest, sizeof rest);
    pid_t child = 0;
    if (posix_spawnp(&child, settings.compiler, NULL, NULL, (char *const *)arguments, environ) != 0) {
        return false;
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    return status == 0;
}

/* Builds under a name of its own and then renames, so that nobody loads half a library. */
static bool build(const char *source, const char *path) {
    char source_path[PATH_MAX + 16];
    char library_path[PATH_MAX + 32];
    snprintf(source_path, sizeof source_path, "%s.XXXXXX", path);
    mkdir(settings.cache, 0777);
    int descriptor = mkostemp(source_path, O_CLOEXEC);
    if (descriptor < 0 || !write_source(descriptor, source)) {
        violation("cannot write to the cache %s: %s", settings.cache, strerror(errno));
        return false;
    }
    snprintf(library_path, sizeof library_path, "%s.new", source_path);
    if (!run_compiler(source_path, library_path) || rename(library_path, path) != 0) {
        violation("%s could not compile the translation in %s", settings.compiler, source_path);
        return false;
    }
    unlink(source_path);
    return true;
}

void *compile_and_load(const char *source) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".so", settings.cache, hash_inputs(source));
    void *library = dlopen(path, RTLD_NOW);
    if (!library && build(source, path)) {
        library = dlopen(path, RTLD_NOW);
        if (!library) {
            violation("cannot load the translation: %s", dlerror());
        }
    }
    return library;
}
