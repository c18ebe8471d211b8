#include "base/input.h"

#include "base/cursor.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef DHI_VEC(char) byte_vec;

static dhm_status read_all(int descriptor, byte_vec *bytes, const char *name, dhm_error *error) {
    for (;;) {
        DHI_TRY(dhi_allocated(dhi_vec_reserve(bytes, 1 << 16), error));
        ssize_t got = read(descriptor, bytes->items + bytes->count, bytes->capacity - bytes->count);
        if (got == 0)
            return DHM_OK;
        if (got > 0)
            bytes->count += (size_t)got;
        else if (errno != EINTR)
            return dhi_fail_errno(error, name, "read it", errno);
    }
}

static bool try_map(dhi_input *input, int descriptor) {
    struct stat about;
    if (fstat(descriptor, &about) != 0 || !S_ISREG(about.st_mode) || about.st_size <= 0 ||
        (uint64_t)about.st_size > PTRDIFF_MAX || lseek(descriptor, 0, SEEK_CUR) != 0)
        return false;
    void *mapping = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping == MAP_FAILED)
        return false;
    input->data = input->mapping = mapping;
    input->size = input->mapping_size = (size_t)about.st_size;
    return true;
}

/* Any bytes may be a program, so a checkout without Git LFS would otherwise pass for one. */
static dhm_status refuse_pointer(dhi_input *input, dhm_error *error) {
    if (!dhi_str_starts(dhi_input_text(input), "version https://git-lfs.github.com/spec/"))
        return DHM_OK;
    dhi_input_close(input);
    dhi_error_set(error, DHM_ERROR_UNRECOGNISED,
                  "this is a Git LFS pointer and not the file itself; run git lfs pull");
    dhi_error_in(error, DHM_ERROR_UNRECOGNISED, input->name);
    return DHM_ERROR_UNRECOGNISED;
}

static dhm_status load(dhi_input *input, int descriptor, dhm_error *error) {
    if (try_map(input, descriptor))
        return refuse_pointer(input, error);
    byte_vec bytes = {0};
    dhm_status status = read_all(descriptor, &bytes, input->name, error);
    if (status != DHM_OK) {
        free(bytes.items);
        return status;
    }
    dhi_input_replace(input, bytes.items, bytes.count);
    return refuse_pointer(input, error);
}

dhm_status dhi_input_open(dhi_input *input, const char *path, dhm_error *error) {
    *input = dhi_input_borrow(NULL, 0, path);
    if (!path)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a file's path is NULL");
    if (strcmp(path, "-") == 0) {
        input->name = "standard input";
        return load(input, STDIN_FILENO, error);
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return dhi_fail_errno(error, path, "open it", errno);
    dhm_status status = load(input, descriptor, error);
    close(descriptor);
    return status;
}

void dhi_input_replace(dhi_input *input, void *bytes, size_t size) {
    size_t packed_size = input->packed_size;
    dhi_input_close(input);
    *input = dhi_input_borrow(bytes, size, input->name);
    input->packed_size = packed_size;
    input->owned = bytes;
}

static uint32_t utf16_unit(const dhi_input *input, size_t at, bool big_endian) {
    return (uint32_t)input->data[at + !big_endian] << 8 | input->data[at + big_endian];
}

static dhm_status decode_utf16(dhi_input *input, bool big_endian, dhm_error *error) {
    iconv_t converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
    if (converter == (iconv_t)-1) // NOLINT(performance-no-int-to-ptr)
        return dhi_fail_errno(error, input->name, "convert it from UTF-16", errno);
    size_t unread = input->size;
    size_t room = input->size / 2 * 3;
    char *from = (char *)input->data;
    char *text = malloc(room);
    char *end = text;
    bool is_whole = text && iconv(converter, &from, &unread, &end, &room) != (size_t)-1;
    iconv_close(converter);
    if (is_whole) {
        dhi_input_replace(input, text, (size_t)(end - text));
        return DHM_OK;
    }
    DHI_TRY(dhi_allocated(text, error));
    free(text);
    dhi_cursor cursor = dhi_cursor_binary(input, error);
    return dhi_cursor_fail(&cursor, input->size - unread, DHM_ERROR_MALFORMED,
                           "the UTF-16 text holds half a character; save the file as UTF-8");
}

/* With no mark, UTF-16 shows as printable ASCII in every other byte and zero between. */
static bool starts_as_utf16(const dhi_input *input, bool big_endian) {
    enum { PROBE = 16 };
    if (input->size < 2 || input->size % 2)
        return false;
    if (utf16_unit(input, 0, big_endian) == 0xfeff)
        return true;
    for (size_t at = 0; at < PROBE && input->size >= PROBE; at += 2) {
        uint32_t code = utf16_unit(input, at, big_endian);
        if (code > 0x7e || (code < 0x20 && !dhi_is_space((int)code)))
            return false;
    }
    return input->size >= PROBE;
}

dhm_status dhi_input_decode(dhi_input *input, dhm_error *error) {
    bool big_endian = starts_as_utf16(input, true);
    if (big_endian || starts_as_utf16(input, false))
        DHI_TRY(decode_utf16(input, big_endian, error));
    while (dhi_str_starts(dhi_input_text(input), "\xef\xbb\xbf")) {
        input->data += 3;
        input->size -= 3;
    }
    return DHM_OK;
}

void dhi_input_release(const dhi_input *input, size_t from, size_t to) {
#ifdef MADV_DONTNEED
    const size_t grain = (size_t)1 << 16; /* a multiple of any page size in use */
    from = from / grain * grain;
    to = (to < input->mapping_size ? to : input->mapping_size) / grain * grain;
    if (input->mapping && from < to)
        (void)madvise((char *)input->mapping + from, to - from, MADV_DONTNEED);
#endif
}

void dhi_input_close(dhi_input *input) {
    if (input->mapping)
        munmap(input->mapping, input->mapping_size);
    free(input->owned);
    *input = dhi_input_borrow(NULL, 0, input->name);
}

static bool look_up(const char *path, struct stat *about) {
    return path && (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, about) : stat(path, about)) == 0;
}

bool dhi_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return look_up(a, &first) && look_up(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
