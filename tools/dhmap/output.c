/* Opens and closes a command's output, so that no input is lost and no temporary file is left. */
#include "cli.h"

#include <dhmap/report.h>

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};

/* What a signal must remove, or NULL. */
static const char *volatile unfinished;

static void remove_and_end(int number) {
    if (unfinished)
        unlink(unfinished);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

/* Anything else may be the terminal, or a pager that owns it. */
static bool goes_to_disk(const char *path) {
    struct stat about;
    if (!path)
        return fstat(STDOUT_FILENO, &about) == 0 && S_ISREG(about.st_mode);
    return stat(path, &about) != 0 || S_ISREG(about.st_mode);
}

/* Signals wait while the file is made, so that none comes before its name is known. One that is
 * ignored, as under nohup, stays so. */
static dhm_status open_file(const char *path, dhm_output **output, dhm_error *error) {
    sigset_t held;
    sigset_t before;
    sigemptyset(&held);
    for (size_t i = 0; i < CLI_COUNT(endings); i++)
        if (signal(endings[i], remove_and_end) == SIG_IGN)
            (void)signal(endings[i], SIG_IGN);
    /* Opening a pipe may take for ever, and must stay interruptible. */
    for (size_t i = 0; goes_to_disk(path) && i < CLI_COUNT(endings); i++)
        sigaddset(&held, endings[i]);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    dhm_status status = dhm_output_to_file(path, output, error);
    unfinished = status == DHM_OK ? dhm_output_temporary(*output) : NULL;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

static bool look_up(const char *path, struct stat *about) {
    return path && (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, about) : stat(path, about)) == 0;
}

static bool are_one(const char *a, const char *b, bool is_plain) {
    struct stat first;
    struct stat second;
    return look_up(a, &first) && look_up(b, &second) && !S_ISREG(first.st_mode) == !is_plain &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool cli_same_file(const char *a, const char *b) {
    return are_one(a, b, true);
}

bool cli_same_stream(const char *a, const char *b) {
    return are_one(a, b, false);
}

const char *cli_sidecar_of(const char *program, char path[CLI_PATH_SIZE]) {
    return program && snprintf(path, CLI_PATH_SIZE, "%s.dhmap", program) > 0 ? path : NULL;
}

static size_t chosen_width;
static bool keeps_all_rows;

void cli_set_width(size_t columns) {
    chosen_width = columns;
}

void cli_keep_all_rows(void) {
    keeps_all_rows = true;
}

static void measure_screen(dhm_output *output, bool is_standard) {
    struct winsize screen = {0};
    if (is_standard && ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) != 0)
        screen = (struct winsize){0};
    dhm_output_set_screen(output, chosen_width ? chosen_width : screen.ws_col,
                          keeps_all_rows ? 0 : screen.ws_row);
}

typedef struct identity {
    dev_t device;
    ino_t inode;
} identity;

static identity *spared;
static size_t spared_count;
static bool lost_spared; /* for want of memory */

/* Its place in `spared`, or their count. */
static size_t find_spared(const struct stat *about) {
    size_t at = 0;
    while (at < spared_count &&
           (spared[at].device != about->st_dev || spared[at].inode != about->st_ino))
        at++;
    return at;
}

void cli_spare(const char *input) {
    struct stat about;
    if (!look_up(input, &about) || !S_ISREG(about.st_mode) || find_spared(&about) < spared_count)
        return;
    identity *grown = realloc(spared, (spared_count + 1) * sizeof *grown);
    lost_spared |= !grown;
    if (grown) {
        spared = grown;
        spared[spared_count++] = (identity){about.st_dev, about.st_ino};
    }
}

void cli_stop_sparing(const char *input) {
    struct stat about;
    size_t at = look_up(input, &about) ? find_spared(&about) : spared_count;
    if (at < spared_count)
        spared[at] = spared[--spared_count];
}

dhm_output *cli_open_output(const char *path) {
    bool to_file = path && strcmp(path, "-") != 0;
    struct stat about;
    if (to_file && look_up(path, &about) && (lost_spared || find_spared(&about) < spared_count)) {
        cli_refuse("%s: %s", path,
                   lost_spared ? "out of memory" : "the output would overwrite an input");
        return NULL;
    }
    dhm_error error;
    dhm_output *output = NULL;
    if (to_file ? open_file(path, &output, &error) : dhm_output_to_stream(stdout, &output, &error))
        cli_fail(&error);
    else if (goes_to_disk(to_file ? path : NULL))
        cli_progress_begin("writing");
    measure_screen(output, !to_file);
    return output;
}

static bool is_terminal(const char *path) {
    if (!path || strcmp(path, "-") == 0)
        return isatty(STDOUT_FILENO);
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISCHR(about.st_mode))
        return false;
    int descriptor = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool terminal = isatty(descriptor);
    close(descriptor);
    return terminal;
}

bool cli_suits_output(const char *format, const char *path) {
    if (!dhm_report_is_binary(format) || !is_terminal(path))
        return true;
    cli_refuse("%s is a binary format, which a terminal cannot show; give -o FILE", format);
    return false;
}

int cli_close_output(dhm_output *output, dhm_status status, dhm_error *error) {
    if (status == DHM_OK)
        status = dhm_output_finish(output, error);
    unfinished = NULL;
    dhm_output_free(output);
    cli_progress_end();
    return status == DHM_OK ? CLI_YES : cli_fail(error);
}
