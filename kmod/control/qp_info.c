// SPDX-License-Identifier: GPL-2.0
#include "control/qp_info.h"
#include "encode/events.h"
#include "watch/survey.h"

void cqs_encode_owner(struct cqs_writer *w, const char *device, const char *owner)
{
	cqs_encode_string(w, CQS_A_DEVICE, device);
	cqs_encode_string(w, CQS_A_OWNER, owner);
}

static void put_connection(struct cqs_writer *w, const struct cqs_connection *connection)
{
	struct nlattr *nest;

	if (!(connection->known & IB_QP_DEST_QPN))
		return;
	nest = cqs_encode_begin(w, CQS_A_CONNECTION);
	cqs_encode_string(w, CQS_A_LOCAL, connection->local);
	cqs_encode_string(w, CQS_A_REMOTE, connection->remote);
	cqs_encode_number(w, CQS_A_PEER_QPN, connection->peer_qpn);
	if (connection->known & IB_QP_RETRY_CNT)
		cqs_encode_number(w, CQS_A_RETRY_CNT, connection->retry_cnt);
	if (connection->known & IB_QP_RNR_RETRY)
		cqs_encode_number(w, CQS_A_RNR_RETRY, connection->rnr_retry);
	if (connection->known & IB_QP_TIMEOUT)
		cqs_encode_number(w, CQS_A_ACK_TIMEOUT, connection->timeout);
	if (connection->known & IB_QP_MIN_RNR_TIMER)
		cqs_encode_number(w, CQS_A_MIN_RNR_TIMER, connection->min_rnr_timer);
	cqs_encode_end(w, nest);
}

void cqs_encode_qp_info(struct cqs_writer *w, const struct cqs_qp_info *info, u64 now_ns)
{
	enum cqs_established established = cqs_qp_info_established(info);

	cqs_encode_string(w, CQS_A_DRIVER, info->driver);
	cqs_encode_string(w, CQS_A_TYPE, cqs_qp_type_name(info->type));
	cqs_encode_string(w, CQS_A_STATE, cqs_qp_state_name(info->state));
	if (established != CQS_PERHAPS_ESTABLISHED)
		cqs_encode_bool(w, CQS_A_ESTABLISHED, established == CQS_ESTABLISHED);
	cqs_encode_nonzero(w, CQS_A_PORT, info->port);
	cqs_encode_nonzero(w, CQS_A_MTU, info->mtu);
	cqs_encode_nonzero(w, CQS_A_SEND_SIZE, info->max_send_wr);
	cqs_encode_nonzero(w, CQS_A_RECV_SIZE, info->max_recv_wr);
	cqs_encode_nonzero(w, CQS_A_SEND_CQ, info->send_cq);
	cqs_encode_nonzero(w, CQS_A_RECV_CQ, info->recv_cq);
	cqs_encode_age(w, CQS_A_AGE, info->since_ns, now_ns);
	cqs_encode_bool(w, CQS_A_ADOPTED, info->adopted);
	put_connection(w, &info->connection);
	cqs_encode_endpoints(w, &info->ends);
}

void cqs_encode_queue(struct cqs_writer *w, const struct cqs_identity *who,
		      const struct cqs_qp_info *info, u64 now_ns)
{
	cqs_encode_owner(w, who->device, who->owner);
	cqs_encode_number(w, CQS_A_SERIAL, who->serial);
	if (who->is_srq)
		return;
	cqs_encode_number(w, CQS_A_QPN, who->qpn);
	cqs_encode_qp_info(w, info, now_ns);
}

void cqs_show_identity(struct seq_file *file, const struct cqs_identity *who)
{
	seq_printf(file, "device %s %s %u owner %s ", who->device, who->is_srq ? "srq" : "qpn",
		   who->is_srq ? who->serial : who->qpn, who->owner);
}

int cqs_refresh_states(struct cqs_cursor *cursor)
{
	return cqs_survey_refresh();
}
