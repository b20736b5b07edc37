/* SPDX-License-Identifier: GPL-2.0 */
/* libunwind, loaded so that the program cannot see it. */
#ifndef CQS_STACKS_UNWINDER_H
#define CQS_STACKS_UNWINDER_H

#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <stdbool.h>

struct cqs_unwinder {
	typeof(unw_init_local) *init_local;
	typeof(unw_step) *step;
	typeof(unw_get_reg) *get_reg;
	typeof(unw_get_save_loc) *get_save_loc;
	typeof(unw_is_signal_frame) *is_signal_frame;
	typeof(unw_get_proc_info) *get_proc_info;
	typeof(unw_get_proc_info_by_ip) *get_proc_info_by_ip;
	typeof(unw_flush_cache) *flush_cache;
	typeof(unw_get_accessors) *get_accessors;
#ifdef __x86_64__
	typeof(unw_tdep_getcontext) *getcontext;
#endif
	unw_addr_space_t space;
};

/* NULL if libunwind is not installed. The first call loads it, and may hold no lock of a post. */
const struct cqs_unwinder *cqs_unwinder(void);

/* One thread at a time uses the unwinder, between these two. */
void cqs_unwinder_begin(void);
void cqs_unwinder_end(void);

#endif
