"""The values that the parts share. They meet nowhere else."""
