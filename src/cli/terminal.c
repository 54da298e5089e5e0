#include "terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool uses_utf8(void) {
    const char *locale = setting("LC_ALL");
    locale = locale ? locale : setting("LC_CTYPE");
    locale = locale ? locale : setting("LANG");
    return locale && (strcasestr(locale, "UTF-8") || strcasestr(locale, "utf8"));
}

terminal terminal_of(FILE *stream) {
    terminal found = {.columns = 80, .lines = 24};
    const char *kind = setting("TERM");
    found.is_live = isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
    found.has_color = found.is_live && !setting("NO_COLOR");
    found.has_unicode = found.is_live && uses_utf8();
    struct winsize size;
    if (found.is_live && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 &&
        size.ws_row > 0) {
        found.columns = size.ws_col;
        found.lines = size.ws_row;
    }
    return found;
}
