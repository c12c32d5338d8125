# One image for the head, the workers and the server, as Ray needs the same Python on all of them.
# From the repository's root: docker build -f deploy/Dockerfile -t fuzzygrid:0.1.0 .
ARG BASE=python:3.11-slim

FROM ${BASE} AS build
COPY . /source
# KubeRay's probes need ray[default]; pyproject.toml pins its version. pip compiles the bytecode.
RUN python -m venv /opt/fuzzygrid \
    && /opt/fuzzygrid/bin/pip install --no-cache-dir --compile /source "ray[default]"

FROM ${BASE}
COPY --from=build /opt/fuzzygrid /opt/fuzzygrid
COPY deploy/fuzzy-certify /usr/local/bin/
# fuzzy-certify needs OpenSSL 3, which comes with the base image's certificates.
# The base image has no bytecode for the standard library, and a read-only root cannot gain any.
# KubeRay may use a login shell, which resets PATH, so the commands go where it will look.
# Without ray_bootstrap_config.yaml, a head probes cloud metadata addresses.
RUN openssl version \
    && python -m compileall -q -x 'site-packages|/tests?/' /usr/local/lib \
    && ln -s /opt/fuzzygrid/bin/ray /opt/fuzzygrid/bin/fuzzy-* /usr/local/bin/ \
    && useradd --uid 10001 --user-group --create-home fuzzy \
    && echo '{}' > /home/fuzzy/ray_bootstrap_config.yaml \
    && chmod 700 /home/fuzzy

ENV HOME=/home/fuzzy
ENV TMPDIR=/tmp
ENV NUMBA_CACHE_DIR=/tmp/numba
ENV XDG_CACHE_HOME=/tmp/cache
# Drawing a cloud imports Matplotlib, which warns if it cannot write here.
ENV MPLCONFIGDIR=/tmp/matplotlib
ENV MALLOC_ARENA_MAX=2
ENV OPENBLAS_NUM_THREADS=1
ENV RAY_USAGE_STATS_ENABLED=0
# A head reports even that its reports are off.
ENV RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:1/
ENV RAY_ROTATION_MAX_BYTES=16777216
ENV RAY_ROTATION_BACKUP_COUNT=1
ENV RAY_worker_niceness=0
# With the defaults, a head that vanishes without closing its connections goes unnoticed for minutes.
ENV RAY_grpc_client_keepalive_time_ms=10000
ENV RAY_grpc_client_keepalive_timeout_ms=10000
ENV RAY_gcs_rpc_server_reconnect_timeout_s=20

USER 10001:10001
WORKDIR /home/fuzzy
EXPOSE 50051
CMD ["fuzzy-server", "--help"]
