/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the call chains of logged events from being forgotten. Both may sleep. */
#ifndef CQS_EVENTS_HELD_CHAINS_H
#define CQS_EVENTS_HELD_CHAINS_H

/* Holds the chains of the events that are in the log now, and no others. */
void cqs_events_hold_chains(void);
void cqs_events_release_chains(void);

#endif
