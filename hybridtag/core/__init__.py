"""What every room shares: arrays, batches, kernels, archives and files."""
