#include "preload/interpose/interpose.h"

/* The linker gathers the routes between these two symbols. */
extern struct route *const __start_roofprobe_routes[] __attribute__((visibility("hidden")));
extern struct route *const __stop_roofprobe_routes[] __attribute__((visibility("hidden")));

struct route *route_by_symbol(const char *symbol)
{
    for (struct route *const *route = __start_roofprobe_routes; route != __stop_roofprobe_routes;
         route++)
        if (strcmp((*route)->symbol, symbol) == 0)
            return *route;
    return NULL;
}

/* A process can hold two versions of CUPTI, so the answer depends on who asks and is not kept. */
static void *next_in_cupti(const struct route *route, const void *caller)
{
    void *function = caller ? dlsym_beside(caller, route->symbol) : NULL;
    void *library;

    if (!function || function == route->exported)
        function = dlsym_quiet(RTLD_NEXT, route->symbol);
    if (!function && caller && (library = dlopen_loaded_like("libcupti.so", NULL)))
        function = dlsym_quiet(library, route->symbol);
    if (!function || !caller || !recorder_is_attached() || dladdr_same_library(caller, function))
        return function;
    void *chosen = client_choose_function(recorder.visit, route->symbol, function);
    if (chosen != function)
        imports_bind_cupti(caller, chosen);
    return chosen;
}

void *route_find_next(const char *symbol)
{
    void *function = dlsym_quiet(RTLD_NEXT, symbol);

    /* A plug-in's own libraries are outside the scope that RTLD_NEXT searches. */
    return function || !driver_library() ? function : dlsym_quiet(driver_library(), symbol);
}

void *route_next(struct route *route, const void *caller)
{
    if (!route->version)
        return next_in_cupti(route, caller);
    void *next = route_find_next(route->symbol);
    route->next = next;
    return next;
}

void *route_offer(const char *symbol, void *function)
{
    struct route *route = route_by_symbol(symbol);
    void *known = NULL;

    if (!function || (route && function == route->exported) || recorder_depth)
        return function;
    if (route && route->version == 0) {
        bool first = atomic_compare_exchange_strong(&route->direct, &known, function);
        return first || known == function ? route->routed : function;
    }
    /* A library that only wraps the driver gets its launches counted when it calls the driver. */
    if (!driver_library() || function != dlsym_quiet(driver_library(), symbol))
        return function;
    if (!route)
        return passing_entry(function);
    route->direct = function;
    return route->routed;
}

static bool has_base_name(const struct route *route, const char *name)
{
    size_t length = strlen(name);

    return strncmp(route->symbol, name, length) == 0 &&
           (route->symbol[length] == '\0' || route->symbol[length] == '_');
}

/* Asking again for the version whose signature a route has is what proves that it is the same. */
void *route_offer_named(const char *name, void *function, PFN_cuGetProcAddress_v12000 look_up)
{
    for (struct route *const *entry = __start_roofprobe_routes; entry != __stop_roofprobe_routes;
         entry++) {
        struct route *route = *entry;
        cuuint64_t flags = route->per_thread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
                                             : CU_GET_PROC_ADDRESS_LEGACY_STREAM;
        void *same = NULL;
        if (!route->version || !has_base_name(route, name) ||
            look_up(name, &same, route->version, flags, NULL) != CUDA_SUCCESS || same != function)
            continue;
        if (function == route->exported || function == route->routed)
            return function;
        route->direct = function;
        return route->routed;
    }
    return passing_entry(function);
}
