// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/finding.h"

const char *const cqs_finding_codes[CQS_NR_FINDING_CODES] = {
#define X(code, name) name,
	CQS_FINDING_CODES(X)
#undef X
};

const struct cqs_type cqs_party_type = CQS_TYPE(cqs_party, CQS_VALUE(cqs_party, role, "role", 0),
						CQS_VALUE(cqs_party, host, "host", 0, CQS_OPTIONAL),
						CQS_INLINE(cqs_party, caller, 0, cqs_caller));

static const struct cqs_type cqs_aftermath_type =
	CQS_TYPE(cqs_aftermath, CQS_VALUE(cqs_aftermath, flushed, "flushed", 0),
		 CQS_VALUE(cqs_aftermath, qps_closed, "qps_closed", 0),
		 CQS_VALUE(cqs_aftermath, commands_died, "commands_died", 0),
		 CQS_VALUE(cqs_aftermath, reconnected_after_ns, "reconnected_after_ns", 0),
		 CQS_VALUE(cqs_aftermath, codes, "codes", 0),
		 CQS_VALUE(cqs_aftermath, text, "text", 0, CQS_OPTIONAL));

static const struct cqs_type cqs_finding_details_type = CQS_TYPE(
	cqs_finding_details, CQS_VALUE(cqs_finding_details, last_time_ns, "last_time", 0, CQS_DATE),
	CQS_VALUE(cqs_finding_details, ongoing, "ongoing", 0),
	CQS_VALUE(cqs_finding_details, local_address, "local_address", 0, CQS_OPTIONAL),
	CQS_VALUE(cqs_finding_details, remote_address, "remote_address", 0, CQS_OPTIONAL),
	CQS_VALUE(cqs_finding_details, incident, "incident", 0),
	CQS_VALUE(cqs_finding_details, hosts, "hosts", 0),
	CQS_LIST(cqs_finding_details, parties, "parties", 0, cqs_party),
	CQS_OBJECT(cqs_finding_details, then, "then", 0, cqs_aftermath));

const struct cqs_type cqs_finding_type = CQS_TYPE(
	cqs_finding, CQS_VALUE(cqs_finding, code, "code", 0),
	CQS_VALUE(cqs_finding, severity, "severity", 0),
	CQS_VALUE(cqs_finding, summary, "summary", 0),
	CQS_VALUE(cqs_finding, evidence, "evidence", 0),
	CQS_VALUE(cqs_finding, advice, "advice", 0), CQS_VALUE(cqs_finding, count, "count", 0),
	CQS_VALUE(cqs_finding, time_ns, "time", 0, CQS_DATE),
	CQS_VALUE(cqs_finding, host, "host", 0, CQS_NULLABLE),
	CQS_VALUE(cqs_finding, device, "device", 0, CQS_NULLABLE),
	CQS_VALUE(cqs_finding, qpn, "qpn", 0, CQS_NULLABLE),
	CQS_VALUE(cqs_finding, owner, "owner", 0, CQS_NULLABLE),
	CQS_VALUE(cqs_finding, pid, "pid", 0), CQS_INLINE(cqs_finding, blamed, 0, cqs_stack),
	CQS_OBJECT(cqs_finding, details, "details", 0, cqs_finding_details));

const struct cqs_type cqs_verdict_type =
	CQS_TYPE(cqs_verdict, CQS_LIST(cqs_verdict, findings, "findings", 0, cqs_finding),
		 CQS_VALUE(cqs_verdict, looked_at, "looked_at", 0),
		 CQS_VALUE(cqs_verdict, unseen, "unseen", 0));

bool cqs_finding_is_failure(const struct cqs_finding *finding)
{
	return !strcmp(finding->severity, "failure");
}
