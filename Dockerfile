# Targets: `cpu` (the default) and `cuda`. NVIDIA's libraries come as wheels, so both share one base.
FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY service service
COPY models models
COPY migrations migrations
RUN python -m venv /opt/painwatch
RUN /opt/painwatch/bin/pip install --no-cache-dir '.[postgres,notify]'

FROM build AS build-cuda
RUN /opt/painwatch/bin/pip install --no-cache-dir '.[cuda]'

FROM python:3.11-slim AS base
RUN useradd --uid 10001 --create-home painwatch && install -d -m 700 -o painwatch /data
USER 10001
ENV PATH=/opt/painwatch/bin:$PATH PAINWATCH_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, timeout=5); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["painwatch"]
CMD ["serve", "--host", "0.0.0.0"]

FROM base AS cuda
COPY --from=build-cuda /opt/painwatch /opt/painwatch
ENV PAINWATCH_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM base AS cpu
COPY --from=build /opt/painwatch /opt/painwatch
