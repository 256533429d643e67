ARG BASE=debian:12-slim

FROM ${BASE} AS build
ARG SOURCE=/src
WORKDIR ${SOURCE}
COPY scripts/install-packages scripts/packages.txt scripts/
RUN scripts/install-packages build
COPY . .
ARG WERROR=OFF
RUN cmake --preset release -DLINKREC_TESTS=OFF -DLINKREC_WERROR=${WERROR} \
 && cmake --build build --parallel "$(nproc)" \
 && cmake --install build --prefix /out --strip --component programs

FROM ${BASE}
COPY scripts/install-packages scripts/packages.txt /tmp/
RUN /tmp/install-packages run \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* /tmp/* \
 && groupadd --gid 10001 linkrec \
 && useradd --uid 10001 --gid linkrec --no-create-home --home-dir /data --shell /usr/sbin/nologin linkrec \
 && install -d -o linkrec -g linkrec -m 700 /data /backups
COPY --from=build /out/ /usr/local/

# Closed by default: the server makes an admin token, which the client in here finds.
ENV LINKRECD_DATA=/data \
    LINKRECD_LISTEN=0.0.0.0:7447 \
    LINKRECD_OWN_TOKEN_FILE=/data/admin.token \
    LINKREC_TOKEN_FILE=/data/admin.token
USER 10001:10001
VOLUME /data
EXPOSE 7447
HEALTHCHECK --interval=10s --timeout=6s --start-period=2m CMD ["linkrec", "health"]
ENTRYPOINT ["linkrecd"]
