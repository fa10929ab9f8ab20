# From the repository's root:  docker build -f cluster/Dockerfile -t REGISTRY/sentimill:VERSION .
# A client outside the cluster must have the same minor version of Python.
ARG PYTHON=3.11
FROM python:${PYTHON}-slim-bookworm

# Numba keys its cache on the CPU's name, so a fixed one lets any node use the kernels compiled below.
ENV NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/var/cache/sentimill \
    PYTHONUNBUFFERED=1

ARG EXTRAS=s3
COPY pyproject.toml README.md LICENSE /source/
COPY cluster /source/cluster
COPY configs /source/configs
COPY flows /source/flows
COPY pipeline /source/pipeline

# The cache is also keyed on each source file's time, which an image layer rounds to a whole second.
RUN pip install --no-cache-dir "/source[${EXTRAS}]" \
    && package="$(python -c 'import sentimill; print(*sentimill.__path__)')" \
    && find "$package" -name '*.py' -exec touch -d '2020-01-01 00:00:00 UTC' {} + \
    && python -m compileall -q "$package" \
    && useradd --uid 10001 --user-group --create-home sentimill \
    && install -d -o sentimill -g sentimill "$NUMBA_CACHE_DIR"

USER 10001:10001
WORKDIR /home/sentimill
RUN sentimill demo --out /tmp/warm/demo \
    && sentimill demo --out /tmp/warm/demo --config paper \
    && sentimill annotate /tmp/warm/demo/.work/demo/posts.parquet --out /tmp/warm/given --label-column truth \
    && rm -r /tmp/warm

CMD ["sentimill", "--help"]
