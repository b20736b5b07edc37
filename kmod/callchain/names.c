// SPDX-License-Identifier: GPL-2.0
/* Names each address once: when it is first read, or at the latest when its code is going. */
#include <linux/kallsyms.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "callchain/names.h"

#define UNKNOWN "[unknown]"

/* Protects all below, and each chain's frames and retired. */
static DEFINE_MUTEX(names_lock);
static DEFINE_XARRAY(by_address);
static LIST_HEAD(all_frames);
static char symbol[KSYM_SYMBOL_LEN];

static const struct cqs_frame unknown_frame = { .module = UNKNOWN, .function = UNKNOWN };

static struct cqs_frame *new_frame(unsigned long ip)
{
	struct cqs_frame *frame;
	char *rest = symbol;
	size_t size;

	/* "function+0x1f/0x90 [module]", or else the bare address, which must not get out. */
	snprintf(symbol, sizeof(symbol), "%pB", (void *)ip);
	size = min_t(size_t, strlen(strsep(&rest, "+")) + 1, CQS_FUNCTION_LEN);
	if (!rest)
		return NULL;
	frame = kzalloc(struct_size(frame, function, size), GFP_KERNEL);
	if (!frame)
		return NULL;

	memcpy(frame->function, symbol, size - 1);
	if (kstrtou32(strsep(&rest, "/"), 16, &frame->offset))
		frame->offset = 0;
	if (kstrtou32(strsep(&rest, " "), 16, &frame->size))
		frame->size = 0;
	strsep(&rest, "[");
	strscpy(frame->module, rest ? strsep(&rest, "]") : "vmlinux", sizeof(frame->module));
	list_add(&frame->node, &all_frames);
	return frame;
}

static const struct cqs_frame *name_address(unsigned long ip)
{
	struct cqs_frame *frame = xa_load(&by_address, ip);

	if (!frame) {
		frame = new_frame(ip);
		if (!frame || xa_insert(&by_address, ip, frame, GFP_KERNEL))
			return &unknown_frame;
	}
	return frame;
}

static void name_chain(struct cqs_chain *chain)
{
	if (chain->frames || chain->retired)
		return;
	chain->frames = kcalloc(chain->nr, sizeof(*chain->frames), GFP_KERNEL);
	for (unsigned int i = 0; chain->frames && i < chain->nr; i++)
		chain->frames[i] = name_address(chain->ip[i]);
}

/* May sleep. What cannot be named is "[unknown]". */
const struct cqs_frame *cqs_names_frame(struct cqs_chain *chain, unsigned int index)
{
	const struct cqs_frame *frame;

	mutex_lock(&names_lock);
	name_chain(chain);
	frame = chain->frames ? chain->frames[index] : &unknown_frame;
	mutex_unlock(&names_lock);
	return frame;
}

static bool runs_through(const struct cqs_chain *chain, cqs_within_fn *within,
			 const struct module *module)
{
	for (unsigned int i = 0; i < chain->nr; i++) {
		if (within(chain->ip[i], module))
			return true;
	}
	return false;
}

/* Fixes the names of the chains through code that is going, and keeps new code out of their ids. */
void cqs_names_retire(struct cqs_store *store, cqs_within_fn *within, const struct module *module)
{
	struct cqs_frame *frame;
	unsigned long ip;

	mutex_lock(&names_lock);
	cqs_for_each_chain(store, id) {
		struct cqs_chain *chain = cqs_store_chain(store, id);

		if (runs_through(chain, within, module)) {
			name_chain(chain);
			WRITE_ONCE(chain->retired, true);
		}
	}
	xa_for_each(&by_address, ip, frame) {
		if (within(ip, module))
			xa_erase(&by_address, ip);
	}
	/* By name, since the frames of its init code lost their addresses earlier. */
	list_for_each_entry(frame, &all_frames, node) {
		if (module->state == MODULE_STATE_GOING && !strcmp(frame->module, module->name))
			WRITE_ONCE(frame->gone, true);
	}
	mutex_unlock(&names_lock);
}

void cqs_names_exit(struct cqs_store *store)
{
	struct cqs_frame *frame, *next;

	cqs_for_each_chain(store, id)
		kfree(cqs_store_chain(store, id)->frames);
	list_for_each_entry_safe(frame, next, &all_frames, node)
		kfree(frame);
	INIT_LIST_HEAD(&all_frames);
	xa_destroy(&by_address);
}
