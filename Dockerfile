# A workspace server. docs/workspace.md says how to run it.
FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
ARG EXTRAS=workspace
RUN python -m venv /opt/holdtrue \
    && /opt/holdtrue/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.13-slim
# `workspace import` reads a tree's history with git, from a folder that is mounted and so has another owner.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory '*'
COPY --from=build /opt/holdtrue /opt/holdtrue
RUN useradd --uid 10001 --home-dir /var/lib/holdtrue --no-create-home holdtrue \
    && install -d -o holdtrue -m 700 /var/lib/holdtrue
USER holdtrue
WORKDIR /var/lib/holdtrue
# Set HOLDTRUE_PUBLIC_URL to the https address that members use.
ENV PATH=/opt/holdtrue/bin:$PATH HOME=/var/lib/holdtrue HOLDTRUE_HOME=/var/lib/holdtrue \
    HOLDTRUE_PUBLIC_URL=http://127.0.0.1:4654
VOLUME /var/lib/holdtrue
EXPOSE 4654
# A new process builds its cache before it listens.
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:4654/healthz')"]
# Inside the container it has to listen beyond loopback. Publish the port only to a TLS proxy.
CMD ["holdtrue", "workspace", "serve", "--host", "0.0.0.0", "--insecure"]
