/* A leading ~ means the home folder wherever a path is typed, also where no shell has seen it. */
#ifndef ROOFPROBE_CLI_TYPED_PATHS_H
#define ROOFPROBE_CLI_TYPED_PATHS_H

/* In a command's arguments: ~/x, --option=~/x and -o~/x. An unknown ~USER stays, as in a shell. */
void typed_paths_expand_words(int argc, char **argv);

/* In the ROOFPROBE_ variables that hold a path. Returns an exit status. */
int typed_paths_expand_variables(void);

#endif
