// SPDX-License-Identifier: GPL-2.0
/* Where every error branch of the handlers leads. */
#include "iser/conn.h"
#include "lib/status.h"

static const enum cqs_severity severities[CQS_NR_BRANCHES] = {
#define X(name, key, severity) CQS_##severity,
	CQS_BRANCHES(X)
#undef X
};

static bool ends_in_order(const struct cqs_conn *conn)
{
	return READ_ONCE(conn->leaving) && !READ_ONCE(conn->broken);
}

/* Counts @branch with its chain. Returns false if there is no more to do about it. */
static bool count(struct cqs_conn *conn, enum cqs_branch branch, struct cqs_origin origin)
{
	/* An orderly end has flushes and a disconnection too. */
	if (severities[branch] == CQS_SYMPTOM && ends_in_order(conn))
		return false;
	cqs_iser_count_error(conn->ops->side, branch, origin);
	return severities[branch] != CQS_HARMLESS;
}

static void react(struct cqs_conn *conn, enum cqs_branch branch, const char *why)
{
	bool ends = severities[branch] != CQS_SPOILS;

	if (ends)
		WRITE_ONCE(conn->broken, true);
	cqs_verdict_give(conn->verdict, severities[branch] != CQS_SYMPTOM, "%s, connection %u: %s",
			 cqs_side_names[conn->ops->side], conn->index, why);
	if (ends) {
		WRITE_ONCE(conn->halted, true);
		conn->ops->ended(conn);
	}
}

noinline void __cqs_conn_fail(struct cqs_conn *conn, enum cqs_branch branch, const char *format,
			      ...)
{
	char why[CQS_MESSAGE_LEN];
	va_list args;

	if (!count(conn, branch, CQS_CALLER))
		return;
	va_start(args, format);
	vsnprintf(why, sizeof(why), format, args);
	va_end(args);
	react(conn, branch, why);
}

noinline void __cqs_conn_wc_error(struct cqs_conn *conn, const struct ib_wc *wc, const char *what)
{
	bool is_flush = wc->status == IB_WC_WR_FLUSH_ERR;
	enum cqs_branch branch = is_flush ? CQS_ERR_WC_FLUSH : CQS_ERR_WC_ERROR;
	char why[CQS_MESSAGE_LEN];

	/* siw fails a request that it has sent whole, if the peer closes before it is completed. */
	if (wc->status == IB_WC_LOC_QP_OP_ERR && ends_in_order(conn))
		return;
	if (!count(conn, branch, CQS_CALLER))
		return;
	if (is_flush)
		snprintf(why, sizeof(why), "its QP went to the error state, and %s was flushed",
			 what);
	else
		snprintf(why, sizeof(why), "%s failed with %s (%s)", what,
			 cqs_status_name(wc->status).text, ib_wc_status_msg(wc->status));
	react(conn, branch, why);
}
