# sentimill cluster kubernetes --config examples/kubernetes.yaml
image: registry.example.com/sentimill:0.1.0  # your build of cluster/Dockerfile
name: sentimill
namespace: default

workers: 2
max_workers: 8
worker: {cpu: 1, memory: 2Gi}

# Storage is an object store, with its keys in a Secret:
#   kubectl create secret generic s3-keys --from-env-file=keys.env
secrets: [s3-keys]
env:
  AWS_DEFAULT_REGION: eu-west-1

# or a ReadWriteMany volume:
# volumes:
#   - {claim: posts, path: /data}
