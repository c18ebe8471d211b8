#include "correlate/backend.h"

extern const dhi_backend dhi_xnnpack_backend;
extern const dhi_backend dhi_vulkan_backend;
extern const dhi_backend dhi_qnn_backend;
extern const dhi_backend dhi_coreml_backend;
extern const dhi_backend dhi_nxp_backend;
extern const dhi_backend dhi_ethos_u_backend;
extern const dhi_backend dhi_vgf_backend;
extern const dhi_backend dhi_armnn_backend;
extern const dhi_backend dhi_litert_backend;
extern const dhi_backend dhi_onnxruntime_backend;
extern const dhi_backend dhi_tvm_backend;

const dhi_backend *const dhi_backends[] = {
    &dhi_xnnpack_backend, &dhi_vulkan_backend,      &dhi_qnn_backend, &dhi_coreml_backend,
    &dhi_nxp_backend,     &dhi_ethos_u_backend,     &dhi_vgf_backend, &dhi_armnn_backend,
    &dhi_litert_backend,  &dhi_onnxruntime_backend, &dhi_tvm_backend, NULL,
};

const dhi_backend *dhi_backend_named(const char *name) {
    const dhi_backend *const *backend = dhi_backends;
    while (*backend && !dhi_same((*backend)->name, name))
        backend++;
    return *backend;
}

const dhi_backend *dhi_backend_recognising(dhi_sites sites) {
    for (const dhi_backend *const *backend = dhi_backends; *backend; backend++)
        for (size_t i = 0; (*backend)->recognises && i < sites.count; i++)
            if (sites.items[i]->key.instruction != DHI_NONE &&
                (*backend)->recognises(sites.items[i]))
                return *backend;
    return NULL;
}
