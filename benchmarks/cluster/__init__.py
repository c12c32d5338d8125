"""Run `deploy/` on one machine, and break it. The tests use this too.

    python -m benchmarks.cluster [--faults N]

Each pod is a set of namespaces, with the command and environment that the manifests and the
Dockerfile give it. They share a bridge that has no route out. It needs Linux, root and kustomize.
"""
