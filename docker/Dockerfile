# From the top of the checkout: docker build -f docker/Dockerfile -t lithodask .
FROM python:3.11-slim AS build
COPY pyproject.toml constraints.txt README.md /src/
COPY lithodask /src/lithodask
RUN python -m venv /opt/lithodask
# Without bytecode every worker starts several times slower, and this user could not write any.
RUN /opt/lithodask/bin/pip install --quiet --compile --constraint /src/constraints.txt "/src[dlis,s3,xgboost]"

FROM python:3.11-slim
# LightGBM links to the OpenMP runtime, and PNG figures need a font; the base image has neither.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 fonts-dejavu-core && rm -r /var/lib/apt/lists/*
# The base image comes without the standard library's bytecode.
RUN python -m compileall -q -x 'test|lib2to3' /usr/local/lib/python3.11
RUN useradd --uid 1000 --create-home lithodask && install -d -o lithodask /work
COPY --from=build /opt/lithodask /opt/lithodask
# The last three are set on clusters that lithodask starts, and here for the `dask` command too.
ENV PATH=/opt/lithodask/bin:$PATH \
    NUMBA_CACHE_DIR=/tmp/numba \
    MALLOC_TRIM_THRESHOLD_=134217728 \
    MALLOC_MMAP_THRESHOLD_=33554432 \
    DASK_DISTRIBUTED__SCHEDULER__WORK_STEALING_INTERVAL=50ms
USER 1000:1000
WORKDIR /work
CMD ["lithodask", "--help"]
