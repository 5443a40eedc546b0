# From the repository's root: docker build -f deploy/Dockerfile -t parlor .

# Needs Rust and a C compiler.
ARG BUILD_IMAGE=rust:1.95-slim-bookworm
# Needs libgcc, root certificates, and a glibc as new as the build image's.
ARG RUNTIME_IMAGE=gcr.io/distroless/cc-debian12:nonroot

FROM ${BUILD_IMAGE} AS build
ARG TARGETARCH
WORKDIR /src
COPY . .
# The caches keep dependencies from one build to the next. Cargo goes by file times, which mean nothing across
# checkouts, so our own sources are touched and always compiled.
RUN --mount=type=cache,id=parlor-cargo,target=/cargo,sharing=locked \
    --mount=type=cache,id=parlor-target-${TARGETARCH},target=/target,sharing=locked \
    find . -type f -exec touch {} + \
    && CARGO_HOME=/cargo cargo build --release --locked --package parlor --target-dir /target \
    && mkdir -p /out/data \
    && cp /target/release/parlor /out/parlor

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title="Parlor" \
      org.opencontainers.image.description="A gRPC server for turn-based board games" \
      org.opencontainers.image.licenses="MIT"
COPY LICENSE /usr/share/doc/parlor/LICENSE
COPY --from=build /out/parlor /usr/local/bin/parlor
# The only place that is written to, and only by the embedded store.
COPY --from=build --chown=65532:65532 /out/data /data
WORKDIR /data
VOLUME /data
USER 65532:65532
ENV PARLOR_LISTEN=0.0.0.0:50051
EXPOSE 50051
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s CMD ["/usr/local/bin/parlor", "health"]
ENTRYPOINT ["/usr/local/bin/parlor"]
CMD ["serve"]
