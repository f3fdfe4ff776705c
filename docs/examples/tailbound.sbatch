#!/usr/bin/env bash
#SBATCH --job-name=tailbound
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=32
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --signal=USR1@120

# One process per node feeds all its GPUs, and builds and plans each network once, on all its cores. srun needs -c since
# some releases of Slurm do not pass --cpus-per-task on to it, and --mpi=pmix to start Open MPI's processes as one job.
#
# Two minutes before the time limit, Slurm's USR1 makes the run save and exit. Submit this again, on any number of
# nodes, and it goes on where it stopped.
srun --mpi=pmix -c "$SLURM_CPUS_PER_TASK" tailbound-mpi distances torus:200x200x200 --fail-links 1%,5% --trials 4 \
  --device all --checkpoint torus.checkpoint --out torus.csv
