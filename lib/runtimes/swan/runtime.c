/* The Swan benchmark suite, whose profiler writes a table of each kernel's mean time. */
#include "runtimes/registry.h"
#include "trace/csv/dialect.h"

static const char *explain_wrong_file(dhi_str line) {
    if (dhi_has_titles(line, "Library", "Kernel", "Power (W)"))
        return "this is Swan's power table, which holds no times; pass its performance CSV";
    if (dhi_str_starts(line, "kernel_time: ") && dhi_str_find(line, " usec") != DHI_NOWHERE)
        return "this is the standard output of a Swan benchmark, which names no kernel, not a "
               "profile; pass the performance CSV that Swan's profiler writes";
    return NULL;
}

/* A row is the mean of one kernel, of one library, built for one platform. */
static void adapt_header(dhi_header *header, const dhi_csv *csv) {
    size_t platform = dhi_csv_column(csv, "Platform");
    size_t library = dhi_csv_column(csv, "Library");
    dhi_header_column *duration = &header->columns[DHI_COLUMN_DURATION];
    if (platform == DHI_NOWHERE || library == DHI_NOWHERE ||
        dhi_csv_column(csv, "Kernel Time (us)") == DHI_NOWHERE)
        return;
    header->columns[DHI_COLUMN_DEVICE].position = platform;
    header->columns[DHI_COLUMN_THREAD].position = library;
    duration->holds = DHI_HOLDS_MEAN;
    duration->rival = (dhi_str){0};
}

static const dhi_table_dialect dialect = {explain_wrong_file, adapt_header};

const dhi_runtime dhi_swan_runtime = {.table = &dialect};
