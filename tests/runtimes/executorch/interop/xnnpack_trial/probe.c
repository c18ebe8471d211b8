/* Stands in front of XNNPACK's xnn_create_runtime_v4, so that truth.py can read what it built. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef int create_function(void *subgraph, void *cache, void *workspace, void *pool,
                            uint32_t flags, void **runtime);

create_function xnn_create_runtime_v4;

/* Set by truth.py. Exported functions have no context argument, so this has to be global. */
extern void (*probe_on_runtime)(void *runtime);
void (*probe_on_runtime)(void *runtime);

int xnn_create_runtime_v4(void *subgraph, void *cache, void *workspace, void *pool, uint32_t flags,
                          void **runtime) {
    enum { PROFILING = 8 }; /* not set for the scratch runtimes that fill lookup tables */
    void *library = dlopen("libexecutorch_backend_xnnpack.so", RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = library ? dlsym(library, "xnn_create_runtime_v4") : NULL;
    if (!symbol)
        abort();
    create_function *create;
    memcpy((void *)&create, (const void *)&symbol, sizeof create);
    int status = create(subgraph, cache, workspace, pool, flags, runtime);
    if (status == 0 && (flags & PROFILING) && probe_on_runtime)
        probe_on_runtime(*runtime);
    return status;
}
