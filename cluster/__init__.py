"""Where it runs: a local cluster, an existing scheduler or Kubernetes."""
