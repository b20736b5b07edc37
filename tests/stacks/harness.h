/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stands in for the preloaded library around user/preload/stacks/. It attaches before main(), and
 * at exit writes the memory to the file that $DUMP names.
 */
#ifndef CQS_HARNESS_H
#define CQS_HARNESS_H

#ifdef __cplusplus
extern "C" {
#endif

/* A hook, which returns the chain of its caller. */
unsigned int post(unsigned int tag);

/* Attaches new memory, of which only so many bytes can be committed. */
void attach(unsigned long room);

#ifdef __cplusplus
}
#endif

/* Keeps a call from becoming a jump. */
#define called(call)                           \
	({                                     \
		unsigned int result_ = (call); \
                                               \
		asm volatile("" ::: "memory"); \
		result_;                       \
	})

#endif
