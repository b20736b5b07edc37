/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for kmod/iser/pure.h in user space. The protocol's headers are the kernel's own. */
#ifndef CQS_PURE_H
#define CQS_PURE_H

#include <ctype.h>
#include <endian.h>
#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;

#define DECLARE_FLEX_ARRAY(type, name) type name[]
#define __force
#define __nonstring
#define __packed __attribute__((packed))
#define __printf(string, first) __attribute__((format(printf, string, first)))
#define static_assert(condition) _Static_assert(condition, #condition)

#define U32_MAX UINT32_MAX
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define min_t(type, a, b) min((type)(a), (type)(b))
#define cpu_to_be32 htobe32
#define be32_to_cpu be32toh

/* These two would bring in the rest of the kernel. */
#define _LINUX_BUILD_BUG_H
#define _SCSI_SCSI_H
#include <scsi/scsi_proto.h>
#include <scsi/iscsi_proto.h>
#include <scsi/iser.h>

static inline u64 get_big_endian(const void *from, unsigned int size)
{
	u64 value = 0;

	memcpy((u8 *)(&value + 1) - size, from, size);
	return be64toh(value);
}

static inline void put_big_endian(u64 value, void *to, unsigned int size)
{
	value = htobe64(value);
	memcpy(to, (u8 *)(&value + 1) - size, size);
}

#define get_unaligned_be16(from) ((u16)get_big_endian(from, 2))
#define get_unaligned_be24(from) ((u32)get_big_endian(from, 3))
#define get_unaligned_be32(from) ((u32)get_big_endian(from, 4))
#define get_unaligned_be64(from) get_big_endian(from, 8)
#define put_unaligned_be16(value, to) put_big_endian(value, to, 2)
#define put_unaligned_be24(value, to) put_big_endian(value, to, 3)
#define put_unaligned_be32(value, to) put_big_endian(value, to, 4)
#define put_unaligned_be64(value, to) put_big_endian(value, to, 8)

/* As the kernel's: it takes a plus sign and a final newline, but no space or minus sign. */
static inline int kstrtou32(const char *text, unsigned int base, u32 *result)
{
	const char *digits = text + (*text == '+');
	char *end;
	u64 value = strtoull(digits, &end, base);

	if (!isxdigit((u8)*digits) || end == digits || end[*end == '\n'] || value > U32_MAX)
		return -1;
	*result = value;
	return 0;
}

#endif
