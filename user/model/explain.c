// SPDX-License-Identifier: GPL-2.0
#include "model/explain.h"
#include "model/meanings.h"

static const char *meaning_of(const struct cqs_incident *incident)
{
	const struct cqs_cause *cause = incident->cause;
	const char *driver = incident->info.driver;

	if (cqs_incident_is(incident, "error"))
		return cqs_status_meaning(driver, cause ? cause->status : "",
					  cause ? cause->opcode : NULL);
	if (cqs_incident_is(incident, "event"))
		return cqs_event_meaning(driver, incident->event ?: "");
	if (!cqs_incident_is(incident, "teardown"))
		return "No local cause was seen: the QP was in the error state before any completion failed or local code closed it. Look at the peer's records and at the last requests. Some drivers report a faulty request only as a flush, and an error that is polled late will update this record.";
	if (cqs_qp_never_connected(&incident->info))
		return "Local code gave it up and moved it to the error state, and any flushes follow from that. 'cqscope events' shows how far the connection got, and what stopped it.";
	if (incident->queue.pid.is_known)
		return "The program closed or destroyed the QP, and any flushes follow from that. It does so when it shuts down, but also after a timeout, an error elsewhere or the peer's disconnect. The chain shows who decided to.";
	return "Local code moved the QP to the error state, and any flushes follow from that. A consumer does so when it shuts down, but also after a timeout, a refused post or the peer's disconnect. The chain shows who decided to.";
}

char *cqs_explain(const struct cqs_incident *incident)
{
	const char *start = cqs_qp_never_connected(&incident->info) ? "This QP never connected. " :
								      "";
	const char *doubt = "";
	u64 peer = incident->peer_incident.value;

	if (incident->cause && incident->cause->ambiguous)
		doubt = " The completion does not tell which of the candidates failed.";
	else if (incident->cause && incident->cause->nr_alike.value)
		doubt = " The completion does not tell which of several such requests failed: the length, the address and the key are those of the oldest.";
	if (peer)
		return cqs_format("%s%s%s The other end is incident %llu.", start,
				  meaning_of(incident), doubt, peer);
	return cqs_format("%s%s%s", start, meaning_of(incident), doubt);
}
