#include "runtimes/registry.h"

#include "trace/reader.h"

// clang-format off
#define EACH_RUNTIME(ROW) \
    ROW(dhi_executorch_runtime) \
    ROW(dhi_armnn_runtime) \
    ROW(dhi_tvm_runtime) \
    ROW(dhi_onnxruntime_runtime) \
    ROW(dhi_litert_runtime) \
    ROW(dhi_ethos_u_runtime) \
    ROW(dhi_openvino_runtime) \
    ROW(dhi_qnn_runtime) \
    ROW(dhi_tensorrt_runtime) \
    ROW(dhi_kineto_runtime) \
    ROW(dhi_swan_runtime)
// clang-format on

#define DECLARE(runtime) extern const dhi_runtime runtime;
#define LIST(runtime) &runtime,

EACH_RUNTIME(DECLARE)

static const dhi_runtime generic_formats = {
    .readers = {&dhi_recorder_reader, &dhi_chrome_reader, &dhi_csv_reader}};

static const dhi_runtime *const runtimes[] = {EACH_RUNTIME(LIST)(&generic_formats)};

const dhi_runtime *dhi_runtime_at(size_t position) {
    return position < DHI_COUNT(runtimes) ? runtimes[position] : NULL;
}

const struct dhi_importer *dhi_importer_at(size_t position) {
    for (size_t i = 0; i < DHI_COUNT(runtimes); i++)
        for (size_t j = 0; j < DHI_MOST_PARTS && runtimes[i]->importers[j]; j++)
            if (position-- == 0)
                return runtimes[i]->importers[j];
    return NULL;
}

const dhi_reader *dhi_reader_at(size_t position) {
    for (dhi_reader_turn turn = 0; turn <= DHI_TRY_LAST; turn++)
        for (size_t i = 0; i < DHI_COUNT(runtimes); i++)
            for (size_t j = 0; j < DHI_MOST_PARTS && runtimes[i]->readers[j]; j++)
                if (runtimes[i]->readers[j]->turn == turn && position-- == 0)
                    return runtimes[i]->readers[j];
    return NULL;
}

const struct dhi_backend *dhi_backend_at(size_t position) {
    for (size_t i = 0; i < DHI_COUNT(runtimes); i++)
        for (size_t j = 0; j < DHI_MOST_PARTS && runtimes[i]->backends[j]; j++)
            if (position-- == 0)
                return runtimes[i]->backends[j];
    return NULL;
}

dhi_file_kind dhi_kind_of_file(const dhi_input *input) {
    for (size_t i = 0; i < DHI_COUNT(runtimes); i++) {
        const dhi_file_kind *kinds = runtimes[i]->file_kinds;
        for (size_t j = 0; j < DHI_MOST_PARTS && kinds[j].mark; j++)
            if (dhi_has_magic(input, kinds[j].at, kinds[j].mark))
                return kinds[j];
    }
    return (dhi_file_kind){0};
}

static bool has_marks(dhi_str head, const dhi_unread_file *file) {
    for (size_t i = 0; i < DHI_COUNT(file->marks) && file->marks[i]; i++)
        if (dhi_str_find(head, file->marks[i]) == DHI_NOWHERE)
            return false;
    return true;
}

const char *dhi_explain_unread(const dhi_input *input) {
    enum { REACH = 1 << 14 };
    dhi_str head = dhi_str_first(dhi_input_text(input), REACH);
    for (size_t i = 0; i < DHI_COUNT(runtimes); i++) {
        const dhi_unread_file *files = runtimes[i]->unread;
        for (size_t j = 0; j < DHI_MOST_PARTS && files[j].message; j++)
            if (has_marks(head, &files[j]))
                return files[j].message;
    }
    return NULL;
}
