#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TICK_MS = 20, LAST_READS = 64 };

static volatile sig_atomic_t caught;

static void note_signal(int number) {
    if (!caught)
        caught = number;
}

void interrupts_catch(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGPIPE};
    const struct sigaction noting = {.sa_handler = note_signal};
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        struct sigaction before;
        sigaction(numbers[i], &noting, &before);
        if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN) /* under nohup */
            sigaction(SIGHUP, &before, NULL);
    }
    (void)signal(SIGCHLD, SIG_DFL); /* if it were ignored, children would leave no status */
}

bool interrupted(void) {
    return caught != 0;
}

void interrupts_honour(void) {
    int number = caught;
    if (!number)
        return;
    (void)fflush(NULL);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int milliseconds_until(double deadline) {
    double left = (deadline - seconds_now()) * 1000;
    return left <= 0 ? 0 : left < TICK_MS ? (int)left + 1 : TICK_MS;
}

bool pause_until(double deadline) {
    while (!caught && seconds_now() < deadline)
        poll(NULL, 0, milliseconds_until(deadline));
    return !caught;
}

static void close_end(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool open_pipe(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

enum { FAILURE = 2, PIPE_COUNT };

static void exec_child(char *const *argv, int input, int pipes[PIPE_COUNT][2]) {
    input = input >= 0 ? input : open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (input >= 0 && setsid() >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(pipes[PROCESS_OUT][1], STDOUT_FILENO) >= 0 &&
        dup2(pipes[PROCESS_ERR][1], STDERR_FILENO) >= 0)
        execvp(argv[0], argv);
    int reason = errno;
    _exit(write(pipes[FAILURE][1], &reason, sizeof reason) < 0 ? 126 : 127);
}

int process_start(process *child, char *const *argv, int input) {
    int pipes[PIPE_COUNT][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    pid_t pid = open_pipe(pipes[0]) && open_pipe(pipes[1]) && open_pipe(pipes[2]) ? fork() : -1;
    if (pid == 0)
        exec_child(argv, input, pipes);
    int reason = pid < 0 ? errno : 0;
    for (int i = 0; i < PIPE_COUNT; i++)
        close_end(&pipes[i][1]);
    /* A successful exec closes this pipe with nothing in it. */
    while (pid > 0 && read(pipes[FAILURE][0], &reason, sizeof reason) < 0 && errno == EINTR)
        continue;
    close_end(&pipes[FAILURE][0]);
    child->pid = pid > 0 ? pid : 0;
    child->pipes[PROCESS_OUT] = pipes[PROCESS_OUT][0];
    child->pipes[PROCESS_ERR] = pipes[PROCESS_ERR][0];
    if (reason) {
        process_kill(child);
        close_end(&child->pipes[PROCESS_OUT]);
        close_end(&child->pipes[PROCESS_ERR]);
    }
    return reason;
}

/* Returns whether there was anything to read. */
static bool pump(process *child, int milliseconds) {
    struct pollfd watched[] = {{child->pipes[0], POLLIN, 0}, {child->pipes[1], POLLIN, 0}};
    bool both_closed = child->pipes[0] < 0 && child->pipes[1] < 0;
    if (poll(watched, 2, both_closed && milliseconds ? 1 : milliseconds) <= 0)
        return false;
    for (int i = 0; i < 2; i++) {
        if (!watched[i].revents)
            continue;
        char bytes[65536];
        ssize_t size = read(child->pipes[i], bytes, sizeof bytes);
        if (size > 0)
            child->on_output(child->context, i, bytes, (size_t)size);
        else if (size == 0 || errno != EINTR)
            close_end(&child->pipes[i]);
    }
    return true;
}

/* It does not wait for the pipes to close, as a server that the client started may hold them. */
static void note_exit(process *child, int status) {
    child->pid = 0;
    child->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    for (int i = 0; i < LAST_READS && pump(child, 0); i++)
        continue;
    close_end(&child->pipes[PROCESS_OUT]);
    close_end(&child->pipes[PROCESS_ERR]);
}

wait_end process_wait(process *child, double deadline, bool interruptible) {
    while (child->pid) {
        int status = 0;
        if (waitpid(child->pid, &status, WNOHANG) != 0)
            note_exit(child, status);
        else if (interruptible && caught)
            return WAIT_INTERRUPTED;
        else if (seconds_now() >= deadline)
            return WAIT_DEADLINE;
        else
            pump(child, milliseconds_until(deadline));
    }
    return WAIT_ENDED;
}

void process_kill(process *child) {
    if (!child->pid)
        return;
    kill(-child->pid, SIGKILL);
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    note_exit(child, status);
}
