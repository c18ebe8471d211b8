#include "correlate/backend.h"
#include "runtimes/registry.h"

const dhi_backend *dhi_backend_named(const char *name) {
    const dhi_backend *backend = NULL;
    for (size_t i = 0; name && (backend = dhi_backend_at(i)); i++)
        if (dhi_same(backend->name, name))
            break;
    return backend;
}

const dhi_backend *dhi_backend_recognising(dhi_sites sites) {
    const dhi_backend *backend;
    for (size_t i = 0; (backend = dhi_backend_at(i)); i++)
        for (size_t j = 0; backend->recognises && j < sites.count; j++)
            if (sites.items[j]->key.instruction != DHI_NONE && backend->recognises(sites.items[j]))
                return backend;
    return NULL;
}
