/* A program's size and its planned memory. */
#include "native.h"

typedef struct request {
    dhm_files_options files;
    bool force;
    dhm_memory_options memory;
} request;

static request read_request(arguments *all) {
    request wanted = {{.size = sizeof wanted.files, .wants_program = true}};
    wanted.files.paths = paths_argument(all, "program", &wanted.files.path_count);
    wanted.files.data = paths_argument(all, "data", &wanted.files.data_count);
    wanted.files.map = path_argument(all, "map");
    wanted.force = flag_argument(all, "force");
    return wanted;
}

static dhm_status open_program(const request *wanted, held *into, dhm_error *error) {
    dhm_status status = dhm_files_find(&wanted->files, &into->files, error);
    if (status != DHM_OK || !into->files->map)
        return status;
    return dhm_map_open(DHM_OPEN(.source = into->files->map, .program = into->files->program,
                                 .force = wanted->force),
                        &into->map, error);
}

static dhm_status open_size(const void *given, held *into, dhm_error *error) {
    dhm_status status = open_program(given, into, error);
    if (status != DHM_OK)
        return status;
    const dhm_files *files = into->files;
    return dhm_size_read(DHM_SIZE(.program = files->program, .map = into->map, .data = files->data,
                                  .data_count = files->data_count),
                         &into->size, error);
}

PyObject *native_open_size(arguments *all) {
    request wanted = read_request(all);
    return run_opening(all, open_size, &wanted);
}

static dhm_status open_memory(const void *given, held *into, dhm_error *error) {
    const request *wanted = given;
    dhm_status status = open_program(wanted, into, error);
    if (status != DHM_OK)
        return status;
    dhm_memory_options options = wanted->memory;
    options.program = into->files->program;
    options.map = into->map;
    return dhm_memory_read(&options, &into->memory, error);
}

PyObject *native_open_memory(arguments *all) {
    request wanted = read_request(all);
    wanted.memory.size = sizeof wanted.memory;
    wanted.memory.method = text_argument(all, "method");
    wanted.memory.top = count_argument(all, "top");
    wanted.memory.selection = selection_arguments(all);
    return run_opening(all, open_memory, &wanted);
}

typedef struct printing {
    const held *opened;
    dhm_bytes_print_options print;
    dhm_size_view_options view;
} printing;

static printing read_printing(arguments *all) {
    printing wanted = {held_argument(all, "held"), {sizeof wanted.print}, {sizeof wanted.view}};
    wanted.print.format = text_argument(all, "format");
    wanted.print.source_root = path_argument(all, "source_root");
    return wanted;
}

static dhm_status print_size(const void *given, dhm_output *output, dhm_error *error) {
    const printing *wanted = given;
    dhm_size_view *view = NULL;
    dhm_status status = dhm_size_view_new(wanted->opened->size, &wanted->view, &view, error);
    if (status == DHM_OK)
        status = dhm_size_print(view, &wanted->print, output, error);
    dhm_size_view_free(view);
    return status;
}

PyObject *native_size(arguments *all) {
    printing wanted = read_printing(all);
    wanted.view.by = text_argument(all, "by");
    wanted.view.top = count_argument(all, "top");
    wanted.view.selection = selection_arguments(all);
    wanted.view.base = held_argument(all, "base")->size;
    wanted.view.has_limit = real_argument(all, "fail_above", &wanted.view.fail_above);
    return run_printing(all, print_size, &wanted);
}

static dhm_status print_memory(const void *given, dhm_output *output, dhm_error *error) {
    const printing *wanted = given;
    return dhm_memory_print(wanted->opened->memory, &wanted->print, output, error);
}

PyObject *native_memory(arguments *all) {
    printing wanted = read_printing(all);
    return run_printing(all, print_memory, &wanted);
}
