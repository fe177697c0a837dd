# A workspace server. docs/workspace.md says how to run it.
FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
ARG EXTRAS=workspace
RUN python -m venv /opt/holdtrue \
    && /opt/holdtrue/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.13-slim
COPY --from=build /opt/holdtrue /opt/holdtrue
RUN useradd --system --uid 10001 holdtrue && install -d -o holdtrue -m 700 /var/lib/holdtrue
USER holdtrue
ENV PATH=/opt/holdtrue/bin:$PATH HOLDTRUE_HOME=/var/lib/holdtrue
VOLUME /var/lib/holdtrue
EXPOSE 4654
# A new process builds its cache before it listens.
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:4654/healthz')"]
# Inside the container it has to listen beyond loopback. Publish the port only to a TLS proxy.
CMD ["holdtrue", "workspace", "serve", "--host", "0.0.0.0", "--insecure"]
