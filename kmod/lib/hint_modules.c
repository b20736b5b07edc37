// SPDX-License-Identifier: GPL-2.0
/*
 * Each module that counts its hints has a record here, into which its counts are moved when they are
 * read, and when it goes. There is one record for each name, so reloading takes no more memory.
 */
#include <linux/bsearch.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "lib/hint_modules.h"
#include "uapi/hint_site.h"

static_assert(sizeof(struct cqs_hint_param) == sizeof(struct kernel_param));
static_assert(offsetof(struct cqs_hint_param, ops) == offsetof(struct kernel_param, ops));
static_assert(offsetof(struct cqs_hint_param, site) == offsetof(struct kernel_param, arg));

struct record {
	struct list_head node;
	const struct module *module; /* NULL once it has gone */
	struct static_key_false *key;
	size_t nr_rows;
	struct cqs_hint_row rows[]; /* by place; at least one */
};

/* Protects what follows, and keeps a module that has a record from going. */
static DEFINE_MUTEX(records_lock);
static LIST_HEAD(records);
static bool counting;

/* The first site at or after the parameter *@index, which is moved past it; or NULL. */
static struct cqs_hint_site *next_site(const struct module *module, unsigned int *index)
{
	while (*index < module->num_kp) {
		const struct kernel_param *param = &module->kp[(*index)++];

		if (!strcmp(param->name, CQS_HINT_PARAM_NAME))
			return param->arg;
	}
	return NULL;
}

static size_t nr_sites(const struct module *module)
{
	size_t nr = 0;

	for (unsigned int index = 0; next_site(module, &index);)
		nr++;
	return nr;
}

static void describe(struct cqs_hint_row *row, const struct module *module,
		     const struct cqs_hint_site *site)
{
	*row = (struct cqs_hint_row){ .expected = site->expected };
	strscpy(row->module, module->name, sizeof(row->module));
	cqs_hint_row_locate(row, site->file, site->line, site->function);
	if (strscpy(row->condition, site->condition, sizeof(row->condition)) < 0)
		strscpy(row->condition + sizeof(row->condition) - sizeof("..."), "...",
			sizeof("..."));
}

/* A hint in a header has a site in each file that uses it. They share a row. */
static struct record *new_record(const struct module *module)
{
	struct record *record = kvzalloc(struct_size(record, rows, nr_sites(module)), GFP_KERNEL);
	const struct cqs_hint_site *site;
	size_t nr = 0;

	if (!record)
		return NULL;
	record->module = module;
	for (unsigned int index = 0; (site = next_site(module, &index));) {
		describe(&record->rows[nr++], module, site);
		record->key = site->counting;
	}
	sort(record->rows, nr, sizeof(*record->rows), cqs_hint_rows_by_place, NULL);
	record->nr_rows = 1;
	for (size_t i = 1; i < nr; i++) {
		if (cqs_hint_rows_by_place(&record->rows[record->nr_rows - 1], &record->rows[i]))
			record->rows[record->nr_rows++] = record->rows[i];
	}
	return record;
}

static void free_record(struct record *record)
{
	list_del(&record->node);
	kvfree(record);
}

static struct record *find_record(const char *name)
{
	struct record *record;

	lockdep_assert_held(&records_lock);
	list_for_each_entry(record, &records, node) {
		if (!strcmp(record->rows->module, name))
			return record;
	}
	return NULL;
}

static void take_counts(struct record *record)
{
	struct cqs_hint_row place, *row;
	struct cqs_hint_site *site;

	lockdep_assert_held(&records_lock);
	for (unsigned int index = 0;
	     record->module && (site = next_site(record->module, &index));) {
		describe(&place, record->module, site);
		row = bsearch(&place, record->rows, record->nr_rows, sizeof(*row),
			      cqs_hint_rows_by_place);
		row->right += xchg(&site->counts[site->expected], 0);
		row->wrong += xchg(&site->counts[!site->expected], 0);
	}
}

static void clear_counts(struct record *record)
{
	take_counts(record);
	for (size_t i = 0; i < record->nr_rows; i++) {
		record->rows[i].right = 0;
		record->rows[i].wrong = 0;
	}
}

static void switch_key(struct record *record)
{
	lockdep_assert_held(&records_lock);
	if (record->module && counting)
		static_branch_enable(record->key);
	else if (record->module)
		static_branch_disable(record->key);
}

static bool has_same_hints(const struct record *a, const struct record *b)
{
	if (a->nr_rows != b->nr_rows)
		return false;
	for (size_t i = 0; i < a->nr_rows; i++) {
		if (cqs_hint_rows_by_place(&a->rows[i], &b->rows[i]))
			return false;
	}
	return true;
}

static void inherit(struct record *record, struct record *earlier)
{
	if (has_same_hints(record, earlier)) {
		for (size_t i = 0; i < record->nr_rows; i++) {
			record->rows[i].right = earlier->rows[i].right;
			record->rows[i].wrong = earlier->rows[i].wrong;
		}
	} else {
		pr_info("the hints of %s have changed, so their counts begin anew\n",
			record->rows->module);
	}
	free_record(earlier);
}

static bool needs_record(const struct module *module)
{
	const struct record *record = find_record(module->name);
	unsigned int index = 0;

	return (!record || !record->module) && next_site(module, &index);
}

static int add_record(const struct module *module)
{
	struct record *record = new_record(module), *earlier = find_record(module->name);

	if (!record)
		return -ENOMEM;
	/* They may have counted for an earlier life of cqscope. */
	clear_counts(record);
	if (earlier)
		inherit(record, earlier);
	list_add_tail(&record->node, &records);
	switch_key(record);
	return 0;
}

/* One that was already coming when the notifier was registered is met when it goes live. */
static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;
	struct record *record;

	mutex_lock(&records_lock);
	record = find_record(module->name);
	if (state == MODULE_STATE_GOING && record) {
		take_counts(record);
		record->module = NULL;
	} else if (state != MODULE_STATE_GOING && needs_record(module) && add_record(module)) {
		pr_warn("there is no memory to count the hints of %s\n", module->name);
	}
	mutex_unlock(&records_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

/* The list of modules is not exported, but that of their folders in sysfs can be reached. */
static const struct module *find_live_without_record(void)
{
	struct kset *all = THIS_MODULE->mkobj.kobj.kset;
	const struct module *found = NULL;
	struct module_kobject *folder;

	lockdep_assert_held(&records_lock);
	spin_lock(&all->list_lock);
	list_for_each_entry(folder, &all->list, kobj.entry) {
		if (folder->mod && READ_ONCE(folder->mod->state) == MODULE_STATE_LIVE &&
		    needs_record(folder->mod)) {
			found = folder->mod;
			break;
		}
	}
	spin_unlock(&all->list_lock);
	return found;
}

void cqs_hint_modules_count(bool on)
{
	struct record *record;

	mutex_lock(&records_lock);
	counting = on;
	list_for_each_entry(record, &records, node)
		switch_key(record);
	mutex_unlock(&records_lock);
}

void cqs_hint_modules_reset(void)
{
	struct record *record, *next;

	mutex_lock(&records_lock);
	list_for_each_entry_safe(record, next, &records, node) {
		if (record->module)
			clear_counts(record);
		else
			free_record(record);
	}
	mutex_unlock(&records_lock);
}

struct cqs_hint_rows *cqs_hint_modules_read(size_t nr_more)
{
	struct cqs_hint_rows *rows;
	struct record *record;
	size_t nr = nr_more;

	mutex_lock(&records_lock);
	list_for_each_entry(record, &records, node)
		nr += record->nr_rows;
	rows = kvzalloc(struct_size(rows, at, nr), GFP_KERNEL);
	list_for_each_entry(record, &records, node) {
		take_counts(record);
		for (size_t i = 0; rows && i < record->nr_rows; i++) {
			rows->at[rows->nr] = record->rows[i];
			rows->at[rows->nr++].gone = !record->module;
		}
	}
	mutex_unlock(&records_lock);
	return rows;
}

int cqs_hint_modules_init(void)
{
	int err = register_module_notifier(&module_notifier);
	const struct module *module;

	if (err)
		return err;
	mutex_lock(&records_lock);
	while (!err && (module = find_live_without_record()))
		err = add_record(module);
	mutex_unlock(&records_lock);
	if (err)
		cqs_hint_modules_exit();
	return err;
}

void cqs_hint_modules_exit(void)
{
	struct record *record, *next;

	/* While the notifier still keeps the modules from going. */
	cqs_hint_modules_count(false);
	unregister_module_notifier(&module_notifier);
	list_for_each_entry_safe(record, next, &records, node)
		free_record(record);
}
