// SPDX-License-Identifier: GPL-2.0
/* Builds that differ in ROOM have the same return address, in frames of different sizes. */
unsigned int plugin_call(unsigned int (*post)(void))
{
	char room[ROOM];
	unsigned int id;

	asm volatile("" : : "r"(room) : "memory");
	id = post();
	asm volatile("" : : "r"(room) : "memory");
	return id;
}
