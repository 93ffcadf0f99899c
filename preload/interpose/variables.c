/*
 * CUPTI reads the environment on the recorder's worker, and a change can free the array under a
 * reader. A program cannot know of that thread, so its changes wait for it here.
 */
#include "preload/host/clock.h"
#include "preload/interpose/dlsym.h"
#include "preload/recorder.h"
#include "preload/sampling/gate.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The worker may need the loader's lock, which a constructor that sets a variable can hold. */
#define PATIENCE_NS (1 * SECONDS)

static bool hold_helpers(void)
{
    if (recorder_depth || !recorder_is_attached())
        return false;
    return gate_try_lock(PATIENCE_NS);
}

/* Looking up clears dlerror(), so it is done at the start, unless a constructor calls earlier. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and parameter lists.
#define CHANGES_ENVIRONMENT(function, parameters, arguments)                                       \
    static _Atomic(__typeof__(function) *) next_##function;                                        \
    __attribute__((constructor)) static void find_##function(void)                                 \
    {                                                                                              \
        next_##function = (__typeof__(function) *)dlsym_quiet(RTLD_NEXT, #function);               \
    }                                                                                              \
    EXPORTED int function parameters                                                               \
    {                                                                                              \
        if (!next_##function)                                                                      \
            find_##function();                                                                     \
        bool held = hold_helpers();                                                                \
        int result = (*next_##function)arguments;                                                  \
        if (held)                                                                                  \
            gate_unlock();                                                                         \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

CHANGES_ENVIRONMENT(setenv, (const char *name, const char *value, int replace),
                    (name, value, replace))
CHANGES_ENVIRONMENT(unsetenv, (const char *name), (name))
CHANGES_ENVIRONMENT(putenv, (char *string), (string))
CHANGES_ENVIRONMENT(clearenv, (void), ())
