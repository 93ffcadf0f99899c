#include "report/cli/typed_paths.h"

#include "preload/shared/places.h"
#include "report/cli/command.h"
#include "report/util/memory.h"
#include "report/util/text.h"

#include <stdlib.h>
#include <string.h>

/* Where the value begins, in a word that may be an option with its value attached. */
static size_t value_offset(const char *word)
{
    if (strncmp(word, "--", 2) == 0 && strchr(word, '='))
        return strcspn(word, "=") + 1;
    return strncmp(word, "-o", 2) == 0 ? 2 : 0;
}

void typed_paths_expand_words(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        size_t offset = value_offset(argv[i]);
        /* The value of --kernel, which can be shortened, is a pattern. */
        if (strncmp(argv[i], "--k", 3) == 0) {
            i += offset == 0;
            continue;
        }

        char *path = argv[i][offset] == '~' ? places_expand(argv[i] + offset) : NULL;
        if (path)
            argv[i] = text_format("%.*s%s", (int)offset, argv[i], path);
        free(path);
    }
}

int typed_paths_expand_variables(void)
{
    static const char *const names[] = {"ROOFPROBE_OUTPUT", "ROOFPROBE_CUPTI",
                                        "ROOFPROBE_CALIBRATION"};
    struct error error;

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        char *path = value ? places_expand(value) : NULL;
        if (value && !path) {
            error_set(&error, "%s: the home folder of '%.*s' is not known. Give the whole path.",
                      names[i], (int)strcspn(value, "/"), value);
            return command_fail(&error);
        }
        if (path)
            setenv(names[i], path, 1);
        free(path);
    }
    return EXIT_FINE;
}
