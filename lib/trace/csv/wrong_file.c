#include "trace/csv/wrong_file.h"

#include "codec/csv.h"

static const struct {
    const char *titles[3];
    const char *message;
} tables[] = {
    {{"event_block_name", "event_name", "is_delegated_op"},
     "this is the table of ExecuTorch's Inspector, whose rows overlap, not a profile; pass the "
     "ETDump that it was made from"},
    {{"Library", "Kernel", "Power (W)"},
     "this is Swan's power table, which holds no times; pass its performance CSV"},
    {{"node type", "avg_ms", "cdf%"},
     "this is LiteRT's table with its columns changed; pass it as the benchmark tool wrote it"},
    {{"match", "self", "p50"}, "this is a dhmap report, not a trace"},
};

static const char *judge_line(dhi_str line) {
    char separator = dhi_csv_sniff(line);
    for (size_t i = 0; separator && i < DHI_COUNT(tables); i++)
        if (dhi_csv_has(line, separator, tables[i].titles[0]) &&
            dhi_csv_has(line, separator, tables[i].titles[1]) &&
            dhi_csv_has(line, separator, tables[i].titles[2]))
            return tables[i].message;
    if (!separator && dhi_str_starts(line, "Name  ") &&
        dhi_str_find(line, "  Duration (us)  ") != DHI_NOWHERE)
        return "this is TVM's text table, which merges calls, not a profile; pass the report's "
               "json() or csv()";
    if (dhi_str_starts(line, "kernel_time: ") && dhi_str_find(line, " usec") != DHI_NOWHERE)
        return "this is the standard output of a Swan benchmark, which names no kernel, not a "
               "profile; pass the performance CSV that Swan's profiler writes";
    return NULL;
}

const char *dhi_lookalike(dhi_cursor cursor, size_t *at) {
    for (dhi_str line; dhi_cursor_line(&cursor, &line);) {
        const char *message = judge_line(line);
        if (message) {
            *at = dhi_cursor_place(&cursor, line);
            return message;
        }
    }
    return NULL;
}
