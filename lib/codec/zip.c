#include "codec/zip.h"

#include "base/vec.h"
#include "codec/unpack.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <zip.h>

/* Callers clear errno first: libzip reports some failed allocations as other faults, or as none. */
static dhm_status fail(zip_error_t *cause, const char *file, const char *what, dhm_error *error) {
    if (zip_error_code_zip(cause) == ZIP_ER_MEMORY || errno == ENOMEM)
        return dhi_no_memory(error);
    /* libzip has no complaint about a member of the wrong size. */
    const char *why = zip_error_code_zip(cause) == ZIP_ER_OK
                          ? "its size is not the one in the ZIP directory"
                          : zip_error_strerror(cause);
    dhi_error_set(error, DHM_ERROR_MALFORMED, "%s: %s", what, why);
    return dhi_error_in(error, DHM_ERROR_MALFORMED, file);
}

/* libzip converts dates with mktime, which rewrites the C library's time zone. That is safe, but
 * under a lock that ThreadSanitizer cannot see, so our users' runs of it would report a race. */
static zip_t *open_locked(zip_source_t *source, zip_error_t *cause) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    zip_t *zip = zip_open_from_source(source, ZIP_RDONLY, cause);
    pthread_mutex_unlock(&lock);
    return zip;
}

dhm_status dhi_zip_open(dhi_zip *archive, const dhi_input *input, dhm_error *error) {
    *archive = (dhi_zip){.input = input};
    zip_error_t cause;
    zip_error_init(&cause);
    errno = 0;
    zip_source_t *source = zip_source_buffer_create(input->data, input->size, 0, &cause);
    archive->zip = source ? open_locked(source, &cause) : NULL;
    dhm_status status = DHM_OK;
    if (!archive->zip) {
        zip_source_free(source);
        status = fail(&cause, input->name,
                      "cut off or corrupt: the ZIP directory at its end cannot be read", error);
        if (error && status == DHM_ERROR_MALFORMED)
            error->offset = (int64_t)input->size;
    }
    zip_error_fini(&cause);
    return status;
}

void dhi_zip_close(dhi_zip *archive) {
    zip_discard(archive->zip);
    dhi_arena_free(&archive->names);
}

size_t dhi_zip_count(const dhi_zip *archive) {
    return (size_t)zip_get_num_entries(archive->zip, 0);
}

const char *dhi_zip_name(const dhi_zip *archive, size_t position) {
    return zip_get_name(archive->zip, position, 0);
}

bool dhi_zip_has(const dhi_zip *archive, const char *name) {
    return zip_name_locate(archive->zip, name, 0) >= 0;
}

/* Reads one byte more than is due, so that libzip reaches the end and checks the CRC. */
static dhm_status extract(dhi_zip *archive, const zip_stat_t *about, char *bytes, const char *label,
                          dhm_error *error) {
    zip_file_t *file = zip_fopen_index(archive->zip, about->index, 0);
    if (!file)
        return fail(zip_get_error(archive->zip), label, "cannot be opened", error);
    zip_int64_t got = zip_fread(file, bytes, about->size);
    dhm_status status = DHM_OK;
    if (got < 0 || (zip_uint64_t)got != about->size || zip_fread(file, bytes + got, 1) != 0)
        status = fail(zip_file_get_error(file), label, "cut off or corrupt", error);
    zip_fclose(file);
    return status;
}

dhm_status dhi_zip_read(dhi_zip *archive, const char *name, dhi_input *member, dhm_error *error) {
    const char *label = dhi_arena_printf(&archive->names, "%s(%s)", archive->input->name, name);
    *member = dhi_input_borrow(NULL, 0, label);
    DHI_TRY(dhi_allocated(label, error));
    zip_stat_t about;
    errno = 0;
    if (zip_stat(archive->zip, name, 0, &about) != 0)
        return fail(zip_get_error(archive->zip), label, "cannot be found", error);
    archive->inflated += about.size < PTRDIFF_MAX ? about.size : PTRDIFF_MAX;
    DHI_TRY(dhi_error_in(error, dhi_check_inflation(archive->input->size, archive->inflated, error),
                         label));
    char *bytes = malloc((size_t)about.size + 1);
    DHI_TRY(dhi_allocated(bytes, error));
    dhi_ask_for_huge_pages(bytes, (size_t)about.size);
    dhi_input_replace(member, bytes, (size_t)about.size);
    if (!about.size)
        return DHM_OK;
    return extract(archive, &about, bytes, label, error);
}
