#!/usr/bin/env bash
#SBATCH --job-name=tailbound
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=8
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --signal=USR1@120

# One process a GPU. Two minutes before the time limit, Slurm's USR1 makes the run save and exit. Submit this again, on
# any number of nodes, and it goes on where it stopped.
srun tailbound-mpi distances torus:200x200x200 --fail-links 1%,5% --trials 4 \
  --threads "$SLURM_CPUS_PER_TASK" --checkpoint torus.checkpoint --out torus.csv
