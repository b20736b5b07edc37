// SPDX-License-Identifier: GPL-2.0
#include "output/qps.h"
#include "util/units.h"

static const char *number_text(struct cqs_pool *pool, struct cqs_optional_number number)
{
	return number.is_known ? cqs_pool_format(pool, "%llu", number.value) : "-";
}

static const char *ago_text(struct cqs_pool *pool, struct cqs_optional_number ns)
{
	return ns.is_known ? cqs_pool_format(pool, "%s ago", cqs_time_text(ns.value)) : "-";
}

static const char *pair_text(struct cqs_pool *pool, struct cqs_optional_number send,
			     struct cqs_optional_number recv)
{
	if (!send.is_known && !recv.is_known)
		return "-";
	return cqs_pool_format(pool, "%s/%s", number_text(pool, send), number_text(pool, recv));
}

static const char *age_text(struct cqs_pool *pool, const struct cqs_qp_info *info)
{
	if (!info->age_ns.is_known)
		return "-";
	return cqs_pool_format(pool, "%s%s", info->adopted ? ">" : "",
			       cqs_time_text(info->age_ns.value));
}

static struct cqs_optional_number peer_qpn(const struct cqs_qp_info *info)
{
	return info->connection ? info->connection->peer_qpn : (struct cqs_optional_number){};
}

static void add_row(struct cqs_pool *pool, struct cqs_grid *grid, const char *const *cells)
{
	for (size_t i = 0; grid->headings[i]; i++)
		*cqs_list_add(pool, &grid->cells) = cells[i] ?: "-";
}

static void add_qp(struct cqs_pool *pool, struct cqs_grid *grid, const struct cqs_queue_id *id,
		   const char *owner, const struct cqs_qp_info *info)
{
	struct cqs_endpoints ends = cqs_qp_endpoints(info);
	const char *const cells[] = {
		id->device,
		number_text(pool, id->qpn),
		owner,
		info->type,
		info->state,
		ends.local_address ? cqs_address_text(pool, ends.local_address, ends.local_port) :
				     NULL,
		ends.remote_address ?
			cqs_address_text(pool, ends.remote_address, ends.remote_port) :
			NULL,
		number_text(pool, peer_qpn(info)),
		ends.side,
		number_text(pool, info->mtu),
		pair_text(pool, info->send_size, info->recv_size),
		pair_text(pool, info->send_cq, info->recv_cq),
		age_text(pool, info),
	};

	add_row(pool, grid, cells);
}

struct cqs_grid cqs_qps_grid(struct cqs_pool *pool, const struct cqs_stat *stat)
{
	static const char *const headings[] = {
		"DEVICE", ">QP",  "OWNER", "TYPE",   "STATE", "LOCAL", "REMOTE",
		">PEER",  "SIDE", ">MTU",  ">SQ/RQ", ">CQS",  ">AGE",  NULL,
	};
	struct cqs_grid grid = { headings };

	cqs_list_for_each(qp, &stat->traffic.qps)
		add_qp(pool, &grid, &qp->id, cqs_owner_text(pool, &qp->id), &qp->info);
	cqs_list_for_each(qp, &stat->user_qps)
		add_qp(pool, &grid, &qp->id,
		       cqs_pool_format(pool, "%s[%s]%s", qp->id.owner,
				       number_text(pool, qp->id.pid),
				       stat->status.processes.nr ? "*" : ""),
		       &qp->info);
	return grid;
}

static const char *handlers_text(struct cqs_pool *pool, const struct cqs_handler_run *run)
{
	struct cqs_texts names = {};

	cqs_list_for_each(handler, &run->handlers)
		*cqs_list_add(pool, &names) = handler->function;
	return cqs_pool_format(pool, "%s, %s ago", cqs_texts_join(pool, &names, " or ") ?: "?",
			       cqs_time_text(run->age_ns));
}

static void add_cq(struct cqs_pool *pool, struct cqs_grid *grid, const struct cqs_cq *cq)
{
	const char *const cells[] = {
		cq->device,
		cqs_pool_format(pool, "%llu", cq->serial),
		cqs_pool_format(pool, "%llu", cq->size),
		cqs_pool_format(pool, "%llu", cq->demand),
		cqs_pool_format(pool, "%llu", cq->qps),
		cq->poll_context,
		ago_text(pool, cq->polled_ago_ns),
		ago_text(pool, cq->armed_ago_ns),
		cq->slowest ? cqs_pool_text(pool, cqs_time_text(cq->slowest->duration_ns)) : NULL,
		cq->slowest ? handlers_text(pool, cq->slowest) : NULL,
	};

	add_row(pool, grid, cells);
}

struct cqs_grid cqs_cqs_grid(struct cqs_pool *pool, const struct cqs_cqs *cqs)
{
	static const char *const headings[] = {
		"DEVICE",  ">CQ",    ">SIZE",	 ">DEMAND", ">QPS", "CONTEXT",
		">POLLED", ">ARMED", ">SLOWEST", "HANDLER", NULL,
	};
	struct cqs_grid grid = { headings };

	cqs_list_for_each(cq, cqs)
		add_cq(pool, &grid, cq);
	return grid;
}

void cqs_qps_print(const struct cqs_stat *stat)
{
	bool has_ended = false;
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_grid qps = cqs_qps_grid(pool, stat), cqs = cqs_cqs_grid(pool, &stat->cqs);

	if (qps.cells.nr)
		cqs_grid_print(&qps);
	else
		puts("No QP is listed.");
	if (cqs.cells.nr) {
		putchar('\n');
		cqs_grid_print(&cqs);
		cqs_paragraph(0, CQS_CQS_LEGEND);
	}
	putchar('\n');
	if (!stat->cqs.at)
		puts("The version that recorded this kept no identities, CQs or user-space QPs.");
	if (stat->user_qps.nr && stat->status.processes.nr)
		puts("A QP with a * is not under 'run', so its requests are not seen.");
	else if (stat->user_qps.nr)
		puts("A QP of PROGRAM[PID] is in user space, and its requests are seen only under 'cqscope run'.");
	cqs_list_for_each(qp, &stat->traffic.qps)
		has_ended |= cqs_process_has_ended(cqs_process_of(&stat->status, &qp->id));
	if (has_ended)
		puts("The QPs of a process that has ended are shown as it left them.");
	if (!stat->status.processes.nr || cqs_is_watching(&stat->status))
		puts("Of the kernel's QPs only the RC ones are listed: IPoIB, for one, uses UD.");
	cqs_list_for_each(device, &stat->status.devices) {
		if (!device->watched)
			printf("%s%s is not being watched: 'cqscope watch' starts recording.\n",
			       stat->status.processes.nr ? "The kernel's use of " : "",
			       device->name);
	}
	cqs_pool_free(pool);
}

const char *cqs_qp_ends_text(struct cqs_pool *pool, const struct cqs_qp_info *info)
{
	struct cqs_endpoints ends = cqs_qp_endpoints(info);
	struct cqs_texts parts = {};

	if (ends.local_address || ends.remote_address)
		cqs_texts_add(pool, &parts, "%s to %s",
			      cqs_address_text(pool, ends.local_address, ends.local_port),
			      cqs_address_text(pool, ends.remote_address, ends.remote_port));
	if (peer_qpn(info).is_known)
		cqs_texts_add(pool, &parts, "peer QP %llu", peer_qpn(info).value);
	if (ends.side)
		cqs_texts_add(pool, &parts, "%s side", ends.side);
	return cqs_texts_join(pool, &parts, ", ");
}

const char *cqs_qp_shape_text(struct cqs_pool *pool, const struct cqs_qp_info *info)
{
	struct cqs_texts parts = {};

	if (info->state)
		cqs_texts_add(pool, &parts, "state %s", info->state);
	if (info->mtu.is_known)
		cqs_texts_add(pool, &parts, "MTU %llu", info->mtu.value);
	if (info->send_size.is_known || info->recv_size.is_known)
		cqs_texts_add(pool, &parts, "SQ/RQ %s",
			      pair_text(pool, info->send_size, info->recv_size));
	if (info->send_cq.is_known || info->recv_cq.is_known)
		cqs_texts_add(pool, &parts, "CQs %s",
			      pair_text(pool, info->send_cq, info->recv_cq));
	if (info->age_ns.is_known)
		cqs_texts_add(pool, &parts, "age %s", age_text(pool, info));
	return cqs_texts_join(pool, &parts, ", ");
}

const char *cqs_user_qps_remark(struct cqs_pool *pool, const struct cqs_counts *by_program)
{
	struct cqs_texts programs = {};

	cqs_list_for_each(program, by_program)
		cqs_texts_add(pool, &programs, "%llu of %s", program->count, program->name);
	if (!programs.nr)
		return NULL;
	return cqs_pool_format(
		pool,
		"There were user-space QPs, whose requests and errors are not seen: %s. 'cqscope run' records them.",
		cqs_texts_sample(pool, &programs));
}
