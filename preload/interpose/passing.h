/*
 * The driver functions that have no interposer of their own only pass the gate. They share one body
 * that needs no signature, and each gets a numbered entry of a few instructions: an exported one if
 * the Toolkit's driver library has its name, and another when the program looks up its address.
 */
#ifndef ROOFPROBE_PASSING_H
#define ROOFPROBE_PASSING_H

#include <stdbool.h>

bool passing_exports(const char *symbol);

/* What the program should get in place of a pointer to one of the driver's functions. */
void *passing_entry(void *function);

#endif
