// SPDX-License-Identifier: GPL-2.0
/* Names each address once: when it is first read, or at the latest when its code is going. */
#include <linux/kallsyms.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "callchain/names.h"

#define UNKNOWN "[unknown]"

/* Protects all below, and the users of each frame and named chain. */
static DEFINE_MUTEX(names_lock);
static DEFINE_XARRAY(by_address); /* is a user of each frame whose code is there */
static LIST_HEAD(all_frames);
static char symbol[KSYM_SYMBOL_LEN];

static struct cqs_frame unknown_frame = { .users = 1, .module = UNKNOWN, .function = UNKNOWN };

static struct cqs_frame *new_frame(unsigned long ip)
{
	struct cqs_frame *frame;
	char *rest = symbol;
	size_t size;

	lockdep_assert_held(&names_lock);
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
	frame->users = 1;
	list_add(&frame->node, &all_frames);
	return frame;
}

static void put_frame(struct cqs_frame *frame)
{
	lockdep_assert_held(&names_lock);
	if (--frame->users)
		return;
	list_del(&frame->node);
	kfree(frame);
}

/* What cannot be named is "[unknown]". */
static struct cqs_frame *frame_at(unsigned long ip)
{
	struct cqs_frame *frame = xa_load(&by_address, ip);

	lockdep_assert_held(&names_lock);
	if (frame)
		return frame;
	frame = new_frame(ip);
	if (!frame)
		return &unknown_frame;
	if (xa_insert(&by_address, ip, frame, GFP_KERNEL)) {
		put_frame(frame);
		return &unknown_frame;
	}
	return frame;
}

struct cqs_named_chain *cqs_chain_name(const struct cqs_chain *chain)
{
	struct cqs_named_chain *named = kmalloc(struct_size(named, frames, chain->nr), GFP_KERNEL);

	if (!named)
		return NULL;
	named->users = 1;
	named->tag = chain->tag;
	named->nr = chain->nr;
	named->truncated = chain->truncated;
	mutex_lock(&names_lock);
	for (unsigned int i = 0; i < chain->nr; i++) {
		named->frames[i] = frame_at(chain->ip[i]);
		named->frames[i]->users++;
	}
	mutex_unlock(&names_lock);
	return named;
}

struct cqs_named_chain *cqs_chain_share(struct cqs_named_chain *chain)
{
	mutex_lock(&names_lock);
	if (chain)
		chain->users++;
	mutex_unlock(&names_lock);
	return chain;
}

void cqs_chain_put(struct cqs_named_chain *chain)
{
	mutex_lock(&names_lock);
	if (chain && !--chain->users) {
		for (unsigned int i = 0; i < chain->nr; i++)
			put_frame(chain->frames[i]);
		kfree(chain);
	}
	mutex_unlock(&names_lock);
}

void cqs_names_forget(const struct cqs_lost_code *code)
{
	const struct module *module = code->module;
	struct cqs_frame *frame;
	unsigned long ip;

	mutex_lock(&names_lock);
	xa_for_each(&by_address, ip, frame) {
		if (cqs_code_has(code, ip))
			put_frame(xa_erase(&by_address, ip));
	}
	/* By name, since the frames of its init code lost their addresses earlier. */
	list_for_each_entry(frame, &all_frames, node) {
		if (module->state == MODULE_STATE_GOING && !strcmp(frame->module, module->name))
			WRITE_ONCE(frame->gone, true);
	}
	mutex_unlock(&names_lock);
}

/* Call when every named chain has been put. */
void cqs_names_exit(void)
{
	struct cqs_frame *frame;
	unsigned long ip;

	mutex_lock(&names_lock);
	xa_for_each(&by_address, ip, frame)
		put_frame(frame);
	xa_destroy(&by_address);
	WARN_ON(!list_empty(&all_frames));
	mutex_unlock(&names_lock);
}
