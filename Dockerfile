# toolhone with what Node and Python servers need, for CI systems other than GitHub's.
# See docs/other-ci.md.

FROM --platform=$BUILDPLATFORM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS="$TARGETOS" GOARCH="$TARGETARCH" go build -trimpath \
    -ldflags "-s -w -X toolhone/internal/cli.version=$VERSION" -o /out/toolhone ./cmd/toolhone

FROM astral/uv:0.12 AS uv

FROM node:24-trixie-slim
# CI systems mount a checkout that another user owns, at a path of their choosing, and git
# refuses those unless told. The home folder is open so that `docker run --user` works too.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git python-is-python3 python3-venv tini \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory '*' \
    && install -d -m 1777 /home/toolhone /repo
COPY --from=uv /uv /uvx /usr/local/bin/
COPY --from=build /out/toolhone /usr/local/bin/toolhone
ENV HOME=/home/toolhone
# The node user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /repo
# A server is started for each trial; tini reaps the children that they leave behind.
ENTRYPOINT ["tini", "--", "toolhone"]
CMD ["--help"]
