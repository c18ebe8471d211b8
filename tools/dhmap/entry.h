/* The whole command as one call, which the executable and `python -m dhmap` share. */
#ifndef CLI_ENTRY_H
#define CLI_ENTRY_H

/* Returns the exit status. It may change the words, and sets the handlers of signals. */
int cli_main(int argc, char **argv);

#endif
