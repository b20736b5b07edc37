// SPDX-License-Identifier: GPL-2.0
#include "control/ports.h"
#include "events/ports.h"
#include "lib/text.h"

static const char *state_name(enum ib_port_state state)
{
	static const char *const names[] = {
		[IB_PORT_DOWN] = "down",
		[IB_PORT_INIT] = "init",
		[IB_PORT_ARMED] = "armed",
		[IB_PORT_ACTIVE] = "active",
		[IB_PORT_ACTIVE_DEFER] = "active_defer",
	};

	return (unsigned int)state < ARRAY_SIZE(names) && names[state] ? names[state] : "unknown";
}

static bool read_port(struct cqs_cursor *cursor, void *row)
{
	return cqs_ports_read(&cursor->index, row);
}

static void encode_port(struct cqs_writer *w, const void *what)
{
	const struct cqs_port_info *info = what;

	cqs_encode_escaped(w, CQS_A_DEVICE, info->device);
	cqs_encode_number(w, CQS_A_PORT, info->number);
	cqs_encode_bool(w, CQS_A_WATCHED, info->watched);
	cqs_encode_string(w, CQS_A_STATE, state_name(info->state));
	cqs_encode_nonzero(w, CQS_A_MTU, info->mtu);
	if (info->netdev[0]) {
		cqs_encode_escaped(w, CQS_A_NETDEV, info->netdev);
		cqs_encode_number(w, CQS_A_NETDEV_MTU, info->netdev_mtu);
	}
	cqs_encode_nonzero(w, CQS_A_SINCE, info->since_ns);
	cqs_encode_nonzero(w, CQS_A_TIME, info->sampled_ns);
}

static void show_name(struct seq_file *file, const char *key, const char *name)
{
	seq_printf(file, "%s ", key);
	seq_escape_str(file, name, CQS_ESCAPES, NULL);
}

static void show_port(struct seq_file *file, const void *row)
{
	const struct cqs_port_info *info = row;

	show_name(file, "device", info->device);
	seq_printf(file, " port %u state %s mtu %u", info->number, state_name(info->state),
		   info->mtu);
	if (info->netdev[0]) {
		show_name(file, " netdev", info->netdev);
		seq_printf(file, " netdev_mtu %u", info->netdev_mtu);
	}
	seq_printf(file, " watched %d\n", info->watched);
}

const struct cqs_table cqs_table_ports = {
	.row_size = sizeof(struct cqs_port_info),
	.read = read_port,
	.encode = encode_port,
	.show = show_port,
};

static bool read_counter(struct cqs_cursor *cursor, void *row)
{
	return cqs_ports_read_counter(&cursor->index, row);
}

static void encode_counter(struct cqs_writer *w, const void *what)
{
	const struct cqs_port_counter_row *row = what;
	const struct cqs_port_counter *counter = &row->counter;
	struct nlattr *list;

	cqs_encode_escaped(w, CQS_A_DEVICE, row->device);
	cqs_encode_number(w, CQS_A_PORT, row->port);
	cqs_encode_escaped(w, CQS_A_NAME, counter->name);
	cqs_encode_number(w, CQS_A_VALUE, counter->value);
	list = cqs_encode_begin(w, CQS_A_MOVES);
	for (unsigned int i = 0; i < counter->nr_moves; i++) {
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_number(w, CQS_A_TIME, counter->moves[i].from_ns);
		cqs_encode_number(w, CQS_A_LAST_TIME, counter->moves[i].to_ns);
		cqs_encode_number(w, CQS_A_COUNT, counter->moves[i].delta);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
}

static void show_counter(struct seq_file *file, const void *what)
{
	const struct cqs_port_counter_row *row = what;
	const struct cqs_port_counter *counter = &row->counter;
	u64 moved = 0;

	for (unsigned int i = 0; i < counter->nr_moves; i++)
		moved += counter->moves[i].delta;
	show_name(file, "device", row->device);
	seq_printf(file, " port %u", row->port);
	show_name(file, " counter", counter->name);
	seq_printf(file, " value %llu moved %llu", counter->value, moved);
	if (moved) {
		time64_t seconds =
			div_u64(counter->moves[counter->nr_moves - 1].to_ns, NSEC_PER_SEC);

		seq_printf(file, " last_time %ptTZ", &seconds);
	}
	seq_putc(file, '\n');
}

const struct cqs_table cqs_table_port_counters = {
	.row_size = sizeof(struct cqs_port_counter_row),
	.read = read_counter,
	.encode = encode_counter,
	.show = show_counter,
};
