#include "preload/shared/places.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *join(const char *start, const char *rest)
{
    char *path;

    return asprintf(&path, "%s%s", start, rest) < 0 ? NULL : path;
}

char *places_expand(const char *path)
{
    if (*path != '~')
        return strdup(path);

    const char *rest = strchrnul(path, '/');
    const char *home = getenv("HOME");
    if (rest == path + 1 && home && *home)
        return join(home, rest);

    struct passwd entry;
    struct passwd *found = NULL;
    char strings[4096];
    char user[256];
    snprintf(user, sizeof user, "%.*s", (int)(rest - path - 1), path + 1);
    if (*user)
        getpwnam_r(user, &entry, strings, sizeof strings, &found);
    else
        getpwuid_r(getuid(), &entry, strings, sizeof strings, &found);
    return found ? join(found->pw_dir, rest) : NULL;
}

char *places_default_calibration(void)
{
    const char *data = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    /* Without HOME this asks no user database, which may be slow, on every profiled run. */
    char *base = data && *data   ? places_expand(data)
                 : home && *home ? join(home, "/.local/share")
                                 : NULL;
    char *folder = base ? join(base, "/roofprobe/calibration") : NULL;

    free(base);
    return folder;
}
