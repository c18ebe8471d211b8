/* Child processes on the host, and the signals that interrupt waiting for them. Start one, and
 * then wait for it or kill it; its output goes to a callback meanwhile. call.h runs the device's
 * client this way. */
#ifndef CAPTURE_PROCESS_H
#define CAPTURE_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* From here on, a signal that would end this process is only noted, so that it can clean up. */
void interrupts_catch(void);
bool interrupted(void);

/* Ends this process by the signal that was noted, if one was. */
void interrupts_honour(void);

/* On a steady clock. */
double seconds_now(void);

/* False where an interrupt cut the pause short. */
bool pause_until(double deadline);

typedef enum wait_end { WAIT_ENDED, WAIT_DEADLINE, WAIT_INTERRUPTED } wait_end;

enum { PROCESS_OUT, PROCESS_ERR };

/* Set the first two, and leave the rest zero. */
typedef struct process {
    void (*on_output)(void *context, int stream, const char *bytes, size_t size);
    void *context;
    pid_t pid; /* 0 unless it is running */
    int pipes[2];
    int status; /* as a shell would give it */
} process;

/* Starts it in a session of its own, out of reach of the terminal's Ctrl-C. `input` is a descriptor
 * for its standard input, or -1 for none. Returns 0 or an errno value. */
int process_start(process *child, char *const *argv, int input);

/* Passes on its output meanwhile. */
wait_end process_wait(process *child, double deadline, bool interruptible);

/* Kills its process group, if it still runs. */
void process_kill(process *child);

#endif
