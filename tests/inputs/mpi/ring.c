// SPDX-License-Identifier: GPL-2.0
/* Each rank sends 20 messages of 1 KiB to the next. */
#include <mpi.h>

int main(int argc, char **argv)
{
	static char message[1024];
	int rank, size;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int i = 0; i < 20; i++)
		MPI_Sendrecv_replace(message, sizeof(message), MPI_CHAR, (rank + 1) % size, 0,
				     (rank + size - 1) % size, 0, MPI_COMM_WORLD,
				     MPI_STATUS_IGNORE);
	return MPI_Finalize();
}
