"""The network behind `--rescore`."""
