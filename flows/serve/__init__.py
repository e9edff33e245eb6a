"""What `baremo serve` runs: a Prefect server, and the deployments of one project."""
