// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "objdiff/arch.h"
#include "objdiff/layout.h"

#define MAX_LEN 15

/*
 * What follows each opcode, sixteen to a row:
 *
 *   .  nothing        b  8 bits            B  ModRM and b    j  an 8-bit distance
 *   m  ModRM          w  16 bits           Z  ModRM and z    J  a 32-bit distance
 *   p  (a prefix)     z  16 or 32 bits     t  ModRM, and b if the operation is TEST
 *   x  (an escape)    v  16 to 64 bits     T  ModRM, and z if the operation is TEST
 *   e  24 bits        a  an address
 */
static const char plain_map[16][17] = {
	"mmmmbz..mmmmbz.x", "mmmmbz..mmmmbz..", "mmmmbzp.mmmmbzp.", "mmmmbzp.mmmmbzp.",
	"pppppppppppppppp", "................", "..xmppppzZbB....", "jjjjjjjjjjjjjjjj",
	"BZ.Bmmmmmmmmmmmm", "................", "aaaa....bz......", "bbbbbbbbvvvvvvvv",
	"BBw.xxBZe.w..b..", "mmmm....mmmmmmmm", "jjjjbbbbJJ.j....", "p.pp..tT......mm",
};

static const char map_0f[16][17] = {
	"mmmm.........m.B", "mmmmmmmmmmmmmmmm", "mmmm....mmmmmmmm", "........x.x.....",
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.mmmmmmmm",
	"JJJJJJJJJJJJJJJJ", "mmmmmmmmmmmmmmmm", "...mBmmm...mBmmm", "mmmmmmmmmmBmmmmm",
	"mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
};

struct insn {
	u8 bytes[2 * MAX_LEN + 2]; /* padded, so that decoding needs no checks */
	u8 len;
	u8 map; /* 0: plain; 1: 0f; 2: 0f 38; 3: 0f 3a */
	u8 opcode;
	u8 rex;
	bool short_operand, short_address, repeated;
	u8 distance_at, distance_len; /* the field that is relative to the next instruction */
	u8 indexed_at; /* a 32-bit displacement to which a register is added */
	bool branch;
};

static char form_in(const char map[16][17], u8 opcode)
{
	return map[opcode >> 4][opcode & 15];
}

static void read_prefixes(struct insn *insn)
{
	while (insn->len < MAX_LEN && form_in(plain_map, insn->bytes[insn->len]) == 'p') {
		u8 prefix = insn->bytes[insn->len++];

		insn->rex = prefix >> 4 == 4 ? prefix : 0;
		insn->short_operand |= prefix == 0x66;
		insn->short_address |= prefix == 0x67;
		insn->repeated |= prefix == 0xf3;
	}
}

static char read_opcode(struct insn *insn)
{
	const u8 *next = insn->bytes + insn->len;

	if (next[0] == 0x0f && form_in(map_0f, next[1]) == 'x') {
		insn->map = next[1] == 0x38 ? 2 : 3;
		insn->len += 2;
	} else if (next[0] == 0x0f || next[0] == 0xc5) { /* the latter is the short VEX */
		insn->map = 1;
		insn->len += next[0] == 0x0f ? 1 : 2;
	} else if (next[0] == 0xc4 || next[0] == 0x62) { /* VEX, EVEX */
		insn->map = next[1] & 7;
		insn->len += next[0] == 0xc4 ? 3 : 4;
	}
	insn->opcode = insn->bytes[insn->len++];
	if (insn->map > 1)
		return insn->map == 3 ? 'B' : 'm';
	return form_in(insn->map ? map_0f : plain_map, insn->opcode);
}

/* Returns the ModRM byte's middle field. */
static u8 read_operand(struct insn *insn)
{
	u8 modrm = insn->bytes[insn->len++], mode = modrm >> 6, base = modrm & 7;
	bool scaled = mode != 3 && base == 4;

	if (scaled)
		base = insn->bytes[insn->len++] & 7;
	if (mode == 1) {
		insn->len++;
	} else if (mode == 0 && base == 5 && !scaled) {
		insn->distance_at = insn->len;
		insn->distance_len = 4;
		insn->len += 4;
	} else if (mode == 2 || (mode == 0 && base == 5)) {
		insn->indexed_at = insn->len;
		insn->len += 4;
	}
	return modrm >> 3 & 7;
}

static u8 immediate_len(const struct insn *insn, char form, bool is_test)
{
	bool wide = insn->rex & 8;
	u8 usual = insn->short_operand && !wide ? 2 : 4;

	switch (form) {
	case 'b':
	case 'B':
	case 'j':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'J':
		return 4;
	case 'z':
	case 'Z':
		return usual;
	case 'v':
		return wide ? 8 : usual;
	case 'a':
		return insn->short_address ? 4 : 8;
	case 't':
		return is_test;
	case 'T':
		return is_test ? usual : 0;
	default:
		return 0;
	}
}

static struct insn read_insn(const u8 *bytes, u64 left)
{
	struct insn insn = {};
	bool is_test = false;
	char form;

	memcpy(insn.bytes, bytes, MIN(left, MAX_LEN));
	read_prefixes(&insn);
	form = read_opcode(&insn);
	if (strchr("mBZtT", form))
		is_test = read_operand(&insn) < 2;
	if (form == 'j' || form == 'J') {
		insn.branch = true;
		insn.distance_at = insn.len;
		insn.distance_len = immediate_len(&insn, form, false);
	}
	insn.len += immediate_len(&insn, form, is_test);
	return insn.len <= MIN(left, MAX_LEN) ? insn : (struct insn){ .len = 1 };
}

static bool is_nop(const struct insn *insn)
{
	if (insn->map)
		return insn->map == 1 && insn->opcode == 0x1f;
	return insn->opcode == 0x90 && !insn->rex && !insn->repeated;
}

/* The short form's opcode, if this is a jump that the assembler makes short where it can. */
static u8 short_jump(const struct insn *insn)
{
	if (!insn->branch || insn->distance_at != 1 + insn->map || insn->opcode == 0xe8)
		return 0;
	if (insn->map)
		return insn->opcode - 0x10;
	return insn->opcode == 0xe9 ? 0xeb : insn->opcode;
}

static void take_distance(struct cqs_section *section, u64 at, const struct insn *insn)
{
	struct cqs_ref *ref = cqs_ref_at(section, at + insn->distance_at);
	const u8 *field = insn->bytes + insn->distance_at;
	u64 sign = 1ULL << (8 * insn->distance_len - 1), distance = 0;

	if (ref) {
		ref->offset += insn->len - insn->distance_at;
		ref->branch = insn->branch;
		return;
	}
	for (int i = 0; i < insn->distance_len; i++)
		distance |= (u64)field[i] << 8 * i;
	memset(section->bytes + at + insn->distance_at, 0, insn->distance_len);
	cqs_layout_add_ref(section, at + insn->distance_at,
			   at + insn->len + (distance ^ sign) - sign, insn->branch);
}

static void decode(struct cqs_section *section, u64 at, u64 end)
{
	while (at < end) {
		struct insn insn = read_insn(section->bytes + at, end - at);
		struct cqs_ref *ref = cqs_ref_at(section, at + insn.indexed_at);
		struct cqs_insn *added;

		if (insn.indexed_at && ref)
			ref->indexed = true;
		if (insn.distance_len)
			take_distance(section, at, &insn);
		added = cqs_layout_add_insn(section, at, insn.len, is_nop(&insn));
		added->shape = short_jump(&insn) ?: added->shape;
		at += insn.len;
	}
}

static void relocate(struct cqs_section *section, struct cqs_ref *ref)
{
	ref->relative = ref->kind == R_X86_64_PC32 || ref->kind == R_X86_64_PLT32 ||
			ref->kind == R_X86_64_PC64;
	if (ref->relative)
		ref->kind = 0;
}

const struct cqs_arch cqs_x86_64 = {
	.name = "x86-64",
	.machine = EM_X86_64,
	.disassemblers = { "x86_64-linux-gnu-objdump", "llvm-objdump", "objdump" },
	.comment = " #",
	.relocate = relocate,
	.decode = decode,
};
